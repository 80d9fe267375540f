//! Text as users give it: a command in one string, or a file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::job::Words;

const MOST_TEXT_BYTES: u64 = 16 << 20;

/// Splits a command that was given as one string. Quotes group words as in a shell, and nothing is expanded.
pub fn split_words(text: &str) -> Result<Words> {
    let words = shlex::split(text).with_context(|| format!("`{text}` has an unclosed quote"))?;
    let is_operator = |word: &&String| ["|", "||", "&&", ";", ">", ">>", "<", "2>", "2>&1"].contains(&word.as_str());
    if let Some(operator) = words.iter().filter(is_operator).find(|&it| text.split_whitespace().any(|raw| raw == it)) {
        bail!("no shell runs this command, so `{operator}` would be an argument; write sh -c '...' to have one");
    }
    Ok(words)
}

pub(super) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_TEXT_BYTES + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= MOST_TEXT_BYTES, "{} is larger than 16 MiB", path.display());
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.with_context(|| format!("{} is not UTF-8 text; save it as UTF-8", path.display()))
}
