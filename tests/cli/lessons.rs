use super::Folder;

const EXAMPLE: &str = include_str!("../../docs/lesson-example.toml");

#[test]
fn the_list_has_a_name_first_on_each_line_and_the_manual_has_them_all() {
    let list = Folder::new().run("lesson");
    let names: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!((names.len(), names[0]), (14, "starved-gpu"));
    let manual = include_str!("../../docs/teaching.md");
    assert!(names.iter().all(|name| manual.contains(&format!("| `{name}` |"))));
}

#[test]
fn a_lecturers_file_runs_and_its_outcome_follows_from_the_saved_runs() {
    let folder = Folder::new();
    std::fs::write(folder.path("mine.toml"), EXAMPLE).unwrap();
    let printed = folder.run("lesson mine.toml --report study.json");
    assert!(printed.contains("Slow storage is simulated") && printed.contains("TensorDataset"), "{printed}");

    let study = folder.json("study.json");
    let speed = |run: usize| study["runs"][run]["summary"]["images_per_s"].as_f64().unwrap();
    assert_eq!(study["outcome"], if speed(1) / speed(0) >= 1.5 { "shown" } else { "not-shown" });
    assert_eq!(study["runs"][1]["config"]["cache"], "memory");
    assert!(folder.run("report study.json").contains(study["reason"].as_str().unwrap()));
}

#[test]
fn a_lesson_that_cannot_run_here_succeeds_and_says_why() {
    let folder = Folder::new();
    assert!(folder.run("lesson loss-item --device cpu --report study.json").contains("Unavailable"));
    assert_eq!(folder.json("study.json")["outcome"], "unavailable");
}

#[test]
fn a_wrong_name_or_file_is_an_error() {
    let folder = Folder::new();
    folder.fails("lesson starvd", 2, &["starvd", "starved-gpu"]);
    folder.fails("lesson missing.toml", 1, &["missing.toml cannot be read"]);
    std::fs::write(folder.path("mine.toml"), EXAMPLE.replace("story", "tale")).unwrap();
    folder.fails("lesson mine.toml", 1, &["mine.toml: line 3", "tale"]);
}
