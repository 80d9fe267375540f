//! What a model can advise. Threads are counted relative to the team and the cores, so advice fits other ones too.

use std::fmt;

use super::{Door, Feature, Features};
use crate::{Config, Context, Grain, Placement, Wait};

/// How many threads to use. A team that cannot be carried has one for each member, whatever is advised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Share {
    /// One.
    One,
    /// One for each free core, halved this many times.
    Free(u8),
    /// One for each core, taking turns with other programs.
    Cores,
    /// One for each member.
    Members,
}

/// A way to run a launch on any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Action {
    /// How many threads.
    pub share: Share,
    /// How they wait where they outnumber the free cores. Otherwise they spin. Loops have no such choice.
    pub wait: Wait,
    /// Where they sit. Loops have no such choice.
    pub placement: Placement,
    /// The schedule and chunk, where those are open.
    pub grain: Grain,
}

/// An action in one situation. Two that run alike are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Setting {
    /// The threads.
    pub config: Config,
    /// The schedule and chunk.
    pub grain: Grain,
}

impl Setting {
    /// `config` and `grain`, less what makes no difference.
    #[inline]
    pub fn new(config: Config, grain: Grain, is_open: bool) -> Setting {
        match config.threads {
            ..=1 => Setting { config: Config::ALONE, grain: Grain::Coarse },
            _ => Setting { config, grain: if is_open { grain } else { Grain::Coarse } },
        }
    }
}

impl Action {
    /// One thread or, where the team cannot be carried, its threads in turn on one core.
    pub const SERIAL: Action =
        Action { share: Share::One, wait: Wait::Yield, placement: Placement::Gathered, grain: Grain::Coarse };

    /// What it means for a launch. No thread is ever left spinning on a core that another needs.
    #[inline]
    pub fn resolve(self, door: Door, features: &Features) -> Setting {
        let Context { cores, free, contended, starved } = features.context();
        let members = (features[Feature::Members] as u32).max(1);
        let threads = match self.share {
            _ if features[Feature::Carriable] == 0.0 => members,
            Share::One => 1,
            Share::Free(halvings) => free.min(members).checked_shr(halvings.into()).unwrap_or(0).max(1),
            Share::Cores => cores.min(members),
            Share::Members => members,
        };
        let placement = if contended && free == 1 { self.placement } else { Placement::Spread };
        // A yield gives a neighbour a whole time slice.
        let may_yield = if placement == Placement::Gathered { !starved } else { free == cores && !starved };
        let wait = match self.wait {
            _ if threads <= free => Wait::Spin,
            Wait::Spin | Wait::Yield if may_yield => Wait::Yield,
            _ => Wait::Sleep,
        };
        let config = match door {
            // The fewest threads that carry the team in as few turns.
            Door::Region => Config { threads: members.div_ceil(members.div_ceil(threads)), wait, placement },
            Door::Loop => Config { threads, ..Config::ALONE },
        };
        Setting::new(config, self.grain, features[Feature::OpenSchedule] > 0.0)
    }

    /// Every action that is worth knowing on up to `cores` cores, those that matter most first.
    pub fn all(door: Door, cores: u32) -> impl Iterator<Item = Action> {
        let spread = |share, wait| Action { share, wait, placement: Placement::Spread, grain: Grain::Coarse };
        let of_teams = [spread(Share::Members, Wait::Sleep), spread(Share::Members, Wait::Yield)];
        let halved = (1..cores.max(1).ilog2() as u8).map(move |halvings| spread(Share::Free(halvings), Wait::Spin));
        let threaded = [spread(Share::Free(0), Wait::Spin), spread(Share::Cores, Wait::Sleep)];
        let teams = of_teams.into_iter().filter(move |_| door == Door::Region);
        let regrained = [Grain::Whole, Grain::Fine].into_iter();
        let regrained = regrained.flat_map(move |grain| threaded.map(|action| Action { grain, ..action }));
        [Action::SERIAL].into_iter().chain(threaded).chain(halved).chain(teams).chain(regrained)
    }

    /// One action for each setting that a launch has.
    pub fn distinct(door: Door, features: &Features) -> Vec<Action> {
        let mut actions: Vec<Action> = Vec::new();
        for action in Action::all(door, features.context().cores) {
            if actions.iter().all(|other| other.resolve(door, features) != action.resolve(door, features)) {
                actions.push(action);
            }
        }
        actions
    }

    /// The settings that the actions come to for one launch, each once.
    pub fn settings(door: Door, features: &Features) -> Vec<Setting> {
        Action::distinct(door, features).into_iter().map(|action| action.resolve(door, features)).collect()
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Share::One => f.write_str("one"),
            Share::Free(0) => f.write_str("free"),
            Share::Free(halvings) => write!(f, "free/{}", 1u64 << halvings.min(63)),
            Share::Cores => f.write_str("cores"),
            Share::Members => f.write_str("members"),
        }
    }
}

impl Share {
    /// The share that is written as `word`.
    pub fn from_word(word: &str) -> Option<Share> {
        let halved = |parts: u32| parts.is_power_of_two().then(|| Share::Free(parts.ilog2() as u8));
        match word {
            "one" => Some(Share::One),
            "free" => Some(Share::Free(0)),
            "cores" => Some(Share::Cores),
            "members" => Some(Share::Members),
            _ => halved(word.strip_prefix("free/")?.parse().ok()?),
        }
    }
}
