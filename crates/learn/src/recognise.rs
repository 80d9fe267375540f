//! Learns to tell which recorded region a rebuilt or unseen one is like.

use std::collections::BTreeSet;

use anyhow::Result;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde::Serialize;
use trimtab_space::model::Feature::{self, *};
use trimtab_space::model::{Bound, Door, Features, MOST_EXTRAS, Model, Tree};

use crate::cases::Case;
use crate::grow::Plot;
use crate::known::{Site, SiteNames};
use crate::learners::{Classifier, Ensemble, Table, reduce};
use crate::methods::{SEED, table};
use crate::rules::{map_leaves, range};

const MOST_FEATURES: usize = 7;
/// The dearest regions are told apart. The ensemble's time grows with the square of their number.
const MOST_CLASSES: usize = 32;
/// The rows of each region that the ensemble learns from, and that the tree then learns from the ensemble.
const ROWS: (usize, usize) = (12, 60);
/// One case in this many is held out.
const HELD_OUT: usize = 3;
const DEPTH: u32 = 12;
/// The instruction mix, and how far another build's share may be from it.
const MIX: [(Feature, f32); 7] =
    [(Float, 0.12), (Vector, 0.3), (Loads, 0.15), (Stores, 0.12), (Branches, 0.08), (Calls, 0.06), (Atomics, 0.02)];
/// Features that scale, and by what factor they may differ in another build or run.
const AMOUNTS: [(Feature, f32); 4] = [(Instructions, 3.0), (Loops, 3.0), (ItemNs, 4.0), (Phases, 2.0)];
const COUNTER_FACTOR: f32 = 2.0;
/// Training rows stray by these shares of all that, in turn. Other flags change most regions little or not at all.
const STRAYS: [f32; 4] = [0.0, 0.08, 0.0, 0.2];
/// What is measured differs even between runs of one build.
const MEASURED_STRAY: f32 = 0.5;

/// How often regions were taken for the right one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Recognition {
    /// The cases that were tried.
    pub cases: usize,
    /// Those that were taken for their own region.
    pub right: usize,
    /// Those that were taken for another. The rest were taken for none.
    pub mistaken: usize,
}

impl Recognition {
    fn count(&mut self, is_right: Option<bool>) {
        self.cases += 1;
        self.right += usize::from(is_right == Some(true));
        self.mistaken += usize::from(is_right == Some(false));
    }

    /// For the regions of `cases` that `model` knows by name only, as after a rebuild.
    pub(crate) fn of_rebuilt(model: &Model, cases: &[Case], names: &SiteNames) -> Option<Recognition> {
        let mut recognition = Recognition::default();
        for case in cases.iter().filter(|case| case.door == Door::Region && model.find(&case.site).is_none()) {
            let is_namesake = |known: &trimtab_space::model::Known| Some(&known.name) == names.get(&*case.site);
            if model.known.iter().any(is_namesake) {
                let found = model.recognise(&case.features_with(&model.extras));
                recognition.count(found.map(|index| is_namesake(&model.known[index])));
            }
        }
        (recognition.cases > 0).then_some(recognition)
    }
}

/// Gives `model`, whose known sites are `sites`, a recogniser. Returns how it does on cases that it did not see.
pub(crate) fn learn(model: &mut Model, sites: &[Site]) -> Result<Option<Recognition>> {
    let is_told =
        |site: &Site| site.cases.iter().all(|case| case.door == Door::Region && case.features[Instructions] > 0.0);
    let classes: Vec<_> = (0..sites.len()).filter(|&index| is_told(&sites[index])).take(MOST_CLASSES).collect();
    if classes.is_empty() {
        return Ok(None);
    }
    let split = |&index: &usize| -> (Vec<_>, Vec<_>) {
        let (seen, unseen): (Vec<_>, Vec<_>) =
            sites[index].cases.iter().zip(1..).partition(|(_, nth)| nth % HELD_OUT != 2);
        [seen, unseen].map(|cases| cases.into_iter().map(|(&case, _)| case).collect()).into()
    };
    let (seen, unseen): (Vec<Vec<&Case>>, Vec<Vec<&Case>>) = classes.iter().map(split).unzip();

    let tree = if classes.len() == 1 { Tree::of(0) } else { fit(&seen, &mut model.extras)? };
    model.recogniser = Some(map_leaves(&tree, &|&class| classes[class] as u32));
    let mut recognition = Recognition::default();
    classes.iter().zip(&seen).for_each(|(&index, cases)| model.known[index].likeness = likeness(cases));
    for (&index, cases) in classes.iter().zip(&unseen) {
        let found = cases.iter().map(|case| model.recognise(&case.features_with(&model.extras)));
        found.for_each(|found| recognition.count(found.map(|found| found == index)));
    }
    classes.iter().for_each(|&index| model.known[index].likeness = likeness(&sites[index].cases));
    Ok((recognition.cases > 0).then_some(recognition))
}

/// A tree from features to the index in `regions`. The counters that it needs are added to `extras`.
fn fit(regions: &[Vec<&Case>], extras: &mut Vec<String>) -> Result<Tree<usize>> {
    let mut random = SmallRng::seed_from_u64(SEED);
    let built_in = MIX.iter().chain(&AMOUNTS).map(|&(feature, _)| feature);
    let all_extras = regions.iter().flatten().flat_map(|case| &case.extras).map(|(name, _)| &**name);
    let counters: BTreeSet<_> = all_extras.filter(|name| name.starts_with("counter:")).collect();
    let names: Vec<_> = built_in.map(|feature| -> &str { feature.word() }).chain(counters).collect();
    let mut sample = |count: usize| {
        let mut table = Table {
            names: names.iter().map(|&name| name.into()).collect(),
            classes: regions.len() as u32,
            ..Table::default()
        };
        for (cases, label) in regions.iter().zip(0..) {
            for row in 0..count {
                let stray = STRAYS[row % STRAYS.len()];
                table.rows.push(vary(cases[row * cases.len() / count], &names, stray, &mut random));
                table.labels.push(label);
                table.weights.push(1.0 / (count * regions.len()) as f32);
            }
        }
        table
    };

    let training = sample(ROWS.0);
    let mut slots = Vec::new();
    let mut columns = reduce(&training, MOST_FEATURES, SEED)?.columns;
    columns.retain(|&column| {
        let slot = Feature::from_word(names[column]).map(|feature| feature as usize).or_else(|| {
            (extras.len() < MOST_EXTRAS).then(|| extras.push(names[column].into()))?;
            Some(Feature::ALL.len() + extras.len() - 1)
        });
        slots.extend(slot.map(|slot| slot as u8));
        slot.is_some()
    });
    let ensemble = Ensemble::fit(&training.select(&columns), SEED)?;

    let wider = sample(ROWS.1).select(&columns);
    let placed = |values: &Vec<f32>| {
        let mut features = Features::default();
        slots.iter().zip(values).for_each(|(&slot, &value)| features.0[usize::from(slot)] = value);
        features
    };
    let rows: Vec<_> = wider.rows.iter().map(placed).collect();
    let labels: Vec<_> = ensemble.predict(&table(&rows, &slots)).into_iter().map(|label| label as usize).collect();
    Ok(Plot::of_labels(&rows, &slots, &labels, &wider.weights).tree(&slots, DEPTH, 1.5 / rows.len() as f64))
}

/// A case's values as another build and run might have them. The code moves by up to `stray` of each tolerance.
fn vary(case: &Case, names: &[&str], stray: f32, random: &mut SmallRng) -> Vec<f32> {
    let mut moved = |is_measured| random.random_range(-1.0..1.0) * if is_measured { MEASURED_STRAY } else { stray };
    let mut values = Vec::from(MIX.map(|(feature, by)| match case.features[feature] {
        // No flag makes floating-point or atomic operations out of none.
        0.0 => 0.0,
        share => (share + by * moved(false)).abs(),
    }));
    values.extend(AMOUNTS.map(|(feature, factor)| case.features[feature] * factor.powf(moved(feature.is_measured()))));
    let counters = names[values.len()..].iter().map(|name| case.extra(name) * COUNTER_FACTOR.powf(moved(true)));
    values.extend(counters.collect::<Vec<_>>());
    values
}

/// What a region must be like to be taken for the one of `cases`.
fn likeness(cases: &[&Case]) -> Vec<Bound> {
    let bound = |feature: Feature, widen: &dyn Fn(f32, f32) -> (f32, f32)| {
        let (least, most) =
            range(cases.iter().map(|case| case.features[feature])).map(|(least, most)| widen(least, most))?;
        Some(Bound { slot: feature as u8, least, most })
    };
    let mix = MIX.map(|(feature, by)| bound(feature, &|least, most| ((least - by).max(0.0), most + by)));
    let amounts =
        AMOUNTS.map(|(feature, factor)| bound(feature, &|least, most| (least / factor, most.max(1.0) * factor)));
    mix.into_iter().chain(amounts).flatten().collect()
}
