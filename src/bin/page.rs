//! The page.

fn main() {
    loaderlab::entry::page();
}
