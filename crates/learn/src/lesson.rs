//! Cases in the form that methods learn from: features, a weight, and what each action would lose.

use trimtab_space::Grain;
use trimtab_space::model::{Action, Door, Feature, Features, Objective, Setting, Share, Stage};

use crate::cases::Case;
use crate::grow::least;
use crate::score::at_stage;

/// More examples make no better tree of a few dozen leaves.
const MOST_EXAMPLES: usize = 6000;
/// The share of the weight that goes by time. The rest goes by case, so that brief launches are chosen well too.
const BY_TIME: f64 = 0.3;
/// Where one core is free, "one thread" and "one for each free core" measure alike, though they differ on a larger
/// machine. Each is charged this much for the work that it would not suit there.
const UNSUITED: f64 = 0.03;
/// Between these amounts of work, in nanoseconds, a second free core starts to pay.
const CROSSOVER_NS: (f32, f32) = (1e3, 1e4);
/// Work is only estimated at run time, so it is shown to the trees scaled by each of these.
const MISJUDGED: [f32; 3] = [1.0, 0.7, 1.4];

/// A case to learn from.
#[derive(Clone)]
pub struct Example<'a> {
    pub case: &'a Case,
    pub features: Features,
    pub weight: f32,
    /// What each action loses, for each unit of weight.
    pub losses: Vec<f32>,
}

impl Example<'_> {
    /// The index of the best action.
    pub fn best(&self) -> usize {
        least(&self.losses)
    }
}

/// What one rule is learned from.
#[derive(Clone)]
pub struct Lesson<'a> {
    pub door: Door,
    pub stage: Stage,
    pub objective: Objective,
    pub actions: Vec<Action>,
    /// The slots of the application features.
    pub app_slots: Vec<u8>,
    /// Their weights come to 1.
    pub examples: Vec<Example<'a>>,
}

/// What all lessons of a model share.
#[derive(Clone, Copy)]
pub struct Course<'a> {
    pub objective: Objective,
    pub cores: u32,
    /// The application features.
    pub extras: &'a [String],
}

/// The stages that a door has.
pub fn stages(door: Door) -> &'static [Stage] {
    if door == Door::Region { Stage::ALL } else { &[Stage::Timed] }
}

/// Whether two cases are of one program under one load.
pub fn is_same_run(a: &&Case, b: &&Case) -> bool {
    (&a.program, a.beside) == (&b.program, b.beside)
}

impl Course<'_> {
    /// A timed lesson from the cases of `door`, which are in order of program and load. Each program weighs the same.
    pub fn lesson<'a>(self, door: Door, cases: &[&'a Case], is_one_site: bool) -> Lesson<'a> {
        // The runtime gives a region fixed blocks only if they were measured on that region.
        let is_allowed = |action: &Action| is_one_site || door == Door::Loop || action.grain != Grain::Whole;
        let actions: Vec<_> = Action::all(door, self.cores).filter(is_allowed).collect();
        let cases: Vec<_> = cases.iter().copied().filter(|case| case.door == door).collect();
        let mut weighed = Vec::new();
        for program in cases.chunk_by(|a, b| a.program == b.program) {
            // Most runs are on an idle machine, so that counts as much as all loads together.
            let is_loaded = |run: &[&Case]| run[0].beside.is_some_and(|beside| beside > 0);
            let count = |loaded| program.chunk_by(is_same_run).filter(|run| is_loaded(run) == loaded).count();
            let runs = [false, true].map(count);
            for run in program.chunk_by(is_same_run) {
                let of_run = 1.0 / (runs[usize::from(is_loaded(run))] * if runs.contains(&0) { 1 } else { 2 }) as f64;
                let time = |case: &Case| case.launches * case.best(self.objective);
                let all_time: f64 = run.iter().map(|case| time(case)).sum();
                let all_trust: f64 = run.iter().map(|case| trust(case)).sum();
                weighed.extend(run.iter().map(|&case| (case, of_run, time(case) / all_time, trust(case) / all_trust)));
            }
        }
        let blend = |time_share: f64, case_share: f64| BY_TIME * time_share + (1.0 - BY_TIME) * case_share;
        let weights: Vec<_> = weighed.iter().map(|&(_, of_run, time, case)| of_run * blend(time, case)).collect();
        let example = |(index, weight): (usize, f32)| {
            let (case, _, time_share, case_share) = weighed[index];
            let loss = |action: &Action| {
                let setting = action.resolve(door, &case.features);
                let slowdown = case.price(setting, self.objective) / case.best(self.objective);
                // Logarithms, so that one noisy disaster does not outweigh many sure losses.
                let loss = blend((time_share * (slowdown - 1.0)).ln_1p(), case_share * slowdown.ln());
                (loss / blend(time_share, case_share) + unsuited(*action, setting, case)) as f32
            };
            Example {
                case,
                features: case.features_with(self.extras),
                weight,
                losses: actions.iter().map(loss).collect(),
            }
        };
        let examples = thin(&weights, MOST_EXAMPLES).into_iter().map(example).collect();
        let app_slots = (Feature::ALL.len() as u8..).take(self.extras.len()).collect();
        Lesson { door, stage: Stage::Timed, objective: self.objective, actions, app_slots, examples }
    }
}

/// How far a case's comparison can be relied on, up to 1.
fn trust(case: &Case) -> f64 {
    let launches = case.costs.iter().map(|cost| cost.launches).fold(f64::INFINITY, f64::min);
    let measured = case.costs.len() as f64 / Action::settings(case.door, &case.features).len() as f64;
    case.prevalence * launches / (launches + 2.0) * measured.min(1.0).powi(2)
}

fn unsuited(action: Action, setting: Setting, case: &Case) -> f64 {
    let work_ns = case.features[Feature::WorkNs];
    let is_unsuited = match action.share {
        Share::One => work_ns > CROSSOVER_NS.1 && case.features.context().free == 1,
        _ => work_ns < CROSSOVER_NS.0,
    };
    if is_unsuited && setting.config.threads == 1 { UNSUITED } else { 0.0 }
}

/// At most `most` indices with new weights that come to 1. Heavy items all stay, and light ones are sampled evenly.
pub fn thin(weights: &[f64], most: usize) -> Vec<(usize, f32)> {
    let total: f64 = weights.iter().sum();
    let shares = weights.iter().map(|weight| weight / total).enumerate();
    if weights.len() <= most {
        return shares.map(|(index, share)| (index, share as f32)).collect();
    }
    let mut owed = 0.5;
    let pick = |(index, share): (usize, f64)| {
        owed += share * most as f64;
        let picks = owed.floor();
        owed -= picks;
        (picks > 0.0).then_some((index, (picks / most as f64) as f32))
    };
    shares.filter_map(pick).collect()
}

impl<'a> Lesson<'a> {
    /// The examples whose cases are to be kept, as they are known at `stage`.
    pub fn part(&self, stage: Stage, keep: impl Fn(&'a Case) -> bool) -> Lesson<'a> {
        let kept = || self.examples.iter().filter(|example| keep(example.case));
        let total: f32 = kept().map(|example| example.weight).sum();
        // A first launch may be the only one. Threads that it did not need lose a microsecond, and the reverse any time.
        let risk = |action: Action, Example { case, features, .. }: &Example| {
            let is_alone = action.resolve(self.door, features).config.threads == 1 && features.context().free > 1;
            let work_ns = if stage == Stage::First && is_alone { case.features[Feature::WorkNs] } else { 0.0 };
            1.0 + (work_ns / CROSSOVER_NS.1).sqrt()
        };
        let restate = |example: &Example<'a>| Example {
            features: at_stage(example.features, stage),
            weight: example.weight / total,
            losses: self
                .actions
                .iter()
                .zip(&example.losses)
                .map(|(&action, loss)| loss * risk(action, example))
                .collect(),
            case: example.case,
        };
        let (actions, app_slots) = (self.actions.clone(), self.app_slots.clone());
        Lesson { stage, actions, app_slots, examples: kept().map(restate).collect(), ..*self }
    }

    /// The lesson with copies of each example whose work is misjudged, so that no threshold on it is brittle.
    pub fn blurred(&self) -> Lesson<'a> {
        let factors = if self.stage == Stage::Timed { &MISJUDGED[..] } else { &MISJUDGED[..1] };
        let copy = |example: &Example<'a>, factor: f32| {
            let mut features = example.features;
            features.set_size(features[Feature::Iterations], features[Feature::WorkNs] * factor);
            Example { features, weight: example.weight / factors.len() as f32, ..example.clone() }
        };
        let examples = self.examples.iter().flat_map(|example| factors.iter().map(|&factor| copy(example, factor)));
        Lesson {
            actions: self.actions.clone(),
            app_slots: self.app_slots.clone(),
            examples: examples.collect(),
            ..*self
        }
    }

    /// The slots of `features`, and of the application's if `with_app`, less those that never vary here.
    pub fn slots(&self, features: &[Feature], with_app: bool) -> Vec<u8> {
        let app = self.app_slots.iter().copied().filter(|_| with_app);
        let varies = |&slot: &u8| {
            self.examples
                .windows(2)
                .any(|pair| pair[0].features.at(slot).to_bits() != pair[1].features.at(slot).to_bits())
        };
        features.iter().map(|&feature| feature as u8).chain(app).filter(varies).collect()
    }

    /// Each example's features.
    pub fn rows(&self) -> Vec<Features> {
        self.examples.iter().map(|example| example.features).collect()
    }

    /// Each example's weight.
    pub fn weights(&self) -> Vec<f32> {
        self.examples.iter().map(|example| example.weight).collect()
    }
}
