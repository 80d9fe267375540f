//! What earlier searches say of a point.

use std::collections::HashMap;

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use trimtab_space::params::Outcome;

use super::forest::{Forest, Sample};
use super::grid::{Grid, Point};
use super::targets::targets;
use crate::Past;

/// Of more earlier searches than this, those with the most trials that fit the space are used.
const MOST_PASTS: usize = 12;
/// A forest is fitted to at most this many trials.
const MOST_SAMPLES: usize = 2000;
/// This many of each search's best points are put forward.
const FAVOURITES: usize = 48;

/// One earlier search.
struct Witness {
    measured: HashMap<Point, f32>,
    forest: Forest,
}

pub struct History {
    witnesses: Vec<Witness>,
    /// The points that did best in some search or in all together.
    pub favourites: Vec<Point>,
}

impl History {
    pub fn new(pasts: &[Past], grid: &Grid, objectives: usize, rng: &mut SmallRng) -> History {
        let mut pasts: Vec<_> = pasts.iter().map(|past| ranked(past, grid, objectives)).collect();
        pasts.retain(|past| !past.is_empty());
        pasts.sort_by_key(|past| std::cmp::Reverse(past.len()));
        pasts.truncate(MOST_PASTS);
        let witnesses = pasts.iter().map(|past| Witness::new(past, grid, rng)).collect();
        let mut history = History { witnesses, favourites: Vec::new() };

        let best = |count| pasts.iter().flat_map(move |past| past.iter().take(count)).map(|(point, _)| point);
        let mut agreed: Vec<(f32, &Point)> =
            best(8 * FAVOURITES).map(|point| (history.opinions(point, &grid.describe(point)).sum(), point)).collect();
        agreed.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
        agreed.dedup();
        let agreed = agreed.into_iter().take(2 * FAVOURITES).map(|(_, point)| point);
        history.favourites = agreed.chain(best(FAVOURITES.min(160 / pasts.len().max(1)))).cloned().collect();
        history
    }

    pub fn len(&self) -> usize {
        self.witnesses.len()
    }

    /// The target of a point in each earlier search: as measured, or else as predicted.
    pub fn opinions(&self, point: &Point, row: &[f32]) -> impl Iterator<Item = f32> {
        self.witnesses.iter().map(move |w| w.measured.get(point).copied().unwrap_or_else(|| w.forest.predict(row)))
    }
}

/// The points of a search that fit the space, with their targets, best first. Empty if all did equally well.
fn ranked(past: &Past, grid: &Grid, objectives: usize) -> Vec<(Point, f32)> {
    let tried = past.iter().filter(|(_, outcome)| *outcome != Outcome::Excluded);
    let sharing_a_name =
        tried.filter(|(config, _)| grid.space.parameters().iter().any(|p| config.contains_key(&p.name)));
    let (points, outcomes): (Vec<Point>, Vec<&Outcome>) =
        sharing_a_name.filter_map(|(config, outcome)| Some((grid.point_of(config)?, outcome))).unzip();
    let targets = targets(&outcomes, &vec![1.0; objectives]);
    if targets.iter().all(|&target| target == 0.0) {
        return Vec::new();
    }
    let mut ranked: Vec<(Point, f32)> = points.into_iter().zip(targets.into_iter().map(|t| t as f32)).collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    ranked
}

impl Witness {
    fn new(ranked: &[(Point, f32)], grid: &Grid, rng: &mut SmallRng) -> Witness {
        let mut chosen: Vec<&(Point, f32)> = ranked.iter().collect();
        if chosen.len() > MOST_SAMPLES {
            chosen[MOST_SAMPLES / 4..].shuffle(rng);
            chosen.truncate(MOST_SAMPLES);
        }
        let rows: Vec<Vec<f32>> = chosen.iter().map(|(point, _)| grid.describe(point)).collect();
        let mut samples: Vec<Sample> = rows.iter().zip(chosen).map(|(row, trial)| (row.as_slice(), trial.1)).collect();
        Witness { measured: ranked.iter().cloned().collect(), forest: Forest::fit(&mut samples, rng) }
    }
}
