//! The trainer worker.

fn main() {
    loaderlab::entry::trainer();
}
