use super::Folder;

const EXAMPLE: &str = include_str!("../../docs/lesson-example.toml");

#[test]
fn the_list_has_a_name_first_on_each_line_and_the_manual_has_them_all() {
    let list = Folder::new().run("lesson");
    let names: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!((names.len(), names[0]), (20, "starved-gpu"));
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

#[test]
fn a_student_hands_in_several_lessons_and_they_are_marked() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("class")).unwrap();
    std::fs::write(folder.path("mine.toml"), EXAMPLE).unwrap();
    let quick = "--gpu-step-ms 5 --dry-run true";
    folder.fails("lesson mine.toml --predict 3", 2, &["from 1 to 2"]);
    folder.run(&format!(
        "lesson mine.toml {quick} --student =1+1 --predict 2 --hand-in class/a.json --report study.json"
    ));
    folder.run("lesson loss-item --device cpu --predict 1 --hand-in class/a.json");
    folder.fails("lesson loss-item --student other --hand-in class/a.json", 2, &["belongs to =1+1"]);
    folder.fails("lesson loss-item --hand-in study.json", 1, &["loaderlab-hand-in"]);
    std::fs::write(folder.path("class/notes.txt"), "Late.").unwrap();

    let shown = folder.run("report class/a.json");
    let figure = &folder.json("class/a.json")["lessons"][0]["table"][2][1];
    assert!(shown.contains("Student: =1+1") && shown.contains(figure.as_str().unwrap()), "{shown}");
    for _ in 0..2 {
        let printed = folder.run("mark class study.json --csv class/marks.csv");
        assert!(printed.contains("Right: 1 of the 1 that count. Files left out: 1."), "{printed}");
    }
    let csv = folder.text("class/marks.csv");
    assert!(csv.contains("'=1+1,loss-item,unavailable,1,3,excused,,") && csv.lines().count() == 3, "{csv}");
    folder.fails("mark class --csv class/a.json", 2, &["a.json"]);
    folder.fails("mark mine.toml", 1, &["mine.toml", "neither a hand-in"]);
}

#[test]
fn the_challenge_is_drawn_in_characters_taken_with_flags_and_marked() {
    let folder = Folder::new();
    folder.fails("lesson mystery --seed 1 --change 1,1", 2, &["up to 3 different"]);
    folder.fails("lesson mystery --seed -1", 2, &["seed"]);
    folder.fails("lesson loss-item --seed 1", 2, &["lesson mystery"]);

    let quick = "--gpu-step-ms 5 --dry-run true";
    let printed = folder
        .run(&format!("lesson mystery --seed 8 {quick} --predict 6 --change 7 --student a --hand-in a.json"));
    let (secret, _) = printed.split_once("Why is this run slow?").unwrap();
    assert!(secret.contains("####") && secret.contains("pppp") && !secret.contains("pause_"), "{printed}");
    assert!(printed.contains("You predicted it") && printed.contains("Every 8 steps"), "{printed}");
    folder.run("mark a.json --csv marks.csv");
    assert!(folder.text("marks.csv").trim_end().ends_with(",8,1.00"));
}

#[test]
fn a_lesson_trains_on_its_own_data_and_can_be_about_accuracy() {
    let folder = Folder::new();
    for (class, shade) in [("dark", 20), ("light", 230)] {
        std::fs::create_dir_all(folder.path(&format!("week/shades/{class}"))).unwrap();
        for number in 0..40 {
            let picture = [&b"P6\n2 2\n255\n"[..], &[shade + number / 2; 12]].concat();
            std::fs::write(folder.path(&format!("week/shades/{class}/{number}.ppm")), picture).unwrap();
        }
    }
    let settings = "data=shades model=flatten,linear batch_size=8 device=cpu";
    let lesson = EXAMPLE.replace("num_workers=0", settings).replace("load = 3", "load = 0");
    let lesson = lesson.replace("\"images_per_s\"", "\"test_accuracy\"").replace("\"up\"", "\"same\"");
    std::fs::write(folder.path("week/mine.toml"), lesson).unwrap();
    folder.run("lesson week/mine.toml --report study.json");
    let study = folder.json("study.json");
    assert_eq!(study["runs"][1]["data"]["classes"], serde_json::json!(["dark", "light"]));
    assert_eq!(study["outcome"], "shown", "{}", study["reason"]);
}

#[test]
fn f16_takes_less_memory_in_the_mixed_precision_lesson() {
    let folder = Folder::new();
    folder.run("lesson mixed-precision --report study.json");
    let study = folder.json("study.json");
    let has_f16 = study["calibration"][0]["device"]["f16"] == true;
    assert_eq!(study["outcome"], if has_f16 { "shown" } else { "unavailable" }, "{}", study["reason"]);
}
