//! The tiles that tuning found fastest, kept in the user's cache folder or the browser's cache storage.

use std::cell::RefCell;

use loaderlab_core::fingerprint;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::plan::{Limits, Product, Tile, candidates};
use super::shaders::FILES;
use crate::platform::DownloadCache;

/// The oldest winners go, so that a sweep over many models leaves no large file.
const MOST_WINNERS: usize = 2000;

pub struct Winners {
    cache: DownloadCache,
    file: String,
    record: RefCell<Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// The adapter, its driver, this release and its shaders. If any has changed, the times may have.
    measured_on: String,
    /// A product's key, and its tile's name.
    tiles: Vec<(u32, String)>,
}

impl Winners {
    pub async fn open(context: &Context) -> Self {
        // Tests neither see nor touch what the user has tuned.
        #[cfg(test)]
        let folder = Some(super::tests::cache_folder());
        #[cfg(not(test))]
        let folder: Option<String> = None;
        let cache = DownloadCache::new("tuning", folder.as_deref());

        let (name, release) = (&context.info.name, env!("LOADERLAB_BUILD"));
        let measured_on =
            format!("{name}; {}; loaderlab {release}; {:08x}", context.driver, fingerprint(FILES));
        let file = format!("{:08x}.json", fingerprint(name));
        let stored = async {
            serde_json::from_slice::<Record>(cache.get(&file).await?.text().await.ok()?.as_bytes()).ok()
        };
        let stored = stored.await.filter(|record| record.measured_on == measured_on);
        Self { record: stored.unwrap_or(Record { measured_on, tiles: Vec::new() }).into(), cache, file }
    }

    /// A name counts only if it is a candidate's, so no record can make a kernel that would not have been tried.
    pub fn get(&self, product: &Product, limits: Limits) -> Option<Tile> {
        let (key, record) = (product.key(), self.record.borrow());
        let (_, name) = record.tiles.iter().rfind(|(known, _)| *known == key)?;
        candidates(product.size, limits).concat().into_iter().find(|tile| tile.name() == *name)
    }

    pub fn insert(&self, product: &Product, tile: Tile) {
        let tiles = &mut self.record.borrow_mut().tiles;
        tiles.push((product.key(), tile.name()));
        tiles.drain(..tiles.len().saturating_sub(MOST_WINNERS));
    }

    /// Where nothing can be stored, the winners still serve for as long as the adapter is open.
    pub async fn save(&self) {
        let json = serde_json::to_vec(&*self.record.borrow()).expect("a record is plain data");
        if let Ok(mut partial) = self.cache.partial_file()
            && partial.write(&json).is_ok()
        {
            _ = self.cache.put(&self.file, &partial).await;
        }
    }
}
