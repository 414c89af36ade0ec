//! Parquet pages that are packed with Zstandard. The parquet crate's own codec is C, which does not build for the
//! page. So it is told that the pages are not packed, and they are unpacked here.

use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::ChunkReader;
use parquet::file::serialized_reader::SerializedPageReader;
use ruzstd::decoding::StreamingDecoder;

pub fn pages<R: ChunkReader + 'static>(
    file: Arc<R>,
    chunk: &ColumnChunkMetaData,
    rows: usize,
) -> Result<Box<dyn PageReader>> {
    if !matches!(chunk.compression(), Compression::ZSTD(_)) {
        return Ok(Box::new(SerializedPageReader::new(file, chunk, rows, None)?));
    }
    let as_stored = chunk.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
    let stored = Box::new(SerializedPageReader::new(file, &as_stored, rows, None)?);
    Ok(Box::new(ZstdPages { stored, bytes_left: chunk.uncompressed_size() as u64 }))
}

struct ZstdPages {
    stored: Box<dyn PageReader>,
    /// Of what the footer says that the column unpacks to.
    bytes_left: u64,
}

impl ZstdPages {
    /// The first `plain` bytes are not packed.
    fn unpack(&mut self, page: &mut Bytes, plain: usize) -> Result<()> {
        let outside = || ParquetError::EOF(t!(reader_parquet_page_outside));
        let (mut unpacked, packed) =
            page.split_at_checked(plain).map(|(plain, rest)| (plain.to_vec(), rest)).ok_or_else(outside)?;
        if !packed.is_empty() {
            let decoder =
                StreamingDecoder::new(packed).map_err(|error| ParquetError::General(error.to_string()))?;
            let len = decoder.take(self.bytes_left + 1).read_to_end(&mut unpacked)?;
            self.bytes_left = self.bytes_left.checked_sub(len as u64).ok_or_else(outside)?;
        }
        *page = unpacked.into();
        Ok(())
    }
}

impl PageReader for ZstdPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let mut page = self.stored.get_next_page()?;
        match &mut page {
            Some(Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. }) => self.unpack(buf, 0)?,
            Some(Page::DataPageV2 {
                buf,
                def_levels_byte_len,
                rep_levels_byte_len,
                is_compressed: true,
                ..
            }) => {
                self.unpack(buf, def_levels_byte_len.saturating_add(*rep_levels_byte_len) as usize)?;
            }
            _ => {}
        }
        Ok(page)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.stored.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.stored.skip_next_page()
    }
}

impl Iterator for ZstdPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
