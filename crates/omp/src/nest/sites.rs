//! The regions that one member has opened, by the address of their bodies.

use std::ptr;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use trimtab_pool::{go_home, undisturbed};

use super::preview::Preview;
use super::sizes::Tuners;
use crate::proof::{self, Code};

const RECENT: usize = 64;

pub struct Site {
    pub code: Arc<Code>,
    pub tuners: Tuners,
    pub uses: u64,
    pub preview: Preview,
}

pub struct Sites {
    /// A direct-mapped cache of `all`.
    recent: [(usize, *mut Site); RECENT],
    all: FxHashMap<usize, Box<Site>>,
}

impl Default for Sites {
    fn default() -> Sites {
        Sites { recent: [(0, ptr::null_mut()); RECENT], all: FxHashMap::default() }
    }
}

impl Sites {
    /// The site stays where it is until [`Sites::drop_stale`].
    #[inline]
    pub fn at(&mut self, body: usize) -> *mut Site {
        // Functions start at multiples of 16.
        let slot = body / 16 % RECENT;
        if self.recent[slot].0 != body {
            self.recent[slot] = (body, self.find(body));
        }
        self.recent[slot].1
    }

    #[inline(never)]
    fn find(&mut self, body: usize) -> *mut Site {
        let site = self.all.entry(body).or_insert_with(|| {
            go_home();
            undisturbed(|| {
                Box::new(Site {
                    code: proof::code_at(body),
                    tuners: Tuners::default(),
                    uses: 0,
                    preview: Preview::default(),
                })
            })
        });
        &raw mut **site
    }

    pub fn drop_stale(&mut self) {
        self.recent = Sites::default().recent;
        self.all.retain(|_, site| proof::still_holds(&site.code));
    }
}
