//! Rows of cells under a header, as programs and spreadsheets save them.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use csv::{Reader, ReaderBuilder, StringRecord};

/// How many rows are looked at to find the separator and the header.
const SAMPLE: usize = 32;
/// Adding many more would keep the history locked for longer than other writers wait.
const MAX_LINES: usize = 5_000_000;

pub struct Sheet<'a> {
    /// The columns' names. One that is empty must have only empty cells.
    pub header: Vec<String>,
    pub separator: u8,
    text: &'a str,
    reader: Reader<&'a [u8]>,
}

impl<'a> Sheet<'a> {
    /// Skips empty rows and titles above the header.
    pub fn new(text: &'a str) -> Result<Sheet<'a>> {
        let has_too_many = |end| text.matches(end).nth(MAX_LINES).is_some();
        ensure!(!has_too_many('\n') && !has_too_many('\r'), "it has more than {MAX_LINES} lines");
        let shapes = [b'|', b'\t', b';', b','].map(|separator| (usual_width(text, separator), separator));
        let Some((Some((_, width)), separator)) = shapes.into_iter().max_by_key(|(shape, _)| *shape) else {
            bail!("it is neither JSON nor a table of two or more columns, separated by commas, semicolons or tabs");
        };
        let mut reader = reader(text, separator);
        let fullest = sample(text, separator).map(|row| filled(&row)).max().unwrap_or(0);
        let is_header = |row: &StringRecord| {
            let is_comment = row[0].starts_with('#') && row.len() != width;
            filled(row) >= 2 && filled(row) * 2 > fullest && !is_comment
        };
        let header = reader.records().map_while(Result::ok).find(is_header).context("it has no header")?;
        let mut header: Vec<_> = header.iter().map(|name| name.trim().to_owned()).collect();
        while header.pop_if(|name| name.is_empty()).is_some() {}
        let mut seen = HashSet::new();
        if let Some(name) = header.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            bail!("two columns are named {name:?}");
        }
        Ok(Sheet { header, separator, text, reader })
    }

    /// The same sheet, for another pass.
    pub fn again(&self) -> Result<Sheet<'a>> {
        Sheet::new(self.text)
    }

    /// Goes through the rows that are not empty. Each has a cell for every column, and errors get its line.
    pub fn each_row(mut self, mut each: impl FnMut(&StringRecord) -> Result<()>) -> Result<()> {
        let mut row = StringRecord::new();
        while self.reader.read_record(&mut row)? {
            // Files that were joined end to end repeat their header.
            if filled(&row) > 0 && !row.iter().map(str::trim).eq(&self.header) {
                self.check(&row).and_then(|()| each(&row)).with_context(|| format!("line {}", self.line_of(&row)))?;
            }
        }
        Ok(())
    }

    fn check(&self, row: &StringRecord) -> Result<()> {
        ensure!(
            row.len() >= self.header.len(),
            "the header has {} columns, but this row has {}",
            self.header.len(),
            row.len()
        );
        for (index, cell) in row.iter().enumerate() {
            let is_named = self.header.get(index).is_some_and(|name| !name.is_empty());
            ensure!(is_named || cell.trim().is_empty(), "column {} holds {cell:?} but has no name", index + 1);
        }
        Ok(())
    }

    /// The reader places a row before the line ends that lead up to it.
    fn line_of(&self, row: &StringRecord) -> usize {
        let rest = self.text[row.position().map_or(0, |at| at.byte() as usize)..].trim_start_matches(['\r', '\n']);
        let before = &self.text[..self.text.len() - rest.len()];
        1 + before.matches(if before.contains('\n') { '\n' } else { '\r' }).count()
    }
}

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn sample(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    reader(text, separator).into_records().map_while(Result::ok).take(SAMPLE)
}

/// The percentage of the first rows that have the commonest number of cells above one, and that number.
fn usual_width(text: &str, separator: u8) -> Option<(usize, usize)> {
    let mut widths: Vec<_> = sample(text, separator).map(|row| row.len()).collect();
    widths.sort_unstable();
    widths
        .chunk_by(|a, b| a == b)
        .filter(|same| same[0] > 1)
        .map(|same| (100 * same.len() / widths.len(), same[0]))
        .max()
}

fn filled(row: &StringRecord) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// Reads a number with a decimal point.
pub fn number(cell: &str, what: &str) -> Result<f64> {
    refuse_decimal_comma(cell)?;
    cell.trim().parse().ok().with_context(|| format!("the {what} {cell:?} is not a number"))
}

/// `1,234` may be a fraction, a thousand or a list.
pub fn refuse_decimal_comma(cell: &str) -> Result<()> {
    let is_number = cell.contains(',') && cell.trim().replacen(',', ".", 1).parse::<f64>().is_ok();
    ensure!(!is_number, "{cell:?} has a comma; write numbers with a decimal point and no thousands separator");
    Ok(())
}
