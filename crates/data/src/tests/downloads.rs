//! Downloading, against a server on this machine. Nothing here reaches the public addresses.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::pin::pin;
use std::sync::{Arc, Mutex, mpsc};

use futures::channel::oneshot;
use futures::executor::block_on;
use futures::future::select;
use sha2::{Digest, Sha256};

use super::make::{self, files};
use super::{Folder, assert_mentions};
use crate::error::Result;
use crate::{Dataset, Download, cached_download_bytes, clear_download, download};

const NAMES: [&str; 2] = ["data_batch_1.bin", "test_batch.bin"];

fn batch() -> Vec<u8> {
    make::binary(&make::images(10, 1))
}

fn answer(stream: &mut TcpStream, status: &str, len: usize, body: &[u8]) {
    let head = format!("HTTP/1.1 {status}\r\nContent-Length: {len}\r\nConnection: close\r\n\r\n");
    let _ = stream.write_all(&[head.as_bytes(), body].concat());
}

fn send_whole(stream: &mut TcpStream) {
    answer(stream, "200 OK", batch().len(), &batch());
}

struct Mirror {
    download: Download,
    requests: Arc<Mutex<Vec<String>>>,
    folder: Folder,
}

impl Mirror {
    /// Serves a list and its two files. `second` answers for the second, given how often it was asked before.
    fn start(second: impl Fn(&mut TcpStream, usize) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let folder = Folder::with(&files([("mine.txt", b"not ours".into())]));
        let download = Download {
            from: Some(format!("http://{}/copy", listener.local_addr().unwrap())),
            folder: Some(folder.path().display().to_string()),
        };
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        std::thread::spawn(move || {
            let sha256: String = Sha256::digest(batch()).iter().map(|byte| format!("{byte:02x}")).collect();
            let list = NAMES.map(|name| format!("{sha256}  {name}\n")).concat();
            for mut stream in listener.incoming().flatten() {
                let head = BufReader::new(&stream)
                    .lines()
                    .map_while(|line| line.ok().filter(|line| !line.is_empty()));
                let path = head.collect::<Vec<_>>()[0].split(' ').nth(1).unwrap().to_owned();
                let earlier = log.lock().unwrap().iter().filter(|seen| **seen == path).count();
                log.lock().unwrap().push(path.clone());
                match path.as_str() {
                    "/copy/SHA256SUMS" => answer(&mut stream, "200 OK", list.len(), list.as_bytes()),
                    "/copy/test_batch.bin" => second(&mut stream, earlier),
                    _ => send_whole(&mut stream),
                }
            }
        });
        Self { download, requests, folder }
    }

    fn fetch(&self) -> Result<Dataset> {
        block_on(download(self.download.clone(), drop))
    }

    fn requests(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    fn on_disk(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.folder.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[track_caller]
    fn fails_cleanly(&self, cause: &str) {
        assert_mentions(
            &self.fetch().map(drop).unwrap_err().to_string(),
            &["test_batch.bin", cause, "--data"],
        );
        assert_eq!(self.on_disk(), ["mine.txt"]);
    }
}

#[test]
fn a_download_follows_redirects_is_cached_and_can_be_cleared() {
    let mirror = Mirror::start(|stream, _| answer(stream, "302 Found\r\nLocation: /cdn/blob", 0, b""));
    let mut steps = Vec::new();
    let data = block_on(download(mirror.download.clone(), |step| steps.push(step))).unwrap();
    assert_eq!((data.train.len(), data.test.len()), (10, 10));
    assert!(
        steps
            .iter()
            .any(|step| step.doing.contains("test_batch.bin (2 of 2)") && step.total_bytes == Some(30730))
    );
    assert_eq!(block_on(cached_download_bytes(&mirror.download)), Some(2 * 30730));

    assert_eq!(mirror.fetch().unwrap().digest, data.digest);
    assert_eq!(mirror.requests(), 4, "the second time asks for nothing");
    block_on(clear_download(&mirror.download));
    assert_eq!(mirror.on_disk(), ["mine.txt"]);
}

#[test]
fn progress_counts_the_last_chunk_however_quickly_it_follows_the_others() {
    let mirror = Mirror::start(|stream, _| answer(stream, "200 OK", 200_000, &vec![0; 200_000]));
    let mut done_bytes = 0;
    let outcome = block_on(download(mirror.download.clone(), |step| done_bytes = step.done_bytes));
    assert_mentions(&outcome.map(drop).unwrap_err().to_string(), &["checksum is wrong"]);
    assert_eq!(done_bytes, 200_000);
}

#[test]
fn a_cached_copy_that_has_changed_is_fetched_again() {
    let mirror = Mirror::start(|stream, _| send_whole(stream));
    let digest = mirror.fetch().unwrap().digest;
    std::fs::write(mirror.folder.path().join(NAMES[0]), make::binary(&make::images(10, 2))).unwrap();
    assert_eq!((mirror.fetch().unwrap().digest, mirror.requests()), (digest, 6));
}

#[test]
fn a_busy_server_and_a_dropped_connection_are_tried_again() {
    let mirror = Mirror::start(|stream, earlier| match earlier {
        0 => answer(stream, "200 OK", batch().len(), &batch()[..9000]),
        1 => answer(stream, "429 Too Many Requests\r\nRetry-After: 0", 0, b""),
        _ => send_whole(stream),
    });
    assert_eq!(mirror.fetch().unwrap().test.len(), 10);
}

#[test]
fn a_missing_file_is_asked_for_only_once() {
    let mirror = Mirror::start(|stream, _| answer(stream, "404 Not Found", 0, b""));
    mirror.fails_cleanly("HTTP 404");
    assert_eq!(mirror.requests(), 3);
}

#[test]
fn a_server_that_stays_busy_is_given_up_on() {
    let mirror = Mirror::start(|stream, _| answer(stream, "429 Too Many Requests\r\nRetry-After: 0", 0, b""));
    mirror.fails_cleanly("HTTP 429");
    let limited = "429 Too Many Requests\r\nRateLimit: \"resolvers\";r=0;t=142";
    Mirror::start(move |stream, _| answer(stream, limited, 0, b"")).fails_cleanly("more in 142 seconds");
    assert_eq!(mirror.requests(), 2 + 3);
}

#[test]
fn a_connection_that_always_drops_leaves_nothing() {
    Mirror::start(|stream, _| answer(stream, "200 OK", batch().len(), &batch()[..9000]))
        .fails_cleanly("connection dropped");
}

#[test]
fn a_wrong_checksum_leaves_nothing() {
    Mirror::start(|stream, _| answer(stream, "200 OK", 3073, &batch()[..3073]))
        .fails_cleanly("checksum is wrong");
}

#[test]
fn a_file_that_cannot_be_saved_takes_the_others_with_it() {
    let mirror = Mirror::start(|stream, _| send_whole(stream));
    std::fs::create_dir(mirror.folder.path().join(NAMES[1])).unwrap();
    assert_mentions(&mirror.fetch().map(drop).unwrap_err().to_string(), &[NAMES[1], "cannot be saved"]);
    assert_eq!(mirror.on_disk(), ["mine.txt", NAMES[1]]);
}

#[test]
fn cancelling_hangs_up_and_leaves_nothing() {
    let (hang_up, hung_up) = mpsc::channel();
    let mirror = Mirror::start(move |stream, _| {
        answer(stream, "200 OK", 1 << 30, b"");
        let _ = std::io::copy(&mut std::io::repeat(0).take(1 << 30), stream)
            .inspect_err(|_| hang_up.send(()).unwrap());
    });
    let (cancel, cancelled) = oneshot::channel();
    let mut cancel = Some(cancel);
    let on_progress = |step: crate::Progress| drop(cancel.take_if(|_| step.total_bytes == Some(1 << 30)));
    drop(block_on(select(
        cancelled as oneshot::Receiver<()>,
        pin!(download(mirror.download.clone(), on_progress)),
    )));
    hung_up.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
    assert_eq!(mirror.on_disk(), ["mine.txt"]);
}
