//! Every config in order, made only when it is asked for.

use trimtab_space::params::{Order, Space, Step, Walk};

use crate::Ask;
use crate::ledger::{Ledger, Strategy};
use crate::sampler::next_unseen;

/// How many values stand for a range of reals: the first of these that the constraints leave anything of.
const GRIDS: [u32; 3] = [11, 101, 1001];

pub(crate) struct Exhaustive {
    walk: Option<Walk>,
}

impl Exhaustive {
    pub fn new(space: &Space) -> Exhaustive {
        let mut walks = GRIDS.into_iter().map(|reals| space.walk(Order::Rising { reals }));
        Exhaustive { walk: walks.find(|walk| matches!(walk.clone().advance(&mut { Walk::PATIENCE }), Step::Found(_))) }
    }
}

impl Strategy for Exhaustive {
    fn propose(&mut self, ledger: &mut Ledger) -> Ask {
        if let Some(config) = self.walk.as_mut().and_then(|walk| next_unseen(walk, |config| ledger.is_seen(config))) {
            return Ask::Try(config);
        }
        self.walk = None;
        // The walk may have given up in a stretch where nothing is allowed, with more beyond it.
        let is_finite = ledger.space.combinations().is_some();
        is_finite.then(|| ledger.any_unseen()).flatten().map_or(Ask::Done, Ask::Try)
    }
}
