//! A file's text, however it is packed and encoded.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;

const MAX_BYTES: u64 = 1 << 30;
const TOO_LARGE: &str = "it holds more than 1 GiB";

pub fn load(path: &Path) -> Result<String> {
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() <= MAX_BYTES, TOO_LARGE);
    let mut file = BufReader::new(file);
    let start = file.fill_buf()?;
    ensure!(
        !start.starts_with(b"SQLite format 3\0"),
        "it is a database; a history is added by `trimtab history merge`"
    );
    ensure!(!start.starts_with(b"PK\x03\x04"), "it is a workbook or a zip archive; save the table as CSV");
    let mut bytes = Vec::new();
    if start.starts_with(b"\x1f\x8b") {
        MultiGzDecoder::new(file).take(MAX_BYTES + 1).read_to_end(&mut bytes).context("it cannot be unzipped")?;
    } else {
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    }
    ensure!(bytes.len() as u64 <= MAX_BYTES, TOO_LARGE);
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    bytes.drain(..mark);
    let text = match encoding == UTF_8 {
        true => String::from_utf8(bytes).ok(),
        false => encoding.decode_without_bom_handling_and_without_replacement(&bytes).map(Into::into),
    };
    let text = text.context("it is not UTF-8 text; save it as UTF-8")?;
    ensure!(!text.trim().is_empty(), "it is empty");
    Ok(text)
}
