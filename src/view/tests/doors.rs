//! A file is known for what it is before it changes anything.

use super::page::Page;
use super::samples::{DAMAGED, DOORS, OTHERS, OURS, bytes_of};
use super::*;
use crate::lab::Asked;

/// A page in the middle of a run, that has been given the file.
fn given(asked: Option<Asked>, name: &str) -> (Page, Vec<Task>) {
    let mut page = Page::open("");
    page.app.act(Action::Start);
    page.settle(2);
    let action = page.choice(asked, name, &bytes_of(name));
    page.app.act(action);
    let tasks = page.read_files();
    (page, tasks)
}

#[test]
fn a_file_of_ours_opens_as_what_it_is_at_every_door() {
    for asked in DOORS {
        for name in OURS {
            let mut page = Page::open("");
            let action = page.choice(asked, name, &bytes_of(name));
            let (tasks, app) = (page.act(action), &page.app);
            let has_opened = match name {
                "report.json" => app.run().unwrap().file_name() == Some(name),
                "study.json" => app.studies.file_name() == Some(name),
                "weights.safetensors" => app.form.initial_weights().is_some(),
                "checkpoint.safetensors" => matches!(tasks[..], [Task::Train(_, StartFrom::Checkpoint(_))]),
                "mine.toml" => app.course.name() == Some(name),
                "hand-in.json" | "course.zip" => app.tab() == Tab::Class && app.marking.marks.is_some(),
                _ => app.mode() == Mode::Diagnose && app.trace().is_some(),
            };
            assert!(has_opened && app.problems().is_empty(), "{name} at {asked:?}: {:?}", app.problems());
        }
    }
}

#[test]
fn any_other_is_refused_by_name_and_the_run_goes_on() {
    for asked in DOORS {
        for name in DAMAGED.into_iter().chain(OTHERS) {
            // Pictures and data are for the lab to read, and it is busy.
            let is_for_the_lab = match asked {
                Some(Asked::Data) => OTHERS[1..].contains(&name),
                Some(Asked::Picture) => ["cat.png", "junk"].contains(&name),
                None => ["cat.png", "junk", "pets.zip"].contains(&name),
                Some(_) => false,
            };
            // The hand-in that has strayed among the pictures is what this door is for.
            if is_for_the_lab || (asked, name) == (Some(Asked::HandIns), "pets.zip") {
                continue;
            }
            let (mut page, tasks) = given(asked, name);
            let problems = page.app.problems();
            assert!(
                problems.concat().contains(name) && tasks.is_empty(),
                "{name} at {asked:?}: {problems:?}"
            );
            assert_eq!((page.app.mode(), page.app.tab()), (Mode::Playground, Tab::Overview));
            page.settle(usize::MAX);
            assert_eq!(
                page.app.run().unwrap().report().ending,
                Some(Ending::Finished),
                "{name} at {asked:?}"
            );
        }
    }
}

#[test]
fn a_file_at_the_wrong_door_is_named_for_what_it_is() {
    let (page, _) = given(Some(Asked::File(FileKind::Report)), "cat.png");
    assert!(page.app.problems()[0].starts_with("cat.png is a picture. A report is"));
    let mut page = Page::open("diagnose=true");
    for (name, words) in [("pets.zip", "pets.zip has pictures"), ("notes.txt", "notes.txt is text")] {
        page.drop_file(name);
        assert!(page.app.mode() == Mode::Diagnose && page.app.problems()[0].starts_with(words));
    }
}

#[test]
fn pictures_are_data_though_a_file_of_ours_lies_among_them() {
    assert!(matches!(Page::open("").drop_file("pets.zip")[..], [Task::Open(..)]));
}

#[test]
fn a_file_that_was_given_up_does_not_open_later() {
    let mut page = Page::open("");
    let action = page.choice(None, "slow.json", &bytes_of("slow.json"));
    page.app.act(action);
    assert_eq!(page.app.phase(), Phase::Loading);
    page.act(Action::Stop);
    assert_eq!((page.app.mode(), page.app.phase()), (Mode::Playground, Phase::Ready));
}
