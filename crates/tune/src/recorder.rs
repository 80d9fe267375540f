//! Takes in any amount of output, in bounded memory.

use std::fmt::Write as _;
use std::io;

use twox_hash::XxHash3_128;

use crate::job::Output;

/// Longer output is known only by its digest and its tail.
pub(crate) const TEXT_BYTES: usize = 4 << 20;
const TAIL_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Recorder {
    hasher: XxHash3_128,
    /// Everything, until that is too much. From then on, at least the tail.
    kept: Vec<u8>,
    overflowed: bool,
}

impl Recorder {
    pub fn add(&mut self, bytes: &[u8]) {
        self.hasher.write(bytes);
        self.kept.extend_from_slice(bytes);
        if self.kept.len() > TEXT_BYTES {
            self.overflowed = true;
            self.kept.drain(..self.kept.len() - TAIL_BYTES);
        }
    }

    pub fn finish(self) -> Output {
        let mut tail = &self.kept[self.kept.len().saturating_sub(TAIL_BYTES)..];
        if self.overflowed || tail.len() < self.kept.len() {
            // Half a line could be taken for a whole one.
            let first_end = tail[..tail.len() - 1].iter().position(|&byte| byte == b'\n');
            tail = &tail[first_end.map_or(0, |end| end + 1)..];
        }
        Output {
            digest: format!("{:032x}", self.hasher.finish_128()),
            text: (!self.overflowed && is_text(&self.kept)).then(|| decode(&self.kept)),
            tail: String::from_utf8_lossy(tail).into(),
        }
    }
}

impl io::Write for Recorder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A few bytes in another encoding, such as Latin-1's `µ`, do not make it binary.
fn is_text(bytes: &[u8]) -> bool {
    !bytes.contains(&0) && bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum::<usize>() <= bytes.len() / 8
}

/// Spells out what is not UTF-8, so that different bytes stay different.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        let _ = write!(text, "{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    }
    text
}

/// The last line that says anything, fit for a message.
pub(crate) fn last_line(text: &str) -> Option<String> {
    text.rsplit(['\n', '\r'])
        .map(str::trim)
        .find(|line| line.contains(char::is_alphanumeric))
        .map(|line| excerpt(line, 0))
}

/// A short part of a line, with byte `at` in it, that cannot steer a terminal.
pub(crate) fn excerpt(line: &str, at: usize) -> String {
    const CHARS: usize = 160;
    let chars: Vec<_> = line.trim_end_matches('\n').chars().collect();
    let before = line.char_indices().take_while(|&(index, _)| index < at).count();
    let start = before.saturating_sub(CHARS / 2).min(chars.len().saturating_sub(CHARS));
    let end = chars.len().min(start + CHARS);
    let shown = |&c: &char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    let dots = |is_cut| if is_cut { "..." } else { "" };
    format!("{}{}{}", dots(start > 0), chars[start..end].iter().map(shown).collect::<String>(), dots(end < chars.len()))
}

#[cfg(test)]
pub(crate) fn record(bytes: impl AsRef<[u8]>) -> Output {
    let mut recorder = Recorder::default();
    recorder.add(bytes.as_ref());
    recorder.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_a_digest_and_whole_last_lines() {
        let all = "a line of output\n".repeat(TEXT_BYTES / 10) + "the end\n";
        let mut recorder = Recorder::default();
        for piece in all.as_bytes().chunks(50_001) {
            recorder.add(piece);
            assert!(recorder.kept.len() <= TEXT_BYTES);
        }
        let output = recorder.finish();
        assert_eq!(output, record(&all));
        assert!(output.text.is_none() && output.tail.starts_with("a line") && output.tail.ends_with("the end\n"));
        assert_ne!(output.digest, record(all.replacen('a', "b", 1)).digest);
    }

    #[test]
    fn a_rule_of_dashes_says_nothing() {
        assert_eq!(last_line("-----\nnot enough slots\n-----\n\n").unwrap(), "not enough slots");
    }

    #[test]
    fn text_may_have_a_few_foreign_bytes() {
        assert_eq!(record(b"it took 12 \xb5s\n").text.unwrap(), "it took 12 \\xb5s\n");
        assert_eq!([record(b"a\0b").text, record(b"\xff\xfe\x80").text], [None, None]);
    }
}
