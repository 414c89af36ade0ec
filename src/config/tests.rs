use super::*;

impl Config {
    /// The defaults, changed by `name=value` words.
    pub(crate) fn with(words: &str) -> Self {
        let mut config = Self::default();
        for (name, value) in words.split_whitespace().map(|word| word.split_once('=').unwrap()) {
            config.set(name, value).unwrap();
        }
        config
    }
}

fn refusal(name: &str, value: &str) -> String {
    let mut config = Config::default();
    let error = config.set(name, value).unwrap_err();
    assert_eq!(config, Config::default());
    error.to_string()
}

#[test]
fn every_default_is_allowed_and_reads_back() {
    let mut config = Config::with("num_workers=9 steps=3 data=x augment=flip");
    for setting in SETTINGS {
        setting.assign(&mut config, &setting.text(&Config::default())).unwrap();
    }
    assert_eq!(config, Config::default());
}

#[test]
fn values_pasted_from_python_are_understood() {
    let config =
        Config::with("shuffle=False drop-last=True lr=1e-2 steps=None train_limit=50_000 epochs=1e1");
    assert!(!config.shuffle && config.drop_last);
    assert_eq!((config.lr, config.steps, config.train_limit, config.epochs), (0.01, None, Some(50_000), 10));
}

#[test]
fn a_bad_value_is_named_with_what_is_allowed() {
    for value in ["65", "-1", "1.5", "NaN", "inf", "four", ""] {
        let expected = format!("num_workers cannot be \"{value}\": it must be a whole number from 0 to 64.");
        assert_eq!(refusal("num_workers", value), expected);
    }
    assert!(refusal("lr", "NaN").contains("a number from 0"));
    assert!(refusal("cache", "disk").contains("one of none, memory, gpu"));
    assert!(refusal("augment", "crop,blur").contains("crop, translate, flip, alternate-flip, rotate"));
    assert!(refusal("model", "conv:8,attention").contains("attention"));
}

#[test]
fn a_misspelt_name_gets_the_nearest_one() {
    assert!(
        refusal("num_worker", "2")
            .starts_with("There is no setting \"num_worker\". Did you mean num_workers?")
    );
    assert!(!refusal("zebra", "2").contains("Did you mean"));
}

#[test]
fn augmentations_are_a_set() {
    assert_eq!(Config::with("augment=flip,crop,flip").get("augment").unwrap(), "crop,flip");
}

#[test]
fn a_stored_size_needs_an_encoding() {
    assert!(Config::with("stored_size=64").check().unwrap_err().to_string().contains("encoding=png"));
    Config::with("stored_size=64 encoding=jpeg").check().unwrap();
}

#[test]
fn a_value_from_a_file_is_checked_too() {
    let config: Config = serde_json::from_str(r#"{"batch_size": 0}"#).unwrap();
    assert!(config.check().unwrap_err().to_string().starts_with("batch_size cannot be"));
}

#[test]
fn a_run_takes_only_the_changes_that_it_can() {
    let changed = Config::default().changed_mid_run(&Config::with("num_workers=1 seed=7 model=tiny"));
    assert_eq!(changed, Config::with("num_workers=1"));
}

/// Run with `UPDATE_DOCS=1` to write the tables again.
#[test]
fn the_settings_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/settings.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let mut expected = page[..page.find("\n## Loader").unwrap()].to_owned();
    for group in Group::ALL {
        expected += &format!("\n## {}\n\n", group.title());
        expected += "| Setting | Default | Allowed | Mid-run | Meaning |\n| --- | --- | --- | --- | --- |\n";
        for setting in SETTINGS.iter().filter(|setting| setting.group == group) {
            let mid_run = match setting.can_change_mid_run() {
                true if setting.builds(Part::Batches) => "new epoch",
                true => "next step",
                false => "next run",
            };
            let (default, allowed) = (setting.text(&Config::default()), setting.kind.allowed());
            expected +=
                &format!("| `{}` | {default} | {allowed} | {mid_run} | {} |\n", setting.name, setting.help);
        }
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &expected).unwrap();
    } else {
        assert_eq!(page, expected, "run this test with UPDATE_DOCS=1");
    }
}

#[test]
fn every_language_has_every_settings_help() {
    for language in crate::messages::Language::others() {
        let is_missing =
            |it: &&Setting| crate::messages::in_language(Some(language), || it.help()) == it.help;
        assert_eq!(Vec::from_iter(SETTINGS.iter().filter(is_missing).map(|it| it.name)), [""; 0]);
    }
}
