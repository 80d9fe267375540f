//! Which runs to make, and what to call their program.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::{env, fmt};

use anyhow::{Result, anyhow, ensure};
use memchr::memmem;
use trimtab_sense::machine::cache_bytes;
use trimtab_space::model::{FEATURES_VARIABLE, MOST_EXTRAS, parse_features};
use trimtab_space::one_line;

use super::RecordArgs;
use super::shelf::MOST_RECORDINGS;
use crate::program;
use crate::words::count;

const SIZE: &str = "{size}";
/// Commands that only start another, which is the program.
const LAUNCHERS: [&str; 12] = [
    "env", "mpiexec", "mpirun", "nice", "nohup", "numactl", "orterun", "srun", "taskset", "time", "timeout", "trimtab",
];

/// What sets one run apart from the others.
#[derive(Clone, Copy, PartialEq)]
pub struct Step {
    pub beside: Option<u32>,
    pub size: Option<u64>,
    pub team: Option<u32>,
}

/// Repeats come last, so that a series that is cut short has been everywhere.
pub fn steps(arguments: &RecordArgs) -> Result<Vec<Step>> {
    let sizes = match arguments.bytes_per_item {
        Some(bytes) => {
            let sizes = sizes_around(&cache_bytes(), bytes);
            ensure!(!sizes.is_empty(), "found no cache that holds an item of {}; give --sizes", count(bytes, "byte"));
            sizes
        }
        None => arguments.sizes.clone(),
    };
    let has_place = arguments.command[1..].iter().any(|word| memmem::find(word.as_bytes(), SIZE.as_bytes()).is_some());
    ensure!(sizes.is_empty() || has_place, "the command's arguments have no {SIZE} for the sizes to replace");
    let is_unfilled = sizes.is_empty() && arguments.features.iter().any(|feature| feature.contains(SIZE));
    ensure!(!is_unfilled, "a feature has {SIZE}, and there are no sizes to replace it; give --sizes");
    let (loads, sizes, teams) = (or_none(&arguments.load), or_none(&sizes), or_none(&arguments.teams));
    let runs = [loads.len(), sizes.len(), teams.len()].into_iter().fold(arguments.runs as usize, usize::saturating_mul);
    ensure!(runs <= MOST_RECORDINGS, "that makes {}, and at most {MOST_RECORDINGS} can be kept", count(runs, "run"));
    let step = |index: usize| Step {
        team: teams[index % teams.len()],
        size: sizes[index / teams.len() % sizes.len()],
        beside: loads[index / teams.len() / sizes.len() % loads.len()],
    };
    Ok((0..runs).map(step).collect())
}

fn or_none<T: Copy>(values: &[T]) -> Vec<Option<T>> {
    if values.is_empty() { vec![None] } else { values.iter().copied().map(Some).collect() }
}

/// For each cache, a size that fits well and one that overflows it.
fn sizes_around(caches: &[u64], bytes_per_item: u64) -> Vec<u64> {
    let mut sizes: Vec<_> = caches.iter().flat_map(|cache| [1, 3].map(|halves| cache / 2 * halves)).collect();
    sizes.iter_mut().for_each(|size| *size /= bytes_per_item);
    sizes.retain(|&size| size > 0);
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}

impl Step {
    /// `word` with this step's size in it.
    pub fn fill(&self, word: &OsStr) -> OsString {
        let Some(size) = self.size else { return word.into() };
        let (mut filled, mut rest) = (Vec::new(), word.as_bytes());
        while let Some(at) = memmem::find(rest, SIZE.as_bytes()) {
            filled.extend([&rest[..at], size.to_string().as_bytes()].concat());
            rest = &rest[at + SIZE.len()..];
        }
        OsString::from_vec([&filled, rest].concat())
    }
}

impl fmt::Display for Step {
    /// Each part follows a comma.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.size.iter().try_for_each(|size| write!(f, ", size {size}"))?;
        self.team.iter().try_for_each(|team| write!(f, ", team of {team}"))?;
        self.beside.iter().try_for_each(|&loops| write!(f, ", beside {}", count(loops, "busy loop")))
    }
}

/// The inherited features and those of the options, as the variable holds them. The last of a name counts.
pub fn features(arguments: &RecordArgs) -> Result<String> {
    let inherited = env::var(FEATURES_VARIABLE).unwrap_or_default();
    parse_features(&inherited).map_err(|why| anyhow!("{FEATURES_VARIABLE}: {why}"))?;
    let inherited = inherited.split(',').map(str::trim).filter(|pair| !pair.is_empty());
    let given = inherited.chain(arguments.features.iter().map(String::as_str));
    let mut pairs: Vec<&str> = Vec::new();
    for pair in given {
        pairs.retain(|earlier| earlier.split('=').next() != pair.split('=').next());
        pairs.push(pair);
    }
    ensure!(pairs.len() <= MOST_EXTRAS, "there are {} features, and a run has at most {MOST_EXTRAS}", pairs.len());
    Ok(pairs.join(","))
}

/// The program's file name, and its script's or module's. No other argument is kept, as one may be a secret.
pub fn program_name(command: &[OsString]) -> String {
    let words: Vec<String> = command.iter().map(|word| word.to_string_lossy().into()).collect();
    let is_launcher = |word: &str| LAUNCHERS.contains(&file_name(word).split('.').next().unwrap_or_default());
    let is_program = |word: &String| !is_launcher(word) && program::find(word.as_ref()).is_some();
    let launched = is_launcher(&words[0]).then(|| words.iter().position(is_program)).flatten();
    let words = &words[launched.unwrap_or(0)..];
    let is_code = |word: &&String| words[1] == "-m" || Path::new(word).is_file();
    let script = trimtab_tune::spec::script(words).filter(is_code);
    one_line(&words[..1].iter().chain(script).map(|word| file_name(word)).collect::<Vec<_>>().join(" "))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_lie_on_both_sides_of_each_cache() {
        assert_eq!(sizes_around(&[32 << 10, 1 << 20], 16), [1024, 3072, 32768, 98304]);
        assert_eq!(sizes_around(&[1000, 3000], 1000), [1, 4]);
        assert_eq!(sizes_around(&[], 8), [0; 0]);
    }
}
