//! `loaderlab data`, `loaderlab download` and `--data`.

use crate::{Folder, SMALL};

/// Twenty grey images in the binary format, labelled 0 to 9 twice.
fn batch() -> Vec<u8> {
    (0..20).flat_map(|image| [vec![image % 10], vec![image; 3072]].concat()).collect()
}

#[test]
fn a_data_set_is_described_and_trained_on() {
    let folder = Folder::new();
    std::fs::write(folder.path("data_batch_1.bin"), batch()).unwrap();
    std::fs::write(folder.path("test_batch.bin"), &batch()[..3073]).unwrap();
    let text = folder.run("data .").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        text.contains("20 training and 1 test") && text.contains("airplane 2 1 automobile 2 0"),
        "{text}"
    );
    folder.run(&format!("train {SMALL} --device cpu --steps 2 --data . --report r.json"));
    assert_eq!(folder.json("r.json")["data"]["train"], 20);
}

#[test]
fn data_that_cannot_be_opened_fails_with_its_name() {
    let folder = Folder::new();
    std::fs::write(folder.path("data_batch_1.bin"), &batch()[..5000]).unwrap();
    folder.fails("data data_batch_1.bin", 1, &["data_batch_1.bin", "cut off"]);
    folder.fails("data nowhere", 1, &["nowhere", "no such file"]);
}

#[test]
fn clearing_a_download_deletes_only_what_its_list_names() {
    let folder = Folder::new();
    std::fs::write(folder.path("SHA256SUMS"), format!("{}  listed.bin\n", "0".repeat(64))).unwrap();
    std::fs::write(folder.path("listed.bin"), "x").unwrap();
    std::fs::write(folder.path("mine.bin"), "x").unwrap();
    assert!(folder.run("download . --clear").contains("Deleted"));
    assert!(!folder.path("listed.bin").exists() && folder.path("mine.bin").exists());
}

#[test]
fn a_checkpoint_names_the_class_that_its_data_no_longer_has() {
    let folder = Folder::new();
    std::fs::write(folder.path("data_batch_1.bin"), batch()).unwrap();
    folder.run(&format!("train {SMALL} --device cpu --steps 1 --data . --checkpoint c"));
    std::fs::write(folder.path("batches.meta.txt"), "kite\nb\nc\nd\ne\nf\ng\nh\ni\nj\n").unwrap();
    folder.fails("train --resume c", 2, &["class \"airplane\" where the data in use has \"kite\""]);
}

/// A grey picture under each name, each a shade of its own.
fn write_pictures(folder: &Folder, names: impl Iterator<Item = String>) {
    for (shade, name) in (0..).zip(names) {
        folder.write(&name, &[&b"P5 1 1 255 "[..], &[shade]].concat());
    }
}

#[test]
fn the_labels_setting_settles_a_refusal_and_the_script_says_what_to_fill_in() {
    let folder = Folder::new();
    write_pictures(&folder, (0..8).map(|n| format!("d/part{}/{n}.pgm", n % 2)));
    folder.fails("data d", 1, &["no labels were found", "labels=folders"]);
    assert!(folder.run("data d --labels folders").contains("The classes are the folders' names"));
    folder.run(&format!("train {SMALL} --device cpu --steps 1 --data d --labels folders --checkpoint c"));
    folder.run("train --resume c --steps 2");
    assert!(folder.run("export --model tiny --data d --labels folders").contains("FILL THIS IN"));
}

#[test]
fn a_train_limit_that_leaves_a_class_out_says_so_and_offers_a_balanced_subset() {
    let folder = Folder::new();
    write_pictures(&folder, (0..18).map(|n| format!("d/{}/{n}.pgm", ["cat", "dog"][n % 2])));
    for (flags, is_told) in [("", true), ("--balanced", false)] {
        folder.run(&format!(
            "train {SMALL} --device cpu --steps 1 --data d --train-limit 4 --report r.json {flags}"
        ));
        assert_eq!(folder.json("r.json")["notices"].to_string().contains("balanced=true"), is_told);
    }
}

#[test]
fn download_asks_the_mirror_that_hf_endpoint_names() {
    use std::io::{BufRead, BufReader};

    let (folder, mirror) = (Folder::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let endpoint = format!("http://{}/", mirror.local_addr().unwrap());
    let mut download = folder
        .command("download cifar")
        .env("HF_ENDPOINT", endpoint)
        .env("NO_PROXY", "127.0.0.1")
        .spawn()
        .unwrap();
    // It gets no answer and is ended, so that it does not go on to another host.
    let request = BufReader::new(mirror.accept().unwrap().0);
    let mut lines = request.lines();
    let first = lines.next();
    download.kill().and_then(|()| download.wait()).unwrap();
    assert!(first.unwrap().unwrap().starts_with("GET /datasets/uoft-cs/cifar10/resolve/"));
}
