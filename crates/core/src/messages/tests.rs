use std::collections::{BTreeMap, BTreeSet};

use fluent_syntax::ast::Entry;

use super::*;

fn files_in(folder: &str) -> String {
    let files =
        walkdir::WalkDir::new(format!("{}/../../{folder}", env!("CARGO_MANIFEST_DIR"))).into_iter().flatten();
    files.filter_map(|file| Some(std::fs::read_to_string(file.path()).ok()? + "\n")).collect()
}

/// Each message's arguments and the keys of its variants, but for those that only make a plural.
fn messages(source: &str) -> BTreeMap<String, BTreeSet<String>> {
    let resource = fluent_syntax::parser::parse_runtime(source).map_err(|(_, errors)| errors).unwrap();
    let mut messages = BTreeMap::new();
    for entry in resource.body {
        let Entry::Message(message) = &entry else { continue };
        let id = message.id.name.to_owned();
        let text = fluent_syntax::serializer::serialize(&fluent_syntax::ast::Resource { body: vec![entry] });
        let shown = text.split('$').skip(1).filter_map(|rest| {
            let (name, after) = rest.split_at(rest.find([' ', ')'])?);
            (!after.starts_with(" ->")).then(|| name.to_owned())
        });
        let keys = text.lines().filter_map(|line| line.trim_start_matches([' ', '*']).strip_prefix('['));
        let keys = keys.filter_map(|line| Some(line.split_once(']')?.0));
        let keys = keys.filter(|key| !["one", "other"].contains(key)).map(|key| format!("[{key}]"));
        assert!(messages.insert(id.clone(), shown.chain(keys).collect()).is_none(), "{id} is there twice");
    }
    messages
}

#[test]
fn every_message_is_used() {
    let code = (files_in("src") + &files_in("crates")).replace("sentence!(", "t!(");
    let id_at = |call: &str| call.trim_start().split([',', ')']).next().map(String::from);
    let used: Vec<_> = code.split("t!(").filter_map(id_at).collect();
    let unused = signatures::IDS.iter().copied().filter(|id| !used.iter().any(|it| it == id));
    // The build script reads that one.
    assert_eq!(Vec::from_iter(unused), ["language_name"]);
}

/// Settings and lessons are checked where they are defined.
#[test]
fn every_language_has_every_message_with_the_same_arguments() {
    let english = messages(&files_in("assets/locales/en"));
    assert!(Language::others().count() > 0);
    for language in Language::others() {
        let mut translated = messages(&language.source);
        translated.retain(|id, _| !id.starts_with("help_of_") && !id.contains('-'));
        let ids = BTreeSet::from_iter(english.keys().chain(translated.keys()));
        let faults = ids.into_iter().filter(|id| english.get(*id) != translated.get(*id));
        let faults = faults.map(|id| format!("{id}: {:?}, not {:?}", translated.get(id), english.get(id)));
        assert_eq!(Vec::from_iter(faults), [""; 0], "{}", language.tag);
    }
}

#[test]
fn a_language_is_found_however_a_system_spells_it() {
    let tag = |spelt| Locale::matching(spelt).map(|locale| locale.tag);
    for spelt in ["zh-CN", "zh-cn", "zh", "zh_CN.UTF-8", "zh-Hans-CN", " ZH-SG"] {
        assert_eq!(tag(spelt), Some("zh-CN"), "{spelt}");
    }
    assert_eq!([tag("en-GB"), tag("eng"), tag("C"), tag("")], [Some("en"), None, None, None]);
}

#[test]
fn a_message_that_a_language_lacks_is_said_in_english() {
    let sparse = Box::leak(Box::new(Language::new("de", "button_start = Los".into())));
    assert_eq!(in_language(Some(sparse), || [t!(button_start), t!(button_stop)]), ["Los", "Stop"]);
}

#[test]
fn a_saved_sentence_is_read_in_the_readers_language_or_else_in_english() {
    let said = || sentence!(finding_title, cause = sentence!(cause_host_code), time = "3 ms", share = "9%");
    let chinese = Language::others().next();
    let saved = serde_json::to_string(&in_language(chinese, said)).unwrap();
    let read = |json: &str, language| {
        in_language(language, || serde_json::from_str::<Sentence>(json).unwrap().to_string())
    };
    assert_eq!(read(&saved, None), "Host code: 3 ms a step, 9%");
    let wanted =
        in_language(chinese, || t!(finding_title, cause = t!(cause_host_code), time = "3 ms", share = "9%"));
    assert!(read(&saved, chinese) == wanted && !wanted.contains("Host"));
    // A later release may have dropped the message, or changed its arguments.
    for changed in [saved.replace("finding_title", "gone"), saved.replace(r#""time""#, r#""then""#)] {
        assert_eq!(read(&changed, chinese), "Host code: 3 ms a step, 9%");
    }
}
