//! The loader worker.

fn main() {
    loaderlab::entry::loader();
}
