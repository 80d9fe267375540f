//! A seeded machine, program and series of neighbours.

use crate::machine::Machine;
use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// Busy loops, one to a core.
    pub hogs: u32,
    pub quota: Option<f64>,
}

pub struct Site {
    pub members: u32,
    pub carriable: bool,
    /// One thread's time for a launch. The site changes between the two sizes every `period_ns`.
    pub work: [f64; 2],
    pub period_ns: u64,
    /// Launches in each step of the program.
    pub repeats: u32,
    pub serial: f64,
    pub memory: f64,
    pub imbalance: f64,
}

pub struct Scenario {
    pub machine: Machine,
    pub sites: Vec<Site>,
    /// Each level, and when it ends.
    pub levels: Vec<(Level, u64)>,
    pub seed: u64,
}

const WORK_NS: [(f64, f64); 5] = [(200.0, 2e3), (2e3, 2e4), (2e4, 2e5), (2e5, 2e6), (2e6, 2e7)];
const IDLE: Level = Level { hogs: 0, quota: None };

impl Scenario {
    pub fn new(cores: u32, members: u32, seed: u64) -> Scenario {
        let mut random = Random(seed << 32 | u64::from(cores) << 16 | u64::from(members));
        let machine = Machine::new(cores, &mut random);
        let (pinned, resized) = ([random.below(5), random.below(5)], random.below(5));
        let mut sites = Vec::new();
        for (index, (low, high)) in WORK_NS.into_iter().enumerate() {
            let work = random.between(low, high);
            let other = if index < 3 { work * 8.0 } else { work / 8.0 };
            let mut site = Site {
                members,
                carriable: !pinned.contains(&index),
                work: [work, if index == resized { other } else { work }],
                period_ns: random.between(1e9, 3e9) as u64,
                repeats: 1,
                serial: random.between(0.001, 0.05),
                memory: if random.unit() < 0.4 { random.between(0.3, 1.0) } else { 0.0 },
                imbalance: random.between(0.01, 0.3),
            };
            // Every site matters: on an idle machine each takes about a millisecond of a step, or one launch.
            site.repeats = (random.between(5e5, 2e6) / machine.best(&site, work, IDLE).0).ceil() as u32;
            sites.push(site);
        }
        let busy = [0, 0, 1, cores.div_ceil(4), cores / 2, cores].map(|hogs| Level { hogs, quota: None });
        let mut deck = [&busy[..], &[Level { hogs: 0, quota: Some(f64::from(cores / 2)) }]].concat();
        let (mut levels, mut end) = (Vec::new(), 0);
        for _ in 0..2 {
            for index in 0..deck.len() {
                let other = index + random.below(deck.len() - index);
                deck.swap(index, other);
                end += random.between(0.7e9, 1.4e9) as u64;
                levels.push((deck[index], end));
            }
        }
        Scenario { machine, sites, levels, seed: random.0 }
    }
}
