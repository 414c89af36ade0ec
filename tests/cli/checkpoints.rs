use crate::{Folder, SMALL, column};

#[test]
fn saved_weights_carry_on_in_another_run() {
    let folder = Folder::new();
    let words = format!("train {SMALL} --train-limit 8 --shuffle=false");
    folder.run(&format!("{words} --steps 6 --report whole.json"));
    folder.run(&format!("{words} --steps 5 --save w"));
    folder.run(&format!("{words} --steps 1 --init w --report next.json"));
    assert_eq!(column(&folder.json("next.json"), "loss"), column(&folder.json("whole.json"), "loss")[5..]);
}

#[test]
fn a_checkpoint_refuses_another_model() {
    let folder = Folder::new();
    folder.run(&format!("train {SMALL} --steps 1 --checkpoint c"));
    folder.fails("train --resume c --model tiny", 2, &["The checkpoint has model=conv:4"]);
}

#[test]
fn a_length_that_is_given_on_resuming_is_run_or_refused() {
    let folder = Folder::new();
    folder.run(&format!("train {SMALL} --device cpu --train-limit 32 --steps 6 --checkpoint c"));
    folder.run("train --resume c --epochs 3 --report r.json");
    assert_eq!(column(&folder.json("r.json"), "step"), [6.0, 7.0, 8.0, 9.0, 10.0, 11.0]);
    folder.fails("train --resume c --epochs 1", 2, &["has done 1 epoch", "Raise epochs"]);
    folder.fails("train --resume c --steps 5", 2, &["has done 6 steps"]);
    // A job that is requeued after its end has done what it was asked.
    folder.fails("train --resume c --steps 6", 0, &["leaves none to train"]);
}

#[test]
fn weights_that_diverge_do_not_replace_those_that_they_came_from() {
    let folder = Folder::new();
    folder.run(&format!("train {SMALL} --steps 1 --save w"));
    let before = std::fs::read(folder.path("w")).unwrap();
    let words = "--init w --save w --optimizer sgd --lr 1e30 --weight-decay 1000 --steps 2";
    for more in ["--device cpu", "--device gpu", "--device cpu --train-limit 8 --checkpoint c"] {
        folder.fails(&format!("train {SMALL} {words} {more}"), 1, &["NaN or infinite", "lower than lr=1e30"]);
        assert_eq!(std::fs::read(folder.path("w")).unwrap(), before);
    }
}

#[cfg(unix)]
mod signals {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};
    use std::time::Duration;

    use super::*;

    /// Starts a run that does not end, and returns once it has written its first checkpoint.
    fn running(folder: &Folder, words: &str) -> Child {
        let mut command = folder.command(&format!("{words} --epochs 1000000 --checkpoint c"));
        // The tests may be running under `nohup` themselves.
        // SAFETY: `signal` may be called between a fork and an exec.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            });
        }
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        await_checkpoint(folder, &mut child);
        child
    }

    fn await_checkpoint(folder: &Folder, child: &mut Child) {
        while !folder.path("c").exists() {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn signal(child: &Child, name: &str) {
        assert!(Command::new("kill").args([name, &child.id().to_string()]).status().unwrap().success());
    }

    #[test]
    fn time_spent_frozen_is_marked_and_is_neither_loader_wait_nor_a_timeout() {
        let folder = Folder::new();
        let words =
            format!("train {SMALL} --train-limit 8 --read-latency-ms 100 --timeout 3 --report r.json");
        let mut child = running(&folder, &words);
        // Well into the wait for the next batch.
        std::thread::sleep(Duration::from_millis(100));
        signal(&child, "-STOP");
        std::thread::sleep(Duration::from_millis(3500));
        signal(&child, "-CONT");
        for _ in 0..2 {
            std::fs::remove_file(folder.path("c")).unwrap();
            await_checkpoint(&folder, &mut child);
        }
        signal(&child, "-INT");
        assert_eq!(child.wait().unwrap().code(), Some(130));

        let report = folder.json("r.json");
        let steps = report["steps"].as_array().unwrap();
        let frozen = steps.iter().find(|step| step["wall_ms"].as_f64().unwrap() > 3000.0).unwrap();
        assert_eq!((&frozen["away"], &frozen["loader_wait_ms"]), (&"asleep".into(), &0.0.into()));
        assert!(steps[0]["away"].is_null() && steps.last().unwrap()["away"].is_null());
        assert!(report["notices"].to_string().contains("the machine slept"));
    }

    #[test]
    fn ctrl_c_exits_with_130_and_resuming_loses_nothing() {
        let (folder, words) = (Folder::new(), format!("train {SMALL} --train-limit 200 --augment crop"));
        let mut child = running(&folder, &format!("{words} --report stopped.json"));
        signal(&child, "-INT");
        assert_eq!(child.wait().unwrap().code(), Some(130));

        let mut losses = column(&folder.json("stopped.json"), "loss");
        let steps = losses.len() + 30;
        folder.run(&format!("train --resume c --steps {steps} --report resumed.json"));
        folder.run(&format!("{words} --steps {steps} --report whole.json"));
        losses.extend(column(&folder.json("resumed.json"), "loss"));
        assert_eq!(losses, column(&folder.json("whole.json"), "loss"));
    }

    #[test]
    fn a_schedulers_or_a_terminals_signal_saves_as_ctrl_c_does_even_if_it_comes_twice() {
        for name in ["-TERM", "-HUP"] {
            let folder = Folder::new();
            let mut child =
                running(&folder, &format!("train {SMALL} --train-limit 8 --report r.json --save w"));
            signal(&child, name);
            signal(&child, name);
            assert_eq!(child.wait().unwrap().code(), Some(130));
            assert!(folder.json("r.json")["ending"] == "stopped" && folder.path("w").exists());
        }
    }

    #[test]
    fn under_nohup_a_closed_terminal_does_not_stop_the_run() {
        let folder = Folder::new();
        let words = format!("train {SMALL} --device cpu --train-limit 8 --epochs 1000000 --checkpoint c");
        let mut command = Command::new("nohup");
        command.arg(env!("CARGO_BIN_EXE_loaderlab")).args(words.split(' ')).current_dir(folder.path(""));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        await_checkpoint(&folder, &mut child);
        signal(&child, "-HUP");
        for _ in 0..2 {
            std::fs::remove_file(folder.path("c")).unwrap();
            await_checkpoint(&folder, &mut child);
        }
        signal(&child, "-TERM");
        assert_eq!(child.wait().unwrap().code(), Some(130));
    }

    #[test]
    fn a_kill_during_a_save_leaves_the_old_checkpoint_whole() {
        let folder = Folder::new();
        let saving = || std::fs::read_dir(folder.path("")).unwrap().count() > 1;
        // The kill can come just after a save is done; a scratch file left behind shows that it did not.
        while !saving() {
            let _ = std::fs::remove_file(folder.path("c"));
            let mut child = running(
                &folder,
                "train --model flatten,linear:512,linear --device cpu --train-limit 1 --evaluate=false",
            );
            while !saving() {
                assert_eq!(child.try_wait().unwrap(), None);
            }
            child.kill().unwrap();
            child.wait().unwrap();
        }
        folder.run("train --resume c --seconds 0.01");
    }
}
