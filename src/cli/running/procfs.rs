//! What Linux tells of another process, besides its stacks. Elsewhere these files are missing, and all is unknown.

use std::collections::BTreeMap;
use std::fs;

/// The files that a process has mapped into its memory, each with its size there.
pub struct Maps(Vec<(String, u64)>);

impl Maps {
    pub fn of(pid: u32) -> Self {
        let mapping = |line: &str| {
            let (from, to) = line.split(' ').next()?.split_once('-')?;
            let bytes = u64::from_str_radix(to, 16).ok()?.checked_sub(u64::from_str_radix(from, 16).ok()?)?;
            Some((line[line.find('/')?..].to_owned(), bytes))
        };
        Self(
            fs::read_to_string(format!("/proc/{pid}/maps"))
                .unwrap_or_default()
                .lines()
                .filter_map(mapping)
                .collect(),
        )
    }

    fn has(&self, names: &[&str]) -> bool {
        self.0.iter().any(|(path, _)| names.iter().any(|name| path.contains(name)))
    }

    pub fn has_gpu(&self) -> bool {
        self.has(&["/dev/nvidia", "/dev/kfd"])
    }

    pub fn has_openmp(&self) -> bool {
        self.has(&["/libgomp", "/libomp", "/libiomp"])
    }

    /// A worker hands each tensor of a batch over as a file in shared memory, with its own id in the name.
    pub fn largest_tensor_from(&self, worker: u32) -> Option<u64> {
        let opening = format!("/dev/shm/torch_{worker}_");
        self.0.iter().filter(|(path, _)| path.starts_with(&opening)).map(|(_, bytes)| *bytes).max()
    }
}

/// Totals so far.
#[derive(Clone, Copy, Default)]
pub struct ThreadSeconds {
    pub on_core: f64,
    /// It was ready to run, with no core free.
    pub queued: f64,
}

pub fn thread_seconds(pid: u32) -> BTreeMap<u64, ThreadSeconds> {
    let seconds_of = |task: fs::DirEntry| {
        let text = fs::read_to_string(task.path().join("schedstat")).ok()?;
        let mut seconds =
            text.split(' ').map_while(|nanoseconds| Some(nanoseconds.parse::<f64>().ok()? / 1e9));
        let seconds = ThreadSeconds { on_core: seconds.next()?, queued: seconds.next()? };
        Some((task.file_name().to_str()?.parse().ok()?, seconds))
    };
    fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten().filter_map(seconds_of).collect()
}
