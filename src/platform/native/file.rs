//! Files on disk.

use bytes::Bytes;

use crate::error::Result;

pub async fn sample_file() -> Result<Bytes> {
    Ok(Bytes::from_static(include_bytes!("../../../assets/sample.bin")))
}
