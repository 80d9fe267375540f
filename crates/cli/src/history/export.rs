//! Writing studies to a file or to standard output.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::args::{ExportArgs, Format};
use super::{existing, select};
use crate::output;

pub fn export(path: &Path, arguments: &ExportArgs, json: bool) -> Result<()> {
    let store = existing(path)?;
    let studies = select(&store, &arguments.studies, &arguments.filter)?;
    ensure!(!studies.is_empty(), "there is no such study to export; `trimtab history` lists them");
    let format = format(arguments, json);
    ensure!(!json || format != Format::Csv, "--json and --format csv contradict each other");
    ensure!(format != Format::T4 || studies.len() == 1, "a T4 file holds one study; give its number in the list");
    let write = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        match format {
            Format::Csv => trimtab_store::csv::export(&store, &studies, &mut out),
            Format::Json => trimtab_store::json::export(&store, &studies, &mut out),
            Format::T4 => trimtab_store::t4::export(&store, &studies[0], &mut out),
        }?;
        Ok(out.flush()?)
    };
    match arguments.output.as_deref().filter(|output| *output != Path::new("-")) {
        Some(output) => {
            let zip = |out: &mut dyn Write| {
                let mut out = GzEncoder::new(out, Compression::default());
                write(&mut out)?;
                Ok(out.try_finish()?)
            };
            let is_zipped = output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
            let saved = if is_zipped { save(output, path, zip) } else { save(output, path, write) };
            saved.with_context(|| format!("cannot export to {}", output.display()))
        }
        None => write(&mut io::stdout().lock()).or_else(|error| match error.downcast_ref::<io::Error>() {
            // A reader that has seen enough is no error.
            Some(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            _ => Err(error.context("cannot export")),
        }),
    }
}

fn format(arguments: &ExportArgs, json: bool) -> Format {
    let name = arguments.output.as_deref().unwrap_or(Path::new("")).to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    arguments.format.unwrap_or(if name.ends_with(".t4.json") {
        Format::T4
    } else if json || name.ends_with(".json") {
        Format::Json
    } else {
        Format::Csv
    })
}

/// The new file is private, as the history is.
fn save(path: &Path, history: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    ensure!(output::resolve(path)? != output::resolve(history)?, "that is the history itself");
    output::write(path, write)
}
