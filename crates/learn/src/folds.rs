//! Deals cases into folds, so that a model is scored on what it has not seen.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use trimtab_space::model::Feature;

use crate::cases::Case;
use crate::known::SiteNames;

/// What is left out of training as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// Programs.
    Program,
    /// Sites, as there is only one program.
    Site,
    /// Sizes, as there is only one site.
    Size,
    /// All there is, as that is one site at one size. The methods then have nothing to learn from.
    Everything,
}

impl Unit {
    /// How scores were found, in words.
    pub fn phrase(self) -> &'static str {
        match self {
            Unit::Program => "on whole programs that were left out of training",
            Unit::Site => "on sites that were left out of training, as there is only one program",
            Unit::Size => "on sizes that were left out of training, as there is only one site",
            Unit::Everything => "without any training, as one site at one size leaves nothing to compare with",
        }
    }

    /// Whether scores found this way say anything of sites that were not recorded.
    pub(crate) fn spans_sites(self) -> bool {
        matches!(self, Unit::Program | Unit::Site)
    }

    fn of<'a>(self, case: &'a Case, names: Option<&'a SiteNames>) -> (&'a str, u32) {
        match self {
            Unit::Program => (&case.program, 0),
            Unit::Site => (names.and_then(|names| names.get(&*case.site)).map_or(&*case.site, String::as_str), 0),
            Unit::Size => ("", case.features[Feature::Iterations].log2() as u32),
            Unit::Everything => ("", 0),
        }
    }
}

pub struct Folds<'a> {
    pub unit: Unit,
    pub count: usize,
    names: Option<&'a SiteNames>,
    folds: BTreeMap<(&'a str, u32), usize>,
}

impl<'a> Folds<'a> {
    /// At most `most` folds, by the largest unit of which there are several.
    pub fn new(cases: &[&'a Case], most: usize) -> Folds<'a> {
        Folds::with_names(cases, None, most)
    }

    /// Sites of one name stay together, or one build of a region would be scored with what another taught.
    pub fn with_names(cases: &[&'a Case], names: Option<&'a SiteNames>, most: usize) -> Folds<'a> {
        let all = |unit: Unit| cases.iter().map(|case| unit.of(case, names)).collect::<BTreeSet<_>>();
        let unit = [Unit::Program, Unit::Site, Unit::Size]
            .into_iter()
            .find(|&unit| all(unit).len() > 1)
            .unwrap_or(Unit::Everything);
        let folds: BTreeMap<_, _> = all(unit).into_iter().zip((0..most).cycle()).collect();
        Folds { unit, count: folds.len().min(most), names, folds }
    }

    /// The fold of one of the cases that were dealt.
    pub fn of(&self, case: &'a Case) -> usize {
        self.folds[&self.unit.of(case, self.names)]
    }
}
