//! Every config in order, made only when it is asked for.

use trimtab_space::params::{Order, Space, Step, Walk};

use crate::Ask;
use crate::ledger::{Ledger, Strategy};
use crate::sampler::next_unseen;

/// How many values stand for a range of reals: the first of these that the constraints leave anything of.
const GRIDS: [u32; 3] = [11, 101, 1001];

pub(crate) struct Exhaustive {
    /// `None` if no grid has an allowed config, or once the walk has given up in a long stretch without one. What is
    /// allowed then lies elsewhere, and is drawn at random.
    walk: Option<Walk>,
}

impl Exhaustive {
    pub fn new(space: &Space) -> Exhaustive {
        for walk in GRIDS.map(|reals| space.walk(Order::Rising { reals })) {
            match walk.clone().advance(&mut { Walk::PATIENCE }) {
                Step::Found(_) => return Exhaustive { walk: Some(walk) },
                Step::Paused => break,
                Step::Finished => {}
            }
        }
        Exhaustive { walk: None }
    }
}

impl Strategy for Exhaustive {
    fn propose(&mut self, ledger: &mut Ledger) -> Ask {
        match self.walk.as_mut().map(|walk| next_unseen(walk, |config| ledger.is_seen(config))) {
            Some(Step::Found(config)) => Ask::Try(config),
            Some(Step::Finished) => Ask::Done,
            Some(Step::Paused) | None => {
                self.walk = None;
                ledger.any_unseen().map_or(Ask::Done, Ask::Try)
            }
        }
    }
}
