use crate::{Folder, SMALL};

#[test]
fn bad_settings_exit_with_2_and_name_the_cause() {
    let cases: [(&str, &[&str]); 12] = [
        ("train --num-workers 99", &["num_workers", "99", "0 to 64"]),
        ("train --num-workers -1", &["num_workers", "0 to 64"]),
        ("train --num-worker 2", &["--num-worker", "--num-workers"]),
        ("train --shuffle=maybe", &["shuffle", "true or false"]),
        ("train --model conv:8,linear", &["linear", "flatten"]),
        ("train --stored-size 64", &["encoding=png"]),
        ("train --device cpu --precision f16", &["f16", "CPU"]),
        (
            "train --device gpu --model conv:512,conv:512,conv:512,flatten,linear --batch-size 4096",
            &["batch_size"],
        ),
        ("train --trainers 2 --save w", &["single trainer"]),
        ("sweep --steps 2 --vary epochs=1,2", &["steps sets the length"]),
        // The first run would take hours.
        ("sweep --device cpu --read-latency-ms 10000 --vary cache=none,gpu,memory", &["cache=gpu"]),
        ("sweep --vary num_workers", &["has no values"]),
    ];
    for (words, expected) in cases {
        Folder::new().fails(words, 2, expected);
    }
}

#[test]
fn missing_and_cut_off_files_exit_with_1_and_are_named() {
    let folder = Folder::new();
    folder.fails("train --data nowhere", 1, &["nowhere"]);
    folder.fails("train --init nothing.safetensors", 1, &["nothing.safetensors"]);
    for name in ["data_batch_1", "data_batch_2", "data_batch_3", "data_batch_4", "data_batch_5", "test_batch"]
    {
        let len = if name == "data_batch_3" { 2 * 3073 - 100 } else { 2 * 3073 };
        std::fs::write(folder.path(&format!("{name}.bin")), vec![1; len]).unwrap();
    }
    folder.fails("train --data .", 1, &["data_batch_3.bin", "cut off"]);
    folder.fails("report test_batch.bin", 1, &["test_batch.bin", "loaderlab-report"]);
}

#[test]
fn weights_of_the_wrong_shape_are_named() {
    let folder = Folder::new();
    folder.run(&format!("train {SMALL} --steps 1 --save w"));
    folder.fails(
        "train --model conv:5:3:4,relu,flatten,linear --init w",
        1,
        &["conv1.weight", "[5, 3, 3, 3]"],
    );
    folder.fails("train --resume w", 1, &["not a checkpoint", "--init"]);
}

#[test]
fn an_output_that_cannot_be_written_is_reported_before_training() {
    for flag in ["report", "csv", "trace", "save", "checkpoint"] {
        // Training with this latency would take hours.
        let words = format!("train --read-latency-ms 10000 --{flag} missing/file");
        Folder::new().fails(&words, 1, &[flag, "missing/file cannot be written"]);
    }
    Folder::new().fails("train --report same --csv ./same", 2, &["the same file"]);
    Folder::new().fails("report r.json --trace same --csv ./same", 2, &["the same file"]);
}

#[test]
fn an_output_replaces_an_input_only_with_a_newer_one_of_its_kind() {
    let folder = Folder::new();
    let train = format!("train {SMALL} --device cpu --steps 1");
    folder.run(&format!("{train} --save w --checkpoint c --report r"));
    std::fs::create_dir(folder.path("sub")).unwrap();
    for name in ["photos.zip", "mine.toml"] {
        std::fs::write(folder.path(name), "the only copy").unwrap();
    }
    for (words, input) in [
        ("train --init w --checkpoint w", "w"),
        ("train --resume c --save sub/../c", "c"),
        ("train --resume c --report c", "c"),
        ("train --data photos.zip --csv photos.zip", "photos.zip"),
        ("tune --data photos.zip --report photos.zip", "photos.zip"),
        ("lesson mine.toml --report mine.toml", "mine.toml"),
        ("report r --csv r", "r"),
    ] {
        folder.fails(words, 2, &[&format!("would replace {input},")]);
    }
    folder.run(&format!("{train} --init w --save w"));
    folder.run("train --resume c --checkpoint c --steps 2");
}

#[test]
fn a_failed_run_still_writes_its_steps() {
    let folder = Folder::new();
    let words = "--read-latency-ms 2 --slow-every 4 --slow-factor 10000 --timeout 2 --report r.json";
    folder.fails(&format!("train {SMALL} {words}"), 1, &["worker 3", "batch 3", "timeout"]);
    assert_eq!(crate::column(&folder.json("r.json"), "step"), [0.0, 1.0, 2.0]);
}

#[test]
fn without_a_gpu_auto_says_why_and_trains_on_the_cpu() {
    let folder = Folder::new();
    folder.fails("train --adapter no-such-card", 2, &["no-such-card"]);
    if cfg!(target_os = "linux") {
        let mut command = folder.command(&format!("train {SMALL} --steps 2 --report r.json"));
        let output = command.env("VK_ICD_FILENAMES", "none").env("VK_DRIVER_FILES", "none").output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains("Training on the CPU."));
        assert_eq!(folder.json("r.json")["device"]["kind"], "cpu");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_app_says_so_and_points_to_train() {
    let folder = Folder::new();
    let output = folder
        .command("--num-workers 2")
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    let cause = if cfg!(feature = "desktop") { "no display" } else { "without its window" };
    assert!(stderr.contains(cause) && stderr.contains("`loaderlab train`"), "{stderr}");
    folder.fails("--num-workers lots", 2, &["num_workers", "lots"]);
    folder.fails("trian", 2, &["train"]);
}

#[test]
fn completions_offer_commands_flags_and_their_words() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = folder.run(&format!("completions {shell}"));
        assert!(script.contains("sweep") && script.contains("num-workers"), "{shell}");
    }
    assert!(folder.run("completions bash").contains(r#"compgen -W "adam sgd""#));
    folder.fails("completions dos", 2, &["bash"]);
}
