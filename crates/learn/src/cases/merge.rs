//! Sums the rows that are about the same launches.

use std::sync::Arc;

use trimtab_space::model::{Door, Feature, Features, Setting};

use super::table::Row;
use super::{Case, Cost};

const BUILT_IN: usize = Feature::ALL.len();

/// What the launches of a case share, but for the moment's conditions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Subject {
    pub program: Arc<str>,
    pub beside: Option<u32>,
    pub door: Door,
    pub site: Arc<str>,
    size_class: u32,
    members: u32,
    is_carriable: bool,
    app: Vec<(Arc<str>, u32)>,
}

/// What the launches of a case share.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub subject: Subject,
    pub is_cold: bool,
    pub conditions: (u32, u32, bool, bool, bool),
}

impl Key {
    pub fn new(program: &Arc<str>, beside: Option<u32>, row: &Row) -> Key {
        let (features, context) = (&row.features, row.features.context());
        // A float's exponent is its octave, and its next bit the half of that.
        let size_class = features[Feature::Iterations].to_bits() >> if row.door == Door::Loop { 22 } else { 23 };
        let app = row.extras.iter().filter(|(name, _)| name.starts_with("app:"));
        let mut app: Vec<_> = app.map(|(name, value)| (name.clone(), value.to_bits())).collect();
        app.sort();
        let subject = Subject {
            program: program.clone(),
            beside,
            door: row.door,
            site: row.site.clone(),
            size_class,
            members: features[Feature::Members] as u32,
            is_carriable: features[Feature::Carriable] != 0.0,
            app,
        };
        let is_warm = features[Feature::Warm] > 0.0;
        let conditions = (context.cores, context.free, context.contended, context.starved, is_warm);
        Key { subject, is_cold: row.is_cold, conditions }
    }
}

/// A mean over launches. Equal values give exactly that value.
#[derive(Clone, Copy, Default)]
struct Mean {
    value: f32,
    weight: f32,
}

impl Mean {
    fn add(&mut self, value: f32, weight: f64) {
        if !value.is_nan() {
            self.weight += weight as f32;
            self.value += (value - self.value) * (weight as f32 / self.weight);
        }
    }

    fn get(self) -> f32 {
        if self.weight > 0.0 { self.value } else { f32::NAN }
    }
}

/// What one setting's launches came to.
#[derive(Clone, Copy)]
pub struct Tally {
    pub setting: Setting,
    pub launches: f64,
    /// The sum of each launch's [`size`].
    pub size: f64,
    pub total_ns: f64,
    calm_ns: f64,
    fair_ns: f64,
}

/// What a launch's cost is in proportion to, within a size class.
pub fn size(features: &Features) -> f64 {
    f64::from(features[Feature::Iterations].max(1.0)) * phases(features)
}

pub fn phases(features: &Features) -> f64 {
    features[Feature::Phases].max(1.0).into()
}

/// The rows of one [`Key`] so far.
pub struct Sum {
    module: Arc<str>,
    features: [Mean; BUILT_IN],
    extras: Vec<(Arc<str>, Mean)>,
    pub tallies: Vec<Tally>,
}

impl Sum {
    pub fn new(row: &Row) -> Sum {
        Sum { module: row.module.clone(), features: Default::default(), extras: Vec::new(), tallies: Vec::new() }
    }

    pub fn add(&mut self, row: &Row) {
        self.features.iter_mut().zip(row.features.0).for_each(|(mean, value)| mean.add(value, row.launches));
        for (name, value) in &row.extras {
            entry(&mut self.extras, |extra| extra.0 == *name, (name.clone(), Mean::default()))
                .1
                .add(*value, row.launches);
        }
        let empty = Tally { setting: row.setting, launches: 0.0, size: 0.0, total_ns: 0.0, calm_ns: 0.0, fair_ns: 0.0 };
        let tally = entry(&mut self.tallies, |tally| tally.setting == row.setting, empty);
        tally.launches += row.launches;
        tally.size += row.launches * size(&row.features);
        tally.total_ns += row.total_ns;
        tally.calm_ns += row.calm_ns;
        tally.fair_ns += row.fair_ns;
    }

    pub fn case(self, key: &Key) -> Case {
        let mut features = Features::default();
        features.0[..BUILT_IN].copy_from_slice(&self.features.map(Mean::get));
        let size = size(&features);
        let calm_phase_ns = |tally: &Tally| tally.calm_ns / tally.size * size / phases(&features);
        let alone = self.tallies.iter().find(|tally| tally.setting.config.threads == 1).map(calm_phase_ns);
        let work_ns = alone.or_else(|| {
            let fastest = self.tallies.iter().min_by(|a, b| calm_phase_ns(a).total_cmp(&calm_phase_ns(b)))?;
            Some(trimtab_decide::implied_work(fastest.setting.config, &features, calm_phase_ns(fastest)))
        });
        features.set_size(features[Feature::Iterations], work_ns.unwrap_or_default() as f32);
        let cost = |tally: &Tally| Cost {
            setting: tally.setting,
            ns: tally.fair_ns / tally.size * size,
            launches: tally.launches,
        };
        let Subject { program, beside, door, site, .. } = key.subject.clone();
        Case {
            program,
            door,
            site,
            module: self.module,
            beside,
            features,
            extras: self.extras.into_iter().map(|(name, mean)| (name, mean.get())).collect(),
            launches: self.tallies.iter().map(|tally| tally.launches).sum(),
            prevalence: 1.0,
            costs: self.tallies.iter().map(cost).collect(),
        }
    }
}

fn entry<T>(items: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: T) -> &mut T {
    let index = items.iter().position(is_it).unwrap_or_else(|| {
        // There may be a million of these lists, most with one or two items.
        items.reserve_exact(1);
        items.push(new);
        items.len() - 1
    });
    &mut items[index]
}
