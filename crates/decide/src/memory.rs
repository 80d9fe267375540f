//! What a site had settled on under loads that have gone, and may come back.

use trimtab_space::{Config, Why};

use crate::model::Model;

#[derive(Clone, Copy)]
pub struct Settled {
    pub model: Model,
    pub config: Config,
    pub why: Why,
    pub work_ns: f64,
    pub beaten_ns: f64,
    pub rest_ns: u64,
}

/// The latest first.
#[derive(Default)]
pub struct Memory([Option<Settled>; 8]);

impl Memory {
    pub fn keep(&mut self, settled: Settled) {
        let same = self.0.iter().position(|old| old.is_some_and(|old| old.model == settled.model));
        let last = same.unwrap_or(self.0.len() - 1);
        self.0[..=last].rotate_right(1);
        self.0[0] = Some(settled);
    }

    pub fn recall(&self, model: Model) -> Option<Settled> {
        self.0.iter().flatten().find(|settled| settled.model == model).copied()
    }
}
