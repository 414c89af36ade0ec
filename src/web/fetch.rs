//! Fetching text from beside the site: a lecturer's own lesson, or a language.

use crate::error::{Error, Result};
use crate::platform::Response;

const MOST_FILE_BYTES: usize = 1 << 20;

pub async fn file(path: &str) -> Result<Vec<u8>> {
    let mut response = Response::get(path).await?;
    if response.status != 200 {
        let status = response.status;
        return Err(Error::file(t!(page_lesson_status, status)));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MOST_FILE_BYTES {
            return Err(Error::file(t!(page_lesson_too_large)));
        }
    }
    Ok(bytes)
}
