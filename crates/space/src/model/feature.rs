//! What a model may ask about a launch.

use std::ops::{Index, IndexMut};

use super::Stage;
use crate::{Context, one_line};

/// How many application features and counters one model may use.
pub const MOST_EXTRAS: usize = 8;

words! {
    /// A built-in feature. One that is true or false is 1 or 0.
    pub enum Feature {
        /// the nanoseconds that one thread needs from one barrier to the next
        WorkNs = "work_ns",
        /// the nanoseconds that one thread needs for an iteration
        ItemNs = "item_ns",
        /// the stretches between barriers in a launch
        Phases = "phases",
        /// the loop's iterations
        Iterations = "iterations",
        /// the iterations times the instructions of the code
        Operations = "operations",
        /// whether the schedule and chunk are trimtab's to choose
        OpenSchedule = "open_schedule",
        /// whether launches follow each other closely enough to keep threads awake
        Warm = "warm",
        /// the team's size
        Members = "members",
        /// whether fewer threads than members may run the team
        Carriable = "carriable",
        /// the members for each free core
        Crowding = "crowding",
        /// the instructions of the code and its callees
        Instructions = "instructions",
        /// the share of instructions that are floating-point operations
        Float = "float",
        /// the share of instructions that work on several lanes
        Vector = "vector",
        /// the share of instructions that read memory
        Loads = "loads",
        /// the share of instructions that write memory
        Stores = "stores",
        /// the share of instructions that are conditional branches
        Branches = "branches",
        /// the share of instructions that are calls
        Calls = "calls",
        /// the share of instructions that are atomic
        Atomics = "atomics",
        /// the backward branches in the code
        Loops = "loops",
        /// the cores that the process may use
        Cores = "cores",
        /// the cores that it can have to itself, and at least one
        Free = "free",
        /// whether other work or a quota takes some of the cores
        Contended = "contended",
        /// whether not even one core is free
        Starved = "starved",
        /// the runnable threads of other programs
        Runnable = "runnable",
        /// the load average over a minute
        Load1 = "load_1",
        /// the load average over five minutes
        Load5 = "load_5",
    }
}

impl Feature {
    /// Whether it is known only at [`Stage::Timed`].
    pub fn is_measured(self) -> bool {
        matches!(self, Feature::WorkNs | Feature::ItemNs | Feature::Phases)
    }
}

/// An application feature that is a number, as a model's extra.
pub fn app_number(name: &str, value: f64) -> (String, f32) {
    (format!("app:{}", one_line(name)), value as f32)
}

/// One that is text. Each value is a feature of its own, which is 1 or unknown.
pub fn app_text(name: &str, value: &str) -> (String, f32) {
    (format!("app:{}={}", one_line(name), one_line(value)), 1.0)
}

/// Reads application features such as `deck=sod, cells=1000`.
pub fn parse_features(text: &str) -> Result<Vec<(String, f32)>, String> {
    let parse = |pair: &str| {
        let (name, value) = pair.split_once('=').filter(|(name, _)| !name.trim().is_empty())?;
        let number = value.trim().parse().ok().filter(|&number: &f64| (number as f32).is_finite());
        Some(number.map_or_else(|| app_text(name, value), |number| app_number(name, number)))
    };
    let pairs = text.split(',').filter(|pair| !pair.trim().is_empty());
    pairs.map(|pair| parse(pair).ok_or_else(|| format!("expected NAME=VALUE, not {pair:?}"))).collect()
}

/// The built-in features of one launch, and then one model's extras. An unknown value is NaN.
#[derive(Clone, Copy, Debug)]
pub struct Features(pub [f32; Features::SLOTS]);

impl Default for Features {
    fn default() -> Features {
        Features([f32::NAN; Features::SLOTS])
    }
}

impl Features {
    /// How many values there are.
    pub const SLOTS: usize = Feature::ALL.len() + MOST_EXTRAS;

    /// The value in `slot`.
    #[inline]
    pub fn at(&self, slot: u8) -> f32 {
        self.0.get(usize::from(slot)).copied().unwrap_or(f32::NAN)
    }

    /// The slots after the built-in ones.
    pub fn extras_mut(&mut self) -> &mut [f32] {
        &mut self.0[Feature::ALL.len()..]
    }

    /// Whether the work is known.
    #[inline]
    pub fn stage(&self) -> Stage {
        if self[Feature::WorkNs].is_nan() { Stage::First } else { Stage::Timed }
    }

    /// Sets the team and the cores, and what follows from them.
    #[inline]
    pub fn set_situation(&mut self, members: u32, carriable: bool, context: Context) {
        self[Feature::Members] = members as f32;
        self[Feature::Carriable] = carriable.into();
        self[Feature::Crowding] = members as f32 / context.free as f32;
        self[Feature::Cores] = context.cores as f32;
        self[Feature::Free] = context.free as f32;
        self[Feature::Contended] = context.contended.into();
        self[Feature::Starved] = context.starved.into();
    }

    /// The context that was set.
    #[inline]
    pub fn context(&self) -> Context {
        let cores = (self[Feature::Cores] as u32).max(1);
        let free = (self[Feature::Free] as u32).clamp(1, cores);
        Context { cores, free, contended: self[Feature::Contended] > 0.0, starved: self[Feature::Starved] > 0.0 }
    }

    /// Sets the iterations and the work, either of which may be unknown, and what follows from them and the code.
    #[inline]
    pub fn set_size(&mut self, iterations: f32, work_ns: f32) {
        self[Feature::Iterations] = iterations;
        self[Feature::Operations] = iterations * self[Feature::Instructions];
        self[Feature::WorkNs] = work_ns;
        self[Feature::ItemNs] = if iterations > 0.0 { work_ns / iterations } else { f32::NAN };
    }
}

impl Index<Feature> for Features {
    type Output = f32;

    #[inline]
    fn index(&self, feature: Feature) -> &f32 {
        &self.0[feature as usize]
    }
}

impl IndexMut<Feature> for Features {
    #[inline]
    fn index_mut(&mut self, feature: Feature) -> &mut f32 {
        &mut self.0[feature as usize]
    }
}
