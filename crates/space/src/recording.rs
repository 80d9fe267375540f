//! What a process leaves for `trimtab train`: a tab-separated table with one [`Sample`] in each row.
//!
//! The first line is [`HEADING`] and the second names the columns: those of [`COLUMNS`], the built-in features, and
//! then any `app:NAME` and `counter:NAME`. An unknown value is empty. No field has a tab or a line break, or is quoted.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use crate::model::{Door, Feature, Features, Mode, Setting};
use crate::{Config, one_line};

/// The variable that names the directory in which each process is to leave its table.
pub const DIRECTORY_VARIABLE: &str = "TRIMTAB_RECORD";
/// The variable that counts a program's recordings, so that each starts at another config and group of counters.
pub const TURN_VARIABLE: &str = "TRIMTAB_RECORD_TURN";
/// The end of a table's file name.
pub const EXTENSION: &str = "tsv";
/// A table's first line, which is followed by a space and the process's [`Mode`].
pub const HEADING: &str = "trimtab observations 1";
/// The first columns.
pub const COLUMNS: [&str; 11] =
    ["door", "site", "module", "threads", "wait", "placement", "grain", "cold", "launches", "total_ns", "calm_ns"];

/// What the launches of one site cost with one setting, at one size class, in one context.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The kind of site.
    pub door: Door,
    /// A region's build id, `+` and offset in hex. A loop's file, line and column, with colons between.
    pub site: String,
    /// The path of the file that holds a region. Empty for a loop.
    pub module: String,
    /// How they ran.
    pub setting: Setting,
    /// Whether these are first launches, which pay for cold caches and untouched pages.
    pub is_cold: bool,
    /// How many there were.
    pub launches: u64,
    /// What they took together.
    pub total_ns: u64,
    /// The same, with launches that were stalled cut down to a few times what is usual.
    pub calm_ns: u64,
    /// Their features, as means where those vary. The work is left unknown, as only the costs can tell it.
    pub features: Features,
    /// `app:NAME` with a value, and `counter:NAME` with a count for each microsecond of the counted launches.
    pub extras: Vec<(String, f32)>,
}

/// The table of `samples`.
pub fn table(mode: Mode, samples: &[Sample]) -> Result<String, fmt::Error> {
    let extras: BTreeSet<&str> = samples.iter().flat_map(|sample| &sample.extras).map(|(name, _)| &**name).collect();
    let mut text = format!("{HEADING} {mode}\n{}", COLUMNS.join("\t"));
    let mut names = Feature::ALL.iter().map(|feature| feature.word()).chain(extras.iter().copied());
    names.try_for_each(|name| write!(text, "\t{}", one_line(name)))?;
    for sample in samples {
        let Sample { door, setting: Setting { config, grain }, launches, total_ns, calm_ns, .. } = sample;
        let (Config { threads, wait, placement }, cold) = (config, u8::from(sample.is_cold));
        write!(text, "\n{door}\t{}\t{}", one_line(&sample.site), one_line(&sample.module))?;
        write!(text, "\t{threads}\t{wait}\t{placement}\t{grain}\t{cold}\t{launches}\t{total_ns}\t{calm_ns}")?;
        let extra = |name: &&str| sample.extras.iter().find(|extra| extra.0 == *name).map_or(f32::NAN, |extra| extra.1);
        for value in Feature::ALL.iter().map(|&feature| sample.features[feature]).chain(extras.iter().map(extra)) {
            if value.is_nan() { text.write_char('\t') } else { write!(text, "\t{value}") }?;
        }
    }
    text.push('\n');
    Ok(text)
}
