//! Drives one site's launches. Most take the last plan as it stands; a few are observed, and lead to a review.

mod learning;

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use trimtab_decide::{Choice, Chooser};
use trimtab_pool::{Crew, Incidents, Launch, Patience, Work, now_ns, undisturbed};
use trimtab_space::{Config, Context, Grain, Observation, Placement, Space, Wait, Why};

use super::counting::Counter;
use super::stats::{Stats, Timed};
use super::study;
use super::suspension::Suspension;
use super::{Dealt, IN_BLOCKS, Opener, SiteInfo, Size};
use crate::conditions::Reading;
use crate::learning::Tape;

/// Long enough to outlast most serial stretches, and so that a wake after it costs a few percent at most.
const AWAKE_NS: u64 = 3_000_000;
/// On contended cores, waiting awake is paid for.
const BRIEFLY_AWAKE_NS: u64 = 100_000;
/// A long region is reviewed after this many barriers.
const BARRIERS_PER_REVIEW: u32 = 32;
/// Members are timed in one observed launch of this many.
const TIMED_EVERY: u32 = 16;
/// The time that one chunk should take where the chunk size is ours.
const CHUNK_NS: f64 = 1_000.0;

/// See the module's summary.
pub struct Tuner {
    launch: Launch,
    patience: Patience,
    placement: Option<Placement>,
    /// What the plan was made for.
    reading: Reading,
    crowdings: u32,
    /// Launches to go before one is observed.
    countdown: u32,
    /// When the observed stretch began and in which phase; zero outside one.
    began: (u64, u64),
    barriers: u32,
    grain: u64,
    expected_ns: u64,
    dealt: Dealt,
    size_class: u8,
    /// That of the latest launch whose size was read.
    size: Size,
    /// The picoseconds that one thread needs for an iteration, or zero. Outside `undisturbed` no float may be used.
    item_ps: u64,
    stats: Arc<Stats>,
    cold: Box<Cold>,
}

struct Cold {
    chooser: Chooser,
    choice: Option<(Config, Why)>,
    suspension: Suspension,
    observations: u32,
    /// The number of launches, and the time, at the end of the last observation.
    accounted: (u64, u64),
    /// The iterations that take `CHUNK_NS`, or zero.
    coarse_grain: u64,
    /// What the stats have yet to be told.
    timed: Timed,
    /// The open launch has been observed in stretches, and what is left of it is no launch's worth.
    is_cut: bool,
    tape: Option<Box<Tape>>,
    counter: Option<Counter>,
}

impl Tuner {
    pub(crate) fn new(
        opener: &Opener,
        info: &Arc<SiteInfo>,
        members: u32,
        size: Size,
        foreseen_ns: Option<u64>,
    ) -> Tuner {
        let (stats, prior) = opener.engine.journal().enrol(info, members, size.class());
        let context = opener.engine.conditions.read().context();
        let (guide, foreseen_ns) = (study::guide(info, size), foreseen_ns.map(|ns| ns as f64));
        let counter = Counter::new(study::learning(), guide.is_known()).filter(|_| members > 1);
        let chooser = Chooser::guided(space(opener, &stats, context, false), context, prior, Some(guide), foreseen_ns);
        let accounted = (stats.launches.get(), now_ns());
        Tuner {
            launch: Launch { members, idle: 0, threads: members, movable: false, x87: info.x87, timed: false },
            patience: Patience::default(),
            placement: None,
            reading: Reading::NEVER,
            crowdings: 0,
            countdown: 0,
            began: (0, 0),
            barriers: 0,
            grain: 0,
            expected_ns: 0,
            dealt: Dealt::default(),
            size_class: size.class(),
            size,
            item_ps: 0,
            stats,
            cold: Box::new(Cold {
                chooser,
                choice: None,
                suspension: Suspension::default(),
                observations: 0,
                accounted,
                timed: Timed::none(Config::ALONE),
                coarse_grain: 0,
                is_cut: false,
                tape: (members > 1).then(|| study::tape(info)).flatten(),
                counter,
            }),
        }
    }

    /// The team size that this tuner is for.
    #[inline]
    pub fn members(&self) -> u32 {
        self.launch.members
    }

    /// The size class that it is for.
    #[inline]
    pub fn size_class(&self) -> u8 {
        self.size_class
    }

    /// The size of the latest launch that had its size read.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// The coming launch has this size.
    #[inline]
    pub fn resize(&mut self, size: Size) {
        self.size = size;
    }

    /// The nanoseconds that one thread is expected to need for a phase at `size`.
    #[inline]
    pub fn work_at(&self, size: Size) -> Option<u64> {
        size.0.filter(|_| self.item_ps > 0).map(|iterations| iterations.max(1).saturating_mul(self.item_ps) / 1000)
    }

    /// Whether the coming launch is to be timed.
    #[inline]
    pub fn will_observe(&self) -> bool {
        self.countdown == 0
    }

    /// Whether a recording takes its launches down.
    pub fn is_recorded(&self) -> bool {
        self.cold.tape.is_some()
    }

    /// How many iterations make a chunk where the schedule is ours, zero if that is not yet known, or [`IN_BLOCKS`].
    #[inline]
    pub fn grain(&self) -> u64 {
        self.grain
    }

    /// Whether the launch that has just begun would gain by learning which members have nothing to do.
    #[inline]
    pub fn wants_idle_members(&self) -> bool {
        // Spinning threads answer for themselves, all at once, sooner than the opener can go through many of them.
        const FEW: u32 = 8;
        let spins = self.patience.awake_ns > 0 && !self.patience.yields;
        !self.launch.movable && self.launch.members > 1 && (!spins || self.launch.members <= FEW)
    }

    /// The orders for a launch that is about to open.
    #[inline(always)]
    pub fn begin<W: Work>(&mut self, opener: &mut Opener, crew: &Crew<W>) -> Launch {
        // A recording's choice depends on the moment.
        if self.is_stale(opener) || self.countdown == 0 && self.is_recorded() {
            undisturbed(|| self.plan(opener, now_ns()));
        }
        self.stats.launches.add(1);
        opener.post.open.store(Arc::as_ptr(&self.stats).cast_mut(), Relaxed);
        self.barriers = 0;
        self.instruct(opener, crew);
        if self.countdown > 0 {
            self.countdown -= 1;
            return self.launch;
        }
        Launch { timed: self.begin_observing(opener, crew.phase()), ..self.launch }
    }

    /// Says whether the members are to be timed too.
    #[inline(never)]
    fn begin_observing(&mut self, opener: &Opener, phase: u64) -> bool {
        self.cold.observations = self.cold.observations.wrapping_add(1);
        let timed = self.cold.observations % TIMED_EVERY == 1 && self.launch.members > 1;
        if !opener.engine.sentinel.is_running() {
            undisturbed(|| opener.engine.save_if_due(now_ns()));
        }
        if let Cold { counter: Some(counter), observations, .. } = &mut *self.cold {
            undisturbed(|| counter.start(*observations));
        }
        self.cold.is_cut = false;
        self.began = (now_ns(), phase);
        timed
    }

    /// The orders for a launch whose members have no threads.
    pub fn begin_without_threads<W: Work>(&mut self, crew: &Crew<W>) -> Launch {
        self.set_choice(Config { threads: 1, wait: Wait::Sleep, placement: Placement::Gathered }, Why::NoThreads);
        self.stats.launches.add(1);
        self.began = (now_ns(), crew.phase());
        Launch { threads: 1, movable: true, x87: true, timed: false, ..self.launch }
    }

    #[inline]
    fn is_stale(&self, opener: &Opener) -> bool {
        opener.engine.conditions.read() != self.reading || opener.crowdings != self.crowdings
    }

    #[inline]
    fn instruct<W: Work>(&self, opener: &Opener, crew: &Crew<W>) {
        if self.launch.members > 1 {
            opener.post.expected_ns.store(self.expected_ns, Relaxed);
            crew.set_patience(self.patience);
            if self.launch.threads > 1 {
                crew.set_placement(self.placement);
            }
        }
    }

    /// The launch has closed.
    #[inline(always)]
    pub fn end<W: Work>(&mut self, opener: &mut Opener, crew: &Crew<W>, dealt: Dealt) {
        opener.post.open.store(ptr::null_mut(), Relaxed);
        let incidents = crew.take_incidents();
        if self.began.0 != 0 || incidents.is_some() {
            let now = now_ns();
            undisturbed(|| {
                self.note_launch(opener, crew, dealt);
                if incidents.is_none() && !self.cold.is_cut {
                    self.note_cost(crew.phase(), now);
                }
                self.review(opener, crew.phase(), now, incidents);
            });
        }
    }

    /// Member 0 is about to arrive at a barrier. A long region's stretches are treated like launches.
    #[inline]
    pub fn at_barrier<W: Work>(&mut self, opener: &mut Opener, crew: &Crew<W>) {
        self.barriers += 1;
        if self.barriers >= BARRIERS_PER_REVIEW || self.is_stale(opener) {
            self.review_within(opener, crew);
        }
    }

    #[inline(never)]
    fn review_within<W: Work>(&mut self, opener: &mut Opener, crew: &Crew<W>) {
        let is_whole_stretch = std::mem::take(&mut self.barriers) >= BARRIERS_PER_REVIEW;
        if self.launch.members > crew.staffed() {
            return;
        }
        if self.began.0 != 0 || self.is_stale(opener) {
            let (now, incidents) = (now_ns(), crew.take_incidents());
            undisturbed(|| {
                if incidents.is_none() && is_whole_stretch {
                    self.note_cost(crew.phase(), now);
                }
                self.review(opener, crew.phase(), now, incidents);
            });
            // A team that was opened on its own threads stays there, and must wait accordingly.
            if !crew.set_threads(self.launch.threads) && self.launch.threads < self.launch.members {
                self.cold.suspension.until = now + AWAKE_NS;
                undisturbed(|| self.plan(opener, now));
            }
            self.instruct(opener, crew);
        }
        // Time in unobserved stretches is not accounted for by counting launches, so each long region is observed.
        (self.began, self.cold.is_cut) = ((now_ns(), crew.phase()), true);
    }

    fn note_launch<W: Work>(&mut self, opener: &Opener, crew: &Crew<W>, dealt: Dealt) {
        if let Some(prior) = self.cold.chooser.learned().filter(|_| dealt.open_iterations > 0) {
            self.cold.coarse_grain = ((CHUNK_NS * dealt.open_iterations as f64 / prior.work_ns) as u64).max(1);
        }
        let busy = crew.busy_times().map(|times| times.fold((0, 0), |(sum, most), ns| (sum + ns, ns.max(most))));
        if busy.is_none() && dealt == self.dealt {
            return;
        }
        if dealt.by_user && !self.dealt.by_user {
            opener.engine.journal().limit("OMP_SCHEDULE or omp_set_schedule fixes schedule(runtime) loops.".into());
        }
        self.dealt = dealt;
        self.stats.details.with(|details| {
            let (sum, longest) = busy.unwrap_or_default();
            details.busy_ns = (details.busy_ns.0 + sum / u64::from(self.launch.members), details.busy_ns.1 + longest);
            details.dealt.stolen |= dealt.stolen;
            details.dealt.open_iterations |= dealt.open_iterations;
            details.grain = self.grain;
        });
    }

    fn review(&mut self, opener: &mut Opener, phase: u64, now: u64, incidents: Option<Incidents>) {
        let (began, first_phase) = std::mem::take(&mut self.began);
        if began != 0 {
            let (launches, (launches_before, since)) = (self.stats.launches.get(), self.cold.accounted);
            let estimate = (now - began).saturating_mul((launches - launches_before).max(1));
            self.stats.estimated_ns.add(estimate.min(now - since));
            self.cold.accounted = (launches, now);
            self.note_counts(now - began);
            self.brief_guide();
            self.cold
                .chooser
                .observe(Observation { began, ended: now, phases: phase - first_phase }, &mut opener.budget);
            self.expected_ns = self.cold.chooser.launch_ns().map_or(0, |ns| ns as u64 / (phase - first_phase).max(1));
            if self.cold.observations.is_power_of_two() || self.cold.observations.is_multiple_of(256) {
                self.stats.details.with(|details| {
                    details.learned = self.cold.chooser.learned();
                    details.take(&mut self.cold.timed);
                });
            }
            if let Some((prior, iterations)) = self.cold.chooser.learned().zip(self.size.0) {
                self.item_ps = ((1e3 * prior.work_ns / iterations.max(1) as f64) as u64).max(1);
            }
        }
        if let Some(incidents) = incidents {
            let reason = self.cold.suspension.strike(incidents, now, self.stats.launches.get());
            self.stats.details.with(|details| details.held_back = Some(reason));
        }
        self.plan(opener, now);
    }

    /// Makes the plan for the coming launches.
    fn plan(&mut self, opener: &mut Opener, now: u64) {
        let (engine, policy) = (opener.engine, opener.policy);
        self.reading = engine.conditions.read();
        if self.reading.is_dozing() && opener.watched {
            self.reading = engine.sentinel.wake(engine);
        }
        let context = self.reading.context();
        let suspended = self.cold.suspension.is_on(now, self.stats.launches.get());
        let space = space(opener, &self.stats, context, suspended);
        self.cold.chooser.adapt(space, context);
        let Choice { mut config, grain, why, unobserved } = self.choose(opener, space, context, now);
        self.grain = match grain {
            Grain::Whole => IN_BLOCKS,
            Grain::Coarse => self.cold.coarse_grain,
            Grain::Fine => self.cold.coarse_grain.div_ceil(4),
        };

        if config.wait != Wait::Sleep && config.threads > context.free {
            opener.crowdings = opener.crowdings.wrapping_add((now >= opener.crowded_until).into());
            // A recording changes the settings of all sites together, so it only has to outlast those who are waiting.
            opener.crowded_until = now + if why == Why::Explored { 2 * AWAKE_NS } else { 16 * AWAKE_NS };
        }
        if config.wait == Wait::Spin && now < opener.crowded_until {
            config.wait = Wait::Yield;
        }
        let awake_ns = if context.contended { BRIEFLY_AWAKE_NS } else { AWAKE_NS };
        self.patience = Patience {
            awake_ns: if config.wait == Wait::Sleep {
                0
            } else {
                policy.rules.awake_ns.map_or(awake_ns, |fixed| fixed.1)
            },
            yields: config.wait == Wait::Yield,
        };
        // The kernel spreads sleepers by itself, and bound threads are where the user wants them.
        let is_ours = policy.rules.bound_to.is_none()
            && (config.placement == Placement::Gathered || config.threads <= context.free);
        self.placement = is_ours.then_some(config.placement);
        (self.launch.threads, self.launch.movable) = (config.threads, space.carriable);
        (self.countdown, self.crowdings) = (unobserved, opener.crowdings);
        self.set_choice(config, why);
    }

    fn set_choice(&mut self, config: Config, why: Why) {
        let config = if config.threads == 1 { Config::ALONE } else { config };
        if self.cold.choice.replace((config, why)) != Some((config, why)) {
            self.stats.details.with(|details| {
                details.switch_to(config, why, self.stats.launches.get());
                details.take(&mut self.cold.timed);
            });
            self.cold.timed = Timed::none(config);
        }
    }
}

fn space(opener: &Opener, stats: &Stats, context: Context, suspended: bool) -> Space {
    let policy = opener.policy;
    let allowed = match policy.force {
        Some(force) => !force.own,
        None => !policy.spans_nodes && (policy.rules.bound_to.is_none() || context.contended),
    };
    // Without the sentinel nobody would rescue members that spin on each other.
    let carriable = stats.info.is_carriable() && allowed && !suspended && opener.engine.sentinel.is_running();
    let fixed_wait = policy.rules.awake_ns.map(|(_, ns)| if ns == 0 { Wait::Sleep } else { Wait::Spin });
    Space { members: stats.members, carriable: carriable && stats.members > 1, fixed_wait }
}
