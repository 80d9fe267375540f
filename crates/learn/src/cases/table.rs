//! Reads one table of a recording.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord};
use trimtab_space::model::{Door, Feature, Features, Mode, Setting};
use trimtab_space::recording::{COLUMNS, HEADING};
use trimtab_space::{Config, Grain, Placement, Wait};

/// A site's own stalls count for as much as those of its whole process once it has run for this long.
const STALL_PRIOR_NS: f64 = 20e6;
/// No machine has more cores, and no team more members.
const MOST_THREADS: f32 = 1e6;

/// A row of a table.
pub struct Row {
    pub door: Door,
    pub site: Arc<str>,
    pub module: Arc<str>,
    pub setting: Setting,
    pub is_cold: bool,
    pub launches: f64,
    pub total_ns: f64,
    pub calm_ns: f64,
    /// The calm time and a fair share of the process's stalls.
    pub fair_ns: f64,
    pub features: Features,
    pub extras: Vec<(Arc<str>, f32)>,
}

/// Holds each name once, however many rows repeat it.
#[derive(Default)]
pub struct Names(HashSet<Arc<str>>);

impl Names {
    pub fn get(&mut self, name: &str) -> Arc<str> {
        self.0.get(name).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            self.0.insert(name.clone());
            name
        })
    }
}

/// Reads all of a table, or says what is wrong with it.
pub fn read(path: &Path, names: &mut Names) -> Result<(Mode, Vec<Row>)> {
    let mut file = BufReader::new(File::open(path)?);
    let mut heading = Vec::new();
    file.by_ref().take(4096).read_until(b'\n', &mut heading)?;
    let heading = String::from_utf8_lossy(&heading);
    let mode =
        heading.trim_start_matches('\u{feff}').strip_prefix(HEADING).and_then(|rest| Mode::from_word(rest.trim()));
    let mode = mode.with_context(|| format!("its first line is not \"{HEADING}\" and a mode"))?;

    let mut reader = ReaderBuilder::new().delimiter(b'\t').quoting(false).flexible(true).from_reader(file);
    let layout = Layout::new(reader.headers()?, names)?;
    let (mut record, mut rows) = (StringRecord::new(), Vec::new());
    while reader.read_record(&mut record)? {
        if !record.as_slice().trim().is_empty() {
            let line = record.position().map_or(0, |position| position.line() + 1);
            rows.push(layout.row(&record, names).with_context(|| format!("line {line}"))?);
        }
    }
    rows.retain(|row| row.launches > 0.0 && row.calm_ns > 0.0 && row.total_ns > 0.0);
    share_stalls(&mut rows);
    Ok((mode, rows))
}

/// Beside other work, a stall of some milliseconds lands on whichever site is running. A brief site that was hit is
/// no dearer than one that was missed, so each is charged mostly by how often its setting stalls in any site.
fn share_stalls(rows: &mut [Row]) {
    let pool = |row: &Row| {
        let context = row.features.context();
        (row.setting, row.is_cold, context.free, context.contended, context.starved)
    };
    let mut pools = HashMap::<_, (f64, f64)>::new();
    for row in rows.iter() {
        let (total, calm) = pools.entry(pool(row)).or_default();
        (*total, *calm) = (*total + row.total_ns, *calm + row.calm_ns);
    }
    for row in rows {
        let (total, calm) = pools[&pool(row)];
        row.fair_ns = row.calm_ns * (row.total_ns + total / calm * STALL_PRIOR_NS) / (row.calm_ns + STALL_PRIOR_NS);
    }
}

/// Which column holds what.
struct Layout {
    width: usize,
    fixed: Vec<usize>,
    features: Vec<(Feature, usize)>,
    extras: Vec<(Arc<str>, usize)>,
}

impl Layout {
    fn new(header: &StringRecord, names: &mut Names) -> Result<Layout> {
        let find = |name: &str| header.iter().position(|other| other.trim().eq_ignore_ascii_case(name));
        let need = |name| find(name).with_context(|| format!("its second line has no tab-separated column \"{name}\""));
        let is_extra = |name: &str| name.starts_with("app:") || name.starts_with("counter:");
        let extras = header.iter().zip(0..).filter(|(name, _)| is_extra(name));
        Ok(Layout {
            width: header.len(),
            fixed: COLUMNS.into_iter().map(need).collect::<Result<_>>()?,
            features: Feature::ALL.iter().filter_map(|&feature| Some((feature, find(feature.word())?))).collect(),
            extras: extras.map(|(name, column)| (names.get(name.trim()), column)).collect(),
        })
    }

    fn row(&self, record: &StringRecord, names: &mut Names) -> Result<Row> {
        ensure!(record.len() == self.width, "it has {} fields for {} columns", record.len(), self.width);
        let [door, site, module, threads, wait, placement, grain, cold, launches, total_ns, calm_ns] =
            std::array::from_fn(|index| (COLUMNS[index], record[self.fixed[index]].trim()));
        ensure!(!site.1.is_empty(), "it names no site");
        let count = |field| parse(field, |text| text.parse::<u64>().ok()).map(|count| count as f64);
        let value = |name, column: usize| match record[column].trim() {
            "" => Ok(f32::NAN),
            text => parse((name, text), |text| text.parse().ok().filter(|value: &f32| value.is_finite())),
        };
        let mut features = Features::default();
        for &(feature, column) in &self.features {
            features[feature] = value(feature.word(), column)?;
            ensure!(features[feature] >= 0.0 || features[feature].is_nan(), "{feature} is negative");
        }
        for feature in [Feature::Members, Feature::Cores, Feature::Free] {
            ensure!((1.0..=MOST_THREADS).contains(&features[feature]), "{feature} is not from 1 to {MOST_THREADS}");
        }
        let mut extras = Vec::new();
        for (name, column) in &self.extras {
            extras
                .extend(Some(value(name, *column)?).filter(|value| !value.is_nan()).map(|value| (name.clone(), value)));
        }
        let config = Config {
            threads: parse(threads, |text| text.parse().ok().filter(|&threads| threads > 0))?,
            wait: parse(wait, Wait::from_word)?,
            placement: parse(placement, Placement::from_word)?,
        };
        Ok(Row {
            door: parse(door, Door::from_word)?,
            site: names.get(site.1),
            module: names.get(module.1),
            setting: Setting::new(config, parse(grain, Grain::from_word)?, features[Feature::OpenSchedule] > 0.0),
            is_cold: count(cold)? > 0.0,
            launches: count(launches)?,
            total_ns: count(total_ns)?,
            calm_ns: count(calm_ns)?,
            fair_ns: 0.0,
            features,
            extras,
        })
    }
}

fn parse<T>((name, text): (&str, &str), read: impl Fn(&str) -> Option<T>) -> Result<T> {
    match read(text) {
        Some(value) => Ok(value),
        None => bail!("{name} cannot be {:?}", text.chars().take(40).collect::<String>()),
    }
}
