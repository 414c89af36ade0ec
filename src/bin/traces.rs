//! The worker that reads traces. The page loads it only when there is one to read.

fn main() {
    loaderlab::entry::traces();
}
