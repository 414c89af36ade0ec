//! Decoding, resizing and re-encoding single pictures.

use jpeg_encoder::ColorType as Jpeg;
use png::ColorType as Png;

use super::{assert_mentions, make};
use crate::IMAGE_LEN;
use crate::error::Result;
use crate::{Encoding, Reencode};
use crate::{Record, reencoded_len, sample};

fn decode(file: Vec<u8>) -> Result<[u8; IMAGE_LEN]> {
    Record::picture(file.into()).pixels()
}

/// As in `tests/goldens/make_resize_goldens.py`.
fn pattern(width: usize, height: usize) -> Vec<u8> {
    let value = |index: usize| {
        let (x, y, channel) = (index / 3 % width, index / 3 / width, index % 3);
        (x * x / 7 + 5 * y + x * y / 11 + 80 * channel) as u8
    };
    (0..width * height * 3).map(value).collect()
}

fn furthest(a: impl IntoIterator<Item = u8>, b: impl IntoIterator<Item = u8>) -> u8 {
    a.into_iter().zip(b).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

fn exif(orientation: u8) -> Vec<u8> {
    [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation][..], &[0; 6]].concat()
}

#[test]
fn any_size_and_orientation_is_within_one_level_of_torchvision() {
    #[derive(serde::Deserialize)]
    struct Case {
        width: usize,
        height: usize,
        orientation: u8,
        every_37th: Vec<u8>,
    }
    let cases: Vec<Case> =
        serde_json::from_str(include_str!("../../../../tests/goldens/resize.json")).unwrap();
    assert_eq!(cases.len(), 13);
    for Case { width, height, orientation, every_37th } in cases {
        let mut info = png::Info::with_size(width as u32, height as u32);
        info.exif_metadata = Some(exif(orientation).into());
        let pixels = decode(make::png_with(&pattern(width, height), info, Png::Rgb)).unwrap();
        let error = furthest(pixels.into_iter().step_by(37), every_37th);
        assert!(error <= 1, "{width} × {height}, orientation {orientation}: off by {error}");
    }
}

#[test]
fn every_kind_of_png_becomes_rgb() {
    let info = |bit_depth| {
        let mut info = png::Info::with_size(1, 1);
        info.bit_depth = bit_depth;
        info
    };
    let (eight, sixteen) = (png::BitDepth::Eight, png::BitDepth::Sixteen);
    let mut palette = info(png::BitDepth::One);
    (palette.palette, palette.trns) = (Some(vec![0, 0, 0, 10, 20, 30].into()), Some(vec![0, 9].into()));
    for (file, expected) in [
        (make::png_with(&[70], info(eight), Png::Grayscale), [70; 3]),
        (make::png_with(&[70, 9], info(eight), Png::GrayscaleAlpha), [70; 3]),
        (make::png_with(&[70, 255], info(sixteen), Png::Grayscale), [70; 3]),
        (make::png_with(&[10, 20, 30, 0], info(eight), Png::Rgba), [10, 20, 30]),
        (make::png_with(&[10, 1, 20, 2, 30, 3], info(sixteen), Png::Rgb), [10, 20, 30]),
        (make::png_with(&[0x80], palette, Png::Indexed), [10, 20, 30]),
    ] {
        assert!(decode(file).unwrap().as_chunks().0.iter().all(|pixel| *pixel == expected), "{expected:?}");
    }
}

#[test]
fn every_kind_of_jpeg_becomes_rgb() {
    for (pixel, color, expected) in [
        (&[70][..], Jpeg::Luma, [70; 3]),
        (&[200, 100, 50], Jpeg::Rgb, [200, 100, 50]),
        (&[0, 128, 255, 51], Jpeg::Cmyk, [204, 102, 0]),
        (&[0, 128, 255, 51], Jpeg::CmykAsYcck, [204, 102, 0]),
    ] {
        for progressive in [false, true] {
            let file =
                make::jpeg(&pixel.repeat(40 * 50), (40, 50), color, |jpeg| jpeg.set_progressive(progressive));
            let pixels = decode(file).unwrap();
            assert!(furthest(pixels, expected.into_iter().cycle()) <= 2, "{color:?}: {:?}", &pixels[..3]);
        }
    }
}

#[test]
fn a_jpeg_is_turned_as_its_exif_says() {
    let dark_above = [[0; 64 * 32], [255; 64 * 32]].concat();
    let file =
        make::jpeg(&dark_above, (64, 64), Jpeg::Luma, |jpeg| jpeg.add_exif_metadata(&exif(6)).unwrap());
    let pixels = decode(file).unwrap();
    assert_eq!((pixels[0], pixels[31 * 3]), (255, 0), "a quarter turn clockwise puts the top on the right");
}

#[test]
fn a_cut_off_jpeg_is_refused_but_one_with_a_trailer_is_not() {
    for progressive in [false, true] {
        let file =
            make::jpeg(&pattern(200, 150), (200, 150), Jpeg::Rgb, |jpeg| jpeg.set_progressive(progressive));
        for tenths in 1..10 {
            let error = decode(file[..file.len() * tenths / 10].into()).map(drop).unwrap_err();
            assert_mentions(&error.to_string(), &["JPEG is damaged or cut off"]);
        }
        assert!(decode([&file[..], b"a phone's video"].concat()).unwrap() == decode(file).unwrap());
    }
}

#[test]
fn a_picture_past_the_limit_is_refused_from_its_header() {
    let mut header = Vec::new();
    drop(png::Encoder::new(&mut header, 60_000, 60_000).write_header());
    assert_mentions(&decode(header).unwrap_err().to_string(), &["60000 × 60000", "256 megapixels"]);
}

#[test]
fn reencoding_preserves_the_picture_and_stays_near_its_estimate() {
    let data = futures::executor::block_on(sample()).unwrap();
    let originals: Vec<_> = data.train.records[..10].iter().map(|record| record.pixels().unwrap()).collect();
    let cases = [(Encoding::Raw, 32, 0), (Encoding::Png, 32, 0), (Encoding::Jpeg, 32, 6)];
    let enlarged =
        [64, 224, 512].into_iter().flat_map(|side| [(Encoding::Png, side, 8), (Encoding::Jpeg, side, 8)]);
    for (encoding, side, mean_error) in cases.into_iter().chain(enlarged) {
        let (mut bytes, mut error) = (0, 0);
        for pixels in &originals {
            let record = Reencode::get().unwrap()(pixels, encoding, side).unwrap();
            bytes += record.stored_len() as u64;
            error += record
                .pixels()
                .unwrap()
                .iter()
                .zip(pixels)
                .map(|(a, b)| a.abs_diff(*b) as usize)
                .sum::<usize>();
        }
        assert!(error <= mean_error * IMAGE_LEN * 10, "{encoding:?} at {side}: {error}");
        let estimate = 10 * reencoded_len(encoding, side);
        assert!(
            (estimate * 2 / 3..=estimate).contains(&bytes),
            "{encoding:?} at {side}: {bytes} of {estimate}"
        );
    }
}
