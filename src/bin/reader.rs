//! The worker that reads data files and hand-ins. The page loads it only when there are some to read.

fn main() {
    loaderlab::entry::reader();
}
