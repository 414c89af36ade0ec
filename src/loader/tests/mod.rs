//! The loader on real threads.

use futures::executor::block_on;

use super::*;
use crate::data::{self, Record};
use crate::diagnosis::Stage;
use crate::model::IMAGE_LEN;

/// An order that holds this label panics, which kills its worker.
pub const FATAL_LABEL: u32 = u32::MAX;

/// Image `i` has the label `i`.
fn numbered(samples: u32) -> Split {
    let pixels = |label: u32| (0..IMAGE_LEN as u32).map(|index| (label + index * 7) as u8).collect();
    (0..samples).map(|label| (Record::raw(pixels(label)), label)).collect()
}

fn loader(words: &str, split: Split) -> Loader {
    Loader::new(&Config::with(words), split, Position::default())
}

fn rest_of_epoch(loader: &mut Loader) -> Vec<(Batch, BatchOrigin)> {
    let deliveries = (0..loader.batches_left()).map(|_| block_on(loader.next()).unwrap()).collect();
    loader.begin_next_epoch();
    deliveries
}

fn labels(deliveries: &[(Batch, BatchOrigin)]) -> Vec<u32> {
    deliveries.iter().flat_map(|delivery| delivery.0.labels.clone()).collect()
}

fn values(deliveries: &[(Batch, BatchOrigin)]) -> Vec<f32> {
    let values = |delivery: &(Batch, BatchOrigin)| match &delivery.0.images {
        Images::Normalized(values) => values.0.clone(),
        other => panic!("expected normalised images, got {other:?}"),
    };
    deliveries.iter().flat_map(values).collect()
}

/// How many batches came before the error, and the error.
fn until_error(mut loader: Loader) -> (usize, String) {
    let results = (0..loader.batches_left()).map(|_| block_on(loader.next()));
    results.enumerate().find_map(|(before, result)| Some((before, result.err()?.to_string()))).unwrap()
}

#[test]
fn each_sample_arrives_once_an_epoch_in_a_new_order() {
    for words in ["num_workers=0", "num_workers=3", "num_workers=3 in_order=false persistent_workers=false"] {
        let mut loader = loader(&format!("batch_size=8 {words}"), numbered(50));
        let epochs = [(); 2].map(|()| labels(&rest_of_epoch(&mut loader)));
        assert_ne!(epochs[0], epochs[1]);
        for mut epoch in epochs {
            epoch.sort_unstable();
            assert_eq!(epoch, Vec::from_iter(0..50), "{words}");
        }
    }
}

#[test]
fn without_shuffle_batches_come_in_file_order_from_workers_in_turn() {
    let deliveries = rest_of_epoch(&mut loader("batch_size=8 shuffle=false num_workers=3", numbered(50)));
    assert_eq!(labels(&deliveries), Vec::from_iter(0..50));
    let workers: Vec<_> = deliveries.iter().map(|delivery| delivery.1.worker.unwrap()).collect();
    assert_eq!(workers, [0, 1, 2, 0, 1, 2, 0]);
}

#[test]
fn cifar_10_has_782_batches_or_781_with_drop_last() {
    assert_eq!(batches_per_epoch(&Config::default(), 50_000), 782);
    assert_eq!(Sampler::new(&Config::default(), 50_000, 0).indices(781).len(), 16);
    assert_eq!(batches_per_epoch(&Config::with("drop_last=true"), 50_000), 781);
}

#[test]
fn augmented_pixels_depend_on_the_seed_and_not_on_the_workers() {
    let pixels = |words| {
        let words = format!("batch_size=4 shuffle=false augment=crop,flip,rotate,jitter,cutout {words}");
        values(&rest_of_epoch(&mut loader(&words, numbered(10))))
    };
    assert_eq!(pixels("num_workers=0"), pixels("num_workers=3"));
    assert_ne!(pixels("num_workers=0"), pixels("num_workers=0 seed=1"));
}

#[test]
fn another_loader_goes_on_where_one_left_off() {
    for words in ["batch_size=1 shuffle=false num_workers=0", "batch_size=1 shuffle=false num_workers=2"] {
        let position = Position { epoch: 3, delivered: [0, 1, 4].into() };
        let deliveries = rest_of_epoch(&mut Loader::new(&Config::with(words), numbered(7), position));
        assert_eq!(labels(&deliveries), [2, 3, 5, 6]);
    }
}

#[test]
fn only_persistent_workers_start_just_once() {
    let starts_in_second_epoch = |words| {
        let mut loader = loader(&format!("batch_size=4 num_workers=2 {words}"), numbered(16));
        let epochs = [(); 2].map(|()| rest_of_epoch(&mut loader));
        let spans = epochs[1].iter().flat_map(|delivery| &delivery.1.load.spans);
        spans.filter(|span| span.stage == Stage::Starting).count()
    };
    assert_eq!(starts_in_second_epoch("persistent_workers=true"), 0);
    assert_eq!(starts_in_second_epoch("persistent_workers=false"), 2);
}

#[test]
fn a_straggler_pays_the_simulated_costs_several_times_and_a_cache_pays_no_latency() {
    let latency_ms =
        |words, index| order(&Config::with(words), &numbered(4), 0, index, &[0, 1]).read_latency_ms;
    let latencies = [0, 1, 2, 3, 5].map(|index| latency_ms("read_latency_ms=2 slow_every=3", index));
    assert_eq!(latencies, [4.0, 4.0, 20.0, 4.0, 20.0]);
    assert_eq!(latency_ms("read_latency_ms=2 cache=memory", 0), 0.0);
}

#[test]
fn a_workers_error_is_raised_at_its_batchs_turn() {
    let mut split = numbered(8);
    split.records[5] = Record::raw(vec![0; 3].into());
    let (before, error) = until_error(loader("batch_size=1 shuffle=false num_workers=3", split));
    assert_eq!(before, 5);
    assert!(error.starts_with("Loader worker 2 failed on batch 5: an image has 3 bytes"), "{error}");
}

#[test]
fn a_dead_worker_is_named_with_its_batch() {
    let mut split = numbered(8);
    split.labels[4] = FATAL_LABEL;
    let (_, error) = until_error(loader("batch_size=1 shuffle=false num_workers=3", split));
    assert!(error.starts_with("Loader worker 1 died while loading batch 4: it panicked"), "{error}");
}

#[test]
fn a_late_worker_is_named_with_its_batch() {
    let words = "batch_size=1 num_workers=2 read_latency_ms=10 slow_every=4 slow_factor=10000 timeout=2";
    let (before, error) = until_error(loader(words, numbered(8)));
    assert_eq!(before, 3);
    assert!(error.starts_with("Loader worker 1 did not deliver batch 3 within timeout=2 seconds"), "{error}");
}

fn prepared(words: &str) -> Result<Vec<[u8; IMAGE_LEN]>> {
    let mut data = DatasetCache::new(block_on(data::sample()).unwrap());
    let set = block_on(data.training_set(&Config::with(words), &|_, _| ()))?;
    set.split.records.iter().map(Record::pixels).collect()
}

#[test]
fn lossless_encodings_and_the_cache_keep_every_pixel() {
    let stored = prepared("train_limit=9").unwrap();
    assert_eq!(stored.len(), 9);
    for words in ["encoding=raw", "encoding=png", "cache=memory"] {
        assert_eq!(prepared(&format!("train_limit=9 {words}")).unwrap(), stored, "{words}");
    }
}

#[test]
fn photo_sized_images_come_back_close_to_the_originals() {
    let stored = prepared("train_limit=3").unwrap().into_flattened();
    let photos = prepared("train_limit=3 encoding=jpeg stored_size=128").unwrap().into_flattened();
    let difference: u32 = stored.iter().zip(&photos).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
    assert!((1..8 * stored.len() as u32).contains(&difference), "{difference}");
}

#[test]
fn images_past_the_memory_budget_are_refused_with_a_limit_that_fits() {
    let mut dataset = block_on(data::sample()).unwrap();
    dataset.train = std::iter::repeat_n((dataset.train.records[0].clone(), 0), 50_000).collect();
    let config = Config::with("encoding=png stored_size=512");
    let error =
        block_on(DatasetCache::new(dataset).training_set(&config, &|_, _| ())).err().unwrap().to_string();
    assert!(error.contains("the budget is 4096 MiB") && error.contains("train_limit="), "{error}");
}

#[test]
fn drop_last_that_leaves_nothing_is_refused() {
    assert!(prepared("train_limit=9 drop_last=true").unwrap_err().to_string().contains("leaves no batch"));
}
