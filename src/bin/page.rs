//! The page. The build cuts it into chunks at the functions below.

use futures::FutureExt;
use loaderlab::entry::{self, Chunk};
use wasm_split_helpers::{SplitLoaderError, wasm_split};

fn main() {
    entry::page(|chunk| {
        let fetched = async move {
            match chunk {
                Chunk::Views => views().await,
                Chunk::Tasks => tasks().await,
                Chunk::Pictures => pictures().await,
                Chunk::Cpu => cpu().await,
            }
        };
        fetched.map(|outcome| outcome.is_ok()).boxed_local()
    });
}

#[wasm_split(views, fallible)]
fn views() -> Result<(), SplitLoaderError> {
    entry::provide_views();
    Ok(())
}

#[wasm_split(tasks, fallible)]
fn tasks() -> Result<(), SplitLoaderError> {
    entry::provide_tasks();
    Ok(())
}

#[wasm_split(pictures, fallible)]
fn pictures() -> Result<(), SplitLoaderError> {
    entry::provide_pictures();
    Ok(())
}

#[wasm_split(cpu, fallible)]
fn cpu() -> Result<(), SplitLoaderError> {
    entry::provide_cpu();
    Ok(())
}
