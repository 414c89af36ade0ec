//! Augmentations against torchvision, and the properties that hold for any draw.

use std::collections::BTreeSet;

use futures::executor::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sha2::{Digest, Sha256};

use super::*;

#[derive(Deserialize)]
struct Golden {
    crops: Vec<Crop>,
    rotated: Vec<f32>,
    jittered: Vec<f32>,
}

#[derive(Deserialize)]
struct Crop {
    x: i32,
    y: i32,
    flip: u32,
    sha256: String,
}

/// The sample's first image, and what `tests/goldens/make_goldens.py` made of it.
fn golden() -> ([u8; IMAGE_LEN], Golden) {
    let pixels = block_on(crate::data::sample()).unwrap().train.records[0].pixels().unwrap();
    (pixels, serde_json::from_str(include_str!("../../../tests/goldens/augment.json")).unwrap())
}

fn applied(draw: Draw, pixels: &[u8; IMAGE_LEN]) -> [f32; IMAGE_LEN] {
    let mut out = [f32::NAN; IMAGE_LEN];
    draw.apply(pixels, &mut out);
    out
}

fn noise(seed: u64) -> [u8; IMAGE_LEN] {
    let mut rng = Pcg32::seed_from_u64(seed);
    std::array::from_fn(|_| rng.random())
}

#[test]
fn crop_and_flip_give_torchvisions_pixels() {
    let (pixels, golden) = golden();
    assert_eq!(golden.crops.len(), 6);
    for Crop { x, y, flip, sha256 } in golden.crops {
        let image = applied(Draw { crop_x: x, crop_y: y, flip, ..Draw::IDENTITY }, &pixels);
        let digest = Sha256::digest(image.map(|value| ((value + 1.0) * 127.5).round() as u8));
        let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(hex, sha256, "crop at {x}, {y} with flip {flip}");
    }
}

#[test]
fn rotation_and_jitter_give_torchvisions_values() {
    let (pixels, golden) = golden();
    let (sin, cos) = 12_f32.to_radians().sin_cos();
    let jitter = Draw { brightness: 1.3, contrast: 0.7, saturation: 1.4, ..Draw::IDENTITY };
    for (draw, expected) in [(Draw { sin, cos, ..Draw::IDENTITY }, golden.rotated), (jitter, golden.jittered)]
    {
        assert_eq!(expected.len(), IMAGE_LEN.div_ceil(23));
        for (ours, theirs) in applied(draw, &pixels).into_iter().step_by(23).zip(expected) {
            assert!((ours - theirs).abs() < 1e-4, "{ours} is not {theirs} for {draw:?}");
        }
    }
}

#[test]
fn draws_reach_every_crop_and_flip_and_change_with_the_epoch() {
    let draws =
        |epoch| (0..3000).map(move |index| Draw::new(&[Augment::Crop, Augment::Flip], 0, epoch, index));
    let seen: BTreeSet<_> = draws(0).map(|draw| (draw.crop_x, draw.crop_y, draw.flip)).collect();
    assert_eq!((seen.len(), seen.first(), seen.last()), (9 * 9 * 2, Some(&(-4, -4, 0)), Some(&(4, 4, 1))));
    assert!(draws(0).zip(draws(1)).filter(|(a, b)| a == b).count() < 40);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn all_augmentations_together_stay_in_range(seed: u64) {
        let all = [Augment::Crop, Augment::Flip, Augment::Rotate, Augment::Jitter, Augment::Cutout];
        let image = applied(Draw::new(&all, seed, 0, 0), &noise(seed));
        prop_assert!(image.iter().all(|value| value.abs() <= 1.0 + 1e-5));
    }

    #[test]
    fn rotation_keeps_a_plain_images_middle_and_darkens_only_its_rim(seed: u64) {
        let draw = Draw::new(&[Augment::Rotate], seed, 0, 0);
        prop_assert!(draw.sin.abs() <= MAX_ROTATION_DEGREES.to_radians().sin());
        for (index, value) in applied(draw, &[255; IMAGE_LEN]).into_iter().step_by(3).enumerate() {
            let radius = ((index % IMAGE_SIDE) as f32 - 15.5).hypot((index / IMAGE_SIDE) as f32 - 15.5);
            prop_assert!(value <= 1.0 + 1e-5 && (radius > 15.5 || value >= 1.0 - 1e-5));
        }
    }

    #[test]
    fn jitter_only_brightens_or_darkens_a_plain_grey(seed: u64, level: u8) {
        let draw = Draw::new(&[Augment::Jitter], seed, 0, 0);
        prop_assert!((draw.brightness - 1.0).abs() <= MAX_JITTER);
        let expected = (f32::from(level) * draw.brightness).min(255.0) / 127.5 - 1.0;
        prop_assert!(applied(draw, &[level; IMAGE_LEN]).iter().all(|value| (value - expected).abs() < 1e-3));
    }

    #[test]
    fn cutout_greys_one_whole_square_and_nothing_else(seed: u64) {
        let (draw, pixels) = (Draw::new(&[Augment::Cutout], seed, 0, 0), noise(seed));
        let (cut, whole) = (applied(draw, &pixels), applied(Draw::IDENTITY, &pixels));
        let changed: Vec<usize> = (0..IMAGE_LEN).filter(|&index| cut[index] != whole[index]).collect();
        prop_assert_eq!(changed.len(), 8 * 8 * 3);
        prop_assert_eq!(changed[changed.len() - 1] - changed[0], 7 * ROW_LEN + 8 * 3 - 1);
        prop_assert!(changed.iter().all(|&index| cut[index] == 0.0));
    }
}

#[test]
fn translation_mirrors_the_image_beyond_its_edges() {
    let pixels = noise(1);
    let plain = applied(Draw::IDENTITY, &pixels);
    let moved = applied(Draw { crop_x: -2, crop_y: 1, reflect: 1, ..Draw::IDENTITY }, &pixels);
    // `F.pad(mode="reflect")` does not repeat the edge.
    for ([x, y], [from_x, from_y]) in
        [([0, 0], [2, 1]), ([1, 31], [1, 30]), ([2, 30], [0, 31]), ([31, 5], [29, 6])]
    {
        assert_eq!(moved[offset(x, y)..][..3], plain[offset(from_x, from_y)..][..3]);
    }
    let shifts = (0..400).map(|index| Draw::new(&[Augment::Translate], 0, 0, index));
    assert_eq!(BTreeSet::from_iter(shifts.map(|draw| (draw.crop_x, draw.crop_y))).len(), 25);
}

#[test]
fn alternating_flips_show_both_sides_in_any_two_epochs_and_half_the_images_in_each() {
    let flips =
        |epoch| (0..1000).map(move |index| Draw::new(&[Augment::AlternateFlip], 3, epoch, index).flip);
    assert!((0..3).all(|epoch| flips(epoch).zip(flips(epoch + 1)).all(|(now, next)| now + next == 1)));
    assert!((450..550).contains(&flips(0).sum::<u32>()));
}
