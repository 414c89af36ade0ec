//! Square RGB pictures as files.

const JPEG_QUALITY: u8 = 90;

pub fn png(pixels: &[u8], side: usize) -> Result<Vec<u8>, png::EncodingError> {
    let mut encoded = Vec::new();
    let mut encoder = png::Encoder::new(&mut encoded, side as u32, side as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(encoded)
}

pub fn jpeg(pixels: &[u8], side: usize) -> Result<Vec<u8>, jpeg_encoder::EncodingError> {
    let mut encoded = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut encoded, JPEG_QUALITY);
    // Half-size colour planes, as cameras and Pillow write.
    encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::R_4_2_0);
    encoder.encode(pixels, side as u16, side as u16, jpeg_encoder::ColorType::Rgb)?;
    Ok(encoded)
}
