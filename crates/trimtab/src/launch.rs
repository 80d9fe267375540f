//! The way from a pattern to the engine. Only the test for a serial launch is inlined into users' code.

use std::panic::Location;

use trimtab_engine::loops::{self as engine, Body, Form, Loop, Plan, Variants};

use crate::Policy;
use crate::scope::{self, Scope};
use crate::source::{Shape, Source};
use crate::tiles::Tiling;

/// One call of a pattern.
#[derive(Clone, Copy)]
pub struct Call {
    /// Its code and place, without the scope's features.
    site: u64,
    place: &'static Location<'static>,
    pub len: usize,
}

impl Call {
    #[inline]
    #[track_caller]
    pub fn new(code: usize, len: usize) -> Call {
        let place = Location::caller();
        Call { site: (code as u64).rotate_left(32) ^ std::ptr::from_ref(place).addr() as u64, place, len }
    }

    /// The form to run in, if it is simply to be a serial loop.
    #[inline(always)]
    fn plain_form(self, source: &impl Source) -> Option<Form> {
        source.policy().is_none().then(|| engine::plain_form(self.site ^ scope::salt(), self.len))?
    }

    /// Whether it is simply to be a serial loop, for a pattern that has one form.
    #[inline(always)]
    pub fn is_serial(self, source: &impl Source) -> bool {
        self.plain_form(source).is_some()
    }

    /// For a pattern that has one form and no tiles. `policy` is the source's own.
    pub fn launch(self, policy: Option<Policy>) -> Launch {
        self.plan(policy, false, None)
    }

    /// For a pattern that also has a form in place. Says whether the caller is to run the whole loop in that form, and
    /// fills `launch` unless it is simply to be a serial loop. `shape` allows tiles.
    #[inline(always)]
    pub fn begin(self, source: &impl Source, shape: Option<Shape>, launch: &mut Option<Launch>) -> bool {
        let form = self.plain_form(source).unwrap_or_else(|| {
            launch.insert(self.plan(source.policy(), true, shape.map(|shape| shape.folded()))).engine.plan().form
        });
        form == Form::InPlace
    }

    fn plan(self, policy: Option<Policy>, in_place: bool, extents: Option<[usize; 3]>) -> Launch {
        let (scope, tilings) = (Scope::current(), extents.map(Tiling::candidates).unwrap_or_default());
        let variants = Variants { tiles: tilings.iter().flatten().count() as u8, in_place };
        let salt = scope::salt() & !1;
        let of = Loop { site: self.site ^ salt, scope: salt, place: self.place, len: self.len, variants };
        let policy = policy.unwrap_or(scope.policy);
        if !policy.is_tuned() || self.len < 2 {
            let plan = if self.len < 2 { Plan::serial(Form::Apart) } else { policy.plan(self.len) };
            let tiling = extents.zip(policy.tile).map(|(extents, tile)| Tiling::new(extents, tile));
            return Launch { engine: engine::Launch::pinned(of, plan), scope, tiling };
        }
        let engine = engine::Launch::tuned(of);
        let tiling = engine.plan().tile.checked_sub(1).and_then(|at| tilings.into_iter().flatten().nth(at.into()));
        Launch { engine, scope, tiling }
    }
}

/// A call that is timed, tiled or parallel.
pub struct Launch {
    engine: engine::Launch,
    scope: Scope,
    pub tiling: Option<Tiling>,
}

impl Launch {
    /// How many threads it has. One that is still finding out counts as having two.
    pub fn threads(&self) -> usize {
        if self.engine.is_probing() { 2 } else { self.engine.plan().threads as usize }
    }

    /// Calls `body` once for each of some disjoint ranges that cover `0..units`. Once it returns `false`, later ranges
    /// may be left out. A unit is `weight` items.
    pub fn run(&mut self, units: usize, weight: usize, body: &Body<'_>) {
        let scope = self.scope;
        // Every thread that can help is in the outermost scope already, unless rayon has sent it from other work.
        if scope.is_outermost() && !cfg!(feature = "rayon") {
            self.engine.run(units, weight, body);
        } else {
            self.engine.run(units, weight, &move |range| scope.enter(|| body(range)));
        }
    }

    /// The loop is over.
    pub fn end(&mut self) {
        self.engine.end();
    }
}
