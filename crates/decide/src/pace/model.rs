//! Which paces are worth considering for a loop, and roughly what each costs. Trials correct it.

use trimtab_space::model::{Feature, Features, Setting};
use trimtab_space::{Config, Context, Grain, Space};

use crate::guide::Guide;

/// No second thread pays for less work than this.
pub const TINY_NS: f64 = 600.0;
/// Handing half of the work to a thread that is awake, and hearing back.
const HAND_OVER_NS: f64 = 600.0;
/// The same for one that sleeps.
const WAKE_NS: f64 = 25_000.0;
/// With this much work, threads pay whatever the state of the pool and the caches, so no trial is needed.
const SURE_NS: f64 = 80_000.0;
/// Launches closer than this keep helpers awake.
pub const BURST_NS: f64 = 150_000.0;
/// A loop that has run this long is likely to go on until it has repaid the start of helpers.
const PROVEN_NS: f64 = 200_000.0;
/// What a launch loses, on average, to a helper that is set aside for another program and has to be fetched.
const TURN_NS: f64 = 1_500.0;
/// A look for idle threads, and the start and end of a chunk.
const CHUNK_COST_NS: f64 = 20.0;
/// A thread's share must be this long before evening out the shares is likely to pay.
const BALANCED_FROM_NS: f64 = 10_000.0;

/// The most neighbours that a pace has.
pub const NEIGHBOURS: usize = 9;

/// Which compiled copy of a loop runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The one inside its caller, which is as good as a plain loop. It can only run whole, and serially.
    InPlace,
    /// The one that any thread can call, which may use wider vectors.
    Apart,
}

/// The choices that a loop's code offers, besides threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variants {
    /// In how many ways it can be tiled. At most two.
    pub tiles: u8,
    /// Whether it has a [`Form::InPlace`].
    pub in_place: bool,
}

impl Variants {
    /// The form to run serially in until another is measured.
    pub fn first_form(self) -> Form {
        if self.in_place { Form::InPlace } else { Form::Apart }
    }
}

/// One way to run a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// How many threads share it.
    pub threads: u32,
    /// How they do.
    pub grain: Grain,
    /// Which of the loop's tilings is used, counting from one, or zero for none.
    pub tile: u8,
    /// Which copy runs.
    pub form: Form,
}

impl Pace {
    /// On one thread, with no tiles.
    pub const fn serial(form: Form) -> Pace {
        Pace { threads: 1, grain: Grain::Whole, tile: 0, form }
    }

    /// As a recording has it.
    pub fn setting(self) -> Setting {
        Setting::new(Config { threads: self.threads, ..Config::ALONE }, self.grain, true)
    }
}

/// A pace in numbers of items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    /// How many threads share the loop.
    pub threads: u32,
    /// How many items a thread runs between looks for idle threads.
    pub chunk: usize,
    /// The fewest items that are worth handing on.
    pub least: usize,
    /// How many items a thread can run while it hands over, and so should keep.
    pub lead: usize,
    /// As in [`Pace`].
    pub tile: u8,
    /// As in [`Pace`].
    pub form: Form,
}

impl Plan {
    /// On one thread, with no tiles.
    pub const fn serial(form: Form) -> Plan {
        Plan { form, ..Plan::shared(1, usize::MAX) }
    }

    /// With no tiles, and handing on no less than a chunk.
    pub const fn shared(threads: u32, chunk: usize) -> Plan {
        Plan { threads, chunk, least: chunk, lead: 0, tile: 0, form: Form::Apart }
    }

    /// Its form, if it needs nothing of the pool.
    pub fn plain_form(&self) -> Option<Form> {
        (self.threads == 1 && self.tile == 0).then_some(self.form)
    }
}

pub struct Model {
    pub context: Context,
    pub is_warm: bool,
    /// The time from the end of one launch to the start of the next.
    pub period_ns: f64,
    pub len: f64,
    /// The time that one thread needs for an item.
    item_ns: f64,
    variants: Variants,
    /// The one to run serially in.
    pub form: Form,
    pub guide: Option<Box<Guide>>,
    /// The time of the launches so far.
    pub spent_ns: f64,
}

impl Model {
    pub fn new(len: usize, work_ns: f64, variants: Variants) -> Model {
        let (context, len) = (Context { cores: 1, free: 1, contended: false, starved: false }, len.max(1) as f64);
        Model {
            context,
            is_warm: false,
            period_ns: 0.0,
            len,
            item_ns: work_ns.max(1.0) / len,
            variants,
            form: variants.first_form(),
            guide: None,
            spent_ns: 0.0,
        }
    }

    pub fn work_ns(&self) -> f64 {
        self.item_ns * self.len
    }

    /// Whether `pace` takes turns with other programs.
    pub fn shares(&self, pace: Pace) -> bool {
        pace.threads > self.context.free
    }

    fn is_in_burst(&self) -> bool {
        self.period_ns < BURST_NS + self.work_ns()
    }

    fn hand_over_ns(&self) -> f64 {
        if self.is_warm || self.is_in_burst() { HAND_OVER_NS } else { WAKE_NS }
    }

    fn speed_up(&self, threads: u32) -> f64 {
        let own = threads.min(self.context.free);
        f64::from(own) + f64::from(threads - own) / 2.0
    }

    fn overhead(&self, threads: u32) -> f64 {
        let levels = f64::from(threads.next_power_of_two().ilog2());
        levels * self.hand_over_ns() + if threads > self.context.free { levels * TURN_NS } else { 0.0 }
    }

    pub fn cost(&self, pace: Pace) -> f64 {
        self.work_ns() / self.speed_up(pace.threads) + self.overhead(pace.threads)
    }

    /// Takes in that an item cost `cost` at `pace`. Waiting may have cost more than is modelled, and taking that for
    /// work would call for yet more threads, so the estimate is raised no further than it must be.
    pub fn learn(&mut self, pace: Pace, cost: f64) {
        let (overhead, speed_up) = (self.overhead(pace.threads) / self.len, self.speed_up(pace.threads));
        let (least, most) = (cost - 4.0 * overhead, (cost - overhead).max(cost / 8.0));
        self.item_ns = self.item_ns.max(least * speed_up).min(most * speed_up);
    }

    fn on(&self, threads: u32, tile: u8) -> Pace {
        let is_short = self.work_ns() / f64::from(threads) < BALANCED_FROM_NS;
        let grain = if threads == 1 || is_short { Grain::Whole } else { Grain::Coarse };
        Pace { threads, grain, tile, form: if threads == 1 && tile == 0 { self.form } else { Form::Apart } }
    }

    fn most_threads(&self) -> u32 {
        self.context.cores.min(self.len as u32).max(1)
    }

    fn best(&self, tile: u8) -> Pace {
        let (most, free) = (self.most_threads(), self.context.free);
        let counts = (0..=most.ilog2()).map(|doublings| 1 << doublings).chain([most, free.clamp(1, most)]);
        let paces = counts.map(|threads| self.on(threads, tile));
        paces.min_by(|a, b| self.cost(*a).total_cmp(&self.cost(*b))).unwrap_or(self.on(1, tile))
    }

    pub fn pace_of(&self, setting: Setting, tile: u8) -> Pace {
        match setting.config.threads.min(self.most_threads()) {
            1 => self.on(1, tile),
            threads => Pace { grain: setting.grain, ..self.on(threads, tile) },
        }
    }

    /// The guide, told of the launch, and the team that it is to assume.
    fn briefed(&mut self) -> Option<(&Guide, Space)> {
        let is_warm = self.is_warm || self.is_in_burst() && self.spent_ns >= PROVEN_NS;
        let space = Space { members: self.most_threads(), carriable: true, fixed_wait: None };
        let guide = self.guide.as_deref_mut()?;
        (guide.features[Feature::Iterations], guide.features[Feature::Warm]) = (self.len as f32, is_warm.into());
        Some((guide, space))
    }

    pub fn features(&mut self) -> Option<Features> {
        let context = self.context;
        self.briefed().map(|(guide, space)| guide.describe(space, context, f64::NAN))
    }

    /// What a learned model advises.
    pub fn advice(&mut self, tile: u8) -> Option<Pace> {
        let (context, work_ns) = (self.context, self.work_ns());
        let (guide, space) = self.briefed().filter(|(_, space)| space.members > 1 && work_ns >= TINY_NS)?;
        let setting = guide.advise(space, context, work_ns)?.setting;
        Some(setting.map_or_else(|| self.best(tile), |setting| self.pace_of(setting, tile)))
    }

    /// The pace to take without a trial.
    pub fn surest(&mut self, tile: u8) -> Pace {
        self.advice(tile).unwrap_or_else(|| if self.work_ns() < SURE_NS { self.on(1, tile) } else { self.best(tile) })
    }

    /// What is to follow `pace` when the context has changed. Threads that have paid are likely to go on paying.
    pub fn refitted(&mut self, pace: Pace) -> Pace {
        match self.best(pace.tile) {
            _ if pace.threads == 1 => self.surest(pace.tile),
            best if best.threads == pace.threads => pace,
            best => best,
        }
    }

    /// The paces that are worth a trial against `pace`, the likeliest first.
    pub fn neighbours(&self, pace: Pace) -> [Option<Pace>; NEIGHBOURS] {
        let Pace { threads, grain, tile, form } = pace;
        let is_plausible = |other: &Pace| self.work_ns() >= TINY_NS && self.cost(*other) < 1.5 * self.cost(pace);
        let best = Some(self.best(tile)).filter(|best| best.threads > threads);
        let doubled = self.on((2 * threads).min(self.most_threads()), tile);
        let more = Some(doubled).filter(|more| more.threads > threads && Some(*more) != best).filter(is_plausible);
        // Uneven items can hide the gain of threads until their shares are evened out.
        let is_long = self.work_ns() > 2.5 * HAND_OVER_NS;
        let balanced = best.or(more).filter(|other| other.grain == Grain::Whole && is_long);
        let balanced = balanced.map(|other| Pace { grain: Grain::Coarse, ..other });
        let with_grain = |grain| Some(Pace { grain, ..pace }).filter(|_| threads > 1 && is_long);
        let (coarser, finer) = match grain {
            Grain::Whole => (None, with_grain(Grain::Coarse)),
            Grain::Coarse => (with_grain(Grain::Whole).filter(|_| self.work_ns() < 1e6), with_grain(Grain::Fine)),
            Grain::Fine => (with_grain(Grain::Coarse), None),
        };
        // Work that waits for memory takes as long on fewer threads, which the model cannot know.
        let fewer =
            (threads > 1).then(|| self.on(if self.shares(pace) { self.context.free } else { threads / 2 }, tile));
        // Where waiting outweighs the work, one step changes too little to be seen.
        let far_fewer = (threads > 3).then(|| self.on(threads.isqrt().min(threads / 4), tile));
        let tiles = self.variants.tiles;
        let tiled = |tile| if threads == 1 { self.on(1, tile) } else { Pace { tile, ..pace } };
        // The same trial is always for the same tiling, so that a round of trials meets each.
        let other_tile = |other: u8| (other <= tiles).then(|| tiled(if other == tile { 0 } else { other }));
        let other_form = Pace::serial(if form == Form::Apart { Form::InPlace } else { Form::Apart });
        let other_form = (self.variants.in_place && pace == Pace::serial(form)).then_some(other_form);
        // Threads run the form apart, so for short work they could take the credit for its wider vectors.
        let (first, second) = if self.work_ns() < BALANCED_FROM_NS { (other_form, best) } else { (best, other_form) };
        [first, second, more, other_tile(1), other_tile(2), balanced.or(finer), fewer, far_fewer, coarser]
    }

    pub fn plan(&self, pace: Pace) -> Plan {
        let Pace { threads, grain, tile, form } = pace;
        let (share_ns, items) = (self.work_ns() / f64::from(threads), |ns: f64| (ns / self.item_ns) as usize);
        // Looks cost in proportion to their number, and the last chunk leaves others idle for half its length.
        let chunk_ns = (2.0 * CHUNK_COST_NS * share_ns).sqrt();
        let least_ns = (2.0 * HAND_OVER_NS).min(share_ns / 4.0);
        let (chunk, least) = match grain {
            Grain::Whole => (usize::MAX, usize::MAX),
            Grain::Coarse => (items(2.0 * chunk_ns), items(least_ns)),
            Grain::Fine => (items(chunk_ns / 2.0), items(least_ns / 4.0)),
        };
        // Round numbers keep pieces aligned, and where they were in the last launch.
        let round = |items: usize| items.checked_ilog2().map_or(0, |bits| 1 << bits);
        let lead = round(items(HAND_OVER_NS * 0.75));
        Plan { threads, chunk: round(chunk).max(1), least: least.max(1), lead, tile, form }
    }
}
