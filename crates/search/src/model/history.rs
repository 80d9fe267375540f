//! What earlier searches say of a point.

use std::collections::HashMap;

use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use smartcore::ensemble::extra_trees_regressor::{ExtraTreesRegressor, ExtraTreesRegressorParameters};
use smartcore::linalg::basic::matrix::DenseMatrix;
use trimtab_space::params::Outcome;

use super::grid::{Grid, Point};
use super::targets::targets;
use crate::Past;

/// Of more earlier searches than this, those with the most trials that fit the space are used.
const MOST_PASTS: usize = 12;
/// A forest is fitted to at most this many trials.
const MOST_SAMPLES: usize = 2000;
const TREES: usize = 16;
const DEEPEST: u16 = 24;
/// This many of each search's best points are put forward.
const FAVOURITES: usize = 48;

/// A point, its features, and its target in each earlier search: as measured, or else as predicted.
pub struct Described {
    pub point: Point,
    pub features: Vec<f32>,
    pub opinions: Vec<f32>,
}

/// One earlier search.
struct Witness {
    measured: HashMap<Point, f32>,
    forest: ExtraTreesRegressor<f32, f32, DenseMatrix<f32>, Vec<f32>>,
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
        let good = history.describe(best(8 * FAVOURITES).map(|it| (it.clone(), grid.describe(it))), pasts.len());
        let mut agreed: Vec<(f32, &Point)> = good.iter().map(|it| (it.opinions.iter().sum(), &it.point)).collect();
        agreed.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
        agreed.dedup();
        let agreed = agreed.into_iter().take(2 * FAVOURITES).map(|(_, point)| point);
        history.favourites = agreed.chain(best(FAVOURITES.min(160 / pasts.len().max(1)))).cloned().collect();
        history
    }

    pub fn len(&self) -> usize {
        self.witnesses.len()
    }

    /// Adds the opinions of the first `pasts` earlier searches to points and their features.
    pub fn describe(&self, points: impl IntoIterator<Item = (Point, Vec<f32>)>, pasts: usize) -> Vec<Described> {
        let plain = |(point, features)| Described { point, features, opinions: Vec::with_capacity(pasts) };
        let mut points: Vec<Described> = points.into_iter().map(plain).collect();
        for witness in &self.witnesses[..pasts] {
            let unmeasured = points.iter().filter(|it| !witness.measured.contains_key(&it.point));
            let mut guesses = witness.guess(&unmeasured.map(|it| it.features.as_slice()).collect::<Vec<_>>());
            for it in &mut points {
                it.opinions.extend(witness.measured.get(&it.point).copied().or_else(|| guesses.next()));
            }
        }
        points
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
        let (rows, targets): (Vec<Vec<f32>>, Vec<f32>) =
            chosen.into_iter().map(|(point, target)| (grid.describe(point), *target)).unzip();
        let settings = ExtraTreesRegressorParameters::default()
            .with_n_trees(TREES)
            .with_max_depth(DEEPEST)
            .with_min_samples_split(3)
            .with_m(grid.features.len())
            .with_seed(rng.random());
        let forest = (DenseMatrix::from_2d_vec(&rows)
            .and_then(|rows| ExtraTreesRegressor::fit(&rows, &targets, settings)))
        .expect("a search has trials, and a space has features");
        Witness { measured: ranked.iter().cloned().collect(), forest }
    }

    /// The forest's target for each row of features.
    fn guess(&self, rows: &[&[f32]]) -> impl Iterator<Item = f32> + use<> {
        let predict = || DenseMatrix::from_2d_array(rows).and_then(|rows| self.forest.predict(&rows));
        if rows.is_empty() { Vec::new() } else { predict().expect("the rows are alike in length") }.into_iter()
    }
}
