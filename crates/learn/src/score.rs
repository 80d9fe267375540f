//! Prices what a model would choose, and what runs did choose, with the costs of the exploring runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;
use trimtab_decide::{Guide, curve_config};
use trimtab_space::Placement;
use trimtab_space::model::{Action, Door, Feature, Features, Mode, Model, Objective, Setting, Stage};

use crate::cases::{Case, Choice, Evidence};
use crate::describe;
use crate::lesson::{is_same_run, stages};

/// A price within this factor of the best is as good.
pub(crate) const NEAR: f64 = 1.05;

/// `features` without what is not yet known at `stage`.
pub(crate) fn at_stage(mut features: Features, stage: Stage) -> Features {
    if stage == Stage::First {
        Feature::ALL.iter().filter(|feature| feature.is_measured()).for_each(|&feature| features[feature] = f32::NAN);
    }
    features
}

/// Asks `models` in turn as a running program would, and then the cost curve.
pub(crate) fn choose(models: &[&Model], case: &Case, stage: Stage) -> Setting {
    let by_model = |model: &&Model| {
        let features = at_stage(case.features_with(&model.extras), stage);
        let may_recognise = case.door == Door::Region && stage == Stage::Timed;
        let known = model.find(&case.site).or_else(|| model.recognise(&features).filter(|_| may_recognise));
        Guide::ask(model, case.door, known, features)
    };
    models.iter().find_map(by_model).flatten().unwrap_or_else(|| {
        // The curve has more thread counts than are explored, so the nearest stands for it.
        let config = curve_config(&at_stage(case.features, stage));
        let distance = |setting: &Setting| {
            let other = setting.config;
            (other.threads.abs_diff(config.threads), other.placement != config.placement, other.wait != config.wait)
        };
        let settings =
            Action::all(case.door, most_cores(&[case])).map(|action| action.resolve(case.door, &case.features));
        settings.min_by_key(distance).unwrap_or(case.costs[0].setting)
    })
}

/// How well settings were chosen. Both figures are shares, and 1 is best.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    /// Of the best possible speed.
    pub speed: f64,
    /// Of the launches, those whose serial-or-parallel choice was right or cost under 5%.
    pub right: f64,
}

impl Score {
    /// That of one program under one load, from each case with a setting and a number of launches.
    fn of<'a>(chosen: impl Iterator<Item = (&'a Case, Setting, f64)>, objective: Objective) -> Option<Score> {
        let is_serial =
            |setting: Setting| setting.config.threads == 1 || setting.config.placement == Placement::Gathered;
        let [mut least, mut paid, mut right, mut all] = [0.0; 4];
        for (case, setting, launches) in chosen {
            let best = case.best(objective);
            let mut alike = case.prices(objective).filter(|&(other, _)| is_serial(other) == is_serial(setting));
            right += if alike.any(|(_, price)| price <= NEAR * best) { launches } else { 0.0 };
            least += launches * best;
            paid += launches * case.price(setting, objective);
            all += launches;
        }
        (paid > 0.0).then(|| Score { speed: least / paid, right: right / all })
    }

    fn mean(scores: impl Iterator<Item = Score>) -> Option<Score> {
        let (count, speed, right) =
            scores.fold((0.0, 0.0, 0.0), |sum, score| (sum.0 + 1.0, sum.1 + score.speed, sum.2 + score.right));
        (count > 0.0).then(|| Score { speed: speed / count, right: right / count })
    }
}

/// The scores at both stages.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Stages {
    /// At a region's first launch. Loops have none.
    pub first: Option<Score>,
    /// Once the work is known.
    pub timed: Option<Score>,
}

impl Stages {
    fn mean<'a>(runs: impl Iterator<Item = &'a RunScores> + Clone) -> Stages {
        let first = Score::mean(runs.clone().filter_map(|run| run.stages.first));
        Stages { first, timed: Score::mean(runs.filter_map(|run| run.stages.timed)) }
    }

    /// The share of the speed that is lost. Most launches come after the first, so that counts for a fifth.
    pub fn lost(&self) -> f64 {
        let timed = self.timed.map_or(0.0, |score| score.speed);
        1.0 - 0.8 * timed - 0.2 * self.first.map_or(timed, |score| score.speed)
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Score { speed, right }) = self.timed {
            write!(f, "{:.1}% of the best speed, serial or parallel right in {:.1}%", 100.0 * speed, 100.0 * right)?;
        }
        if let Some(Score { speed, right }) = self.first {
            write!(f, "; at a first launch {:.1}% and {:.1}%", 100.0 * speed, 100.0 * right)?;
        }
        Ok(())
    }
}

/// The scores for one program under one load.
#[derive(Clone, Debug, Serialize)]
pub struct RunScores {
    /// The program.
    pub program: String,
    /// How many busy loops ran beside it.
    pub beside: Option<u32>,
    /// The scores.
    #[serde(flatten)]
    pub stages: Stages,
}

/// The mean scores under one load.
#[derive(Clone, Debug, Serialize)]
pub struct LoadScores {
    /// How many busy loops made it.
    pub beside: u32,
    /// The scores.
    #[serde(flatten)]
    pub stages: Stages,
}

/// The scores of one way to choose.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    /// What it is called.
    pub name: String,
    /// The mean over programs and loads.
    pub overall: Stages,
    /// The mean for each load that `record --load` made.
    pub loads: Vec<LoadScores>,
    /// For each program and load.
    pub runs: Vec<RunScores>,
}

impl Scores {
    /// `cases` are in order of program and load.
    pub(crate) fn of<'a>(
        name: &str,
        cases: &[&'a Case],
        objective: Objective,
        choose: impl Fn(&'a Case, Stage) -> Setting,
    ) -> Scores {
        let run = |cases: &[&'a Case]| {
            let score = |stage| {
                let staged = cases.iter().filter(|case| stages(case.door).contains(&stage));
                Score::of(staged.map(|&case| (case, choose(case, stage), case.launches)), objective)
            };
            let stages = Stages { first: score(Stage::First), timed: score(Stage::Timed) };
            RunScores { program: cases[0].program.to_string(), beside: cases[0].beside, stages }
        };
        let runs: Vec<_> = cases.chunk_by(is_same_run).map(run).collect();
        let loads: BTreeSet<_> = runs.iter().filter_map(|run| run.beside).collect();
        let load =
            |beside| LoadScores { beside, stages: Stages::mean(runs.iter().filter(|run| run.beside == Some(beside))) };
        Scores {
            name: name.into(),
            overall: Stages::mean(runs.iter()),
            loads: loads.into_iter().map(load).collect(),
            runs,
        }
    }

    /// Those of the one action that, in hindsight, is best for all `cases`.
    pub(crate) fn of_best_fixed(cases: &[&Case], objective: Objective) -> Scores {
        let door = cases.iter().map(|case| case.door).min().unwrap_or(Door::Region);
        let score = |action: Action| {
            Scores::of(&describe(action, door), cases, objective, |case, _| action.resolve(case.door, &case.features))
        };
        let better =
            |best: Scores, other: Scores| if other.overall.lost() < best.overall.lost() { other } else { best };
        Action::all(door, most_cores(cases)).skip(1).map(score).fold(score(Action::SERIAL), better)
    }
}

pub(crate) fn most_cores(cases: &[&Case]) -> u32 {
    cases.iter().map(|case| case.features.context().cores).max().unwrap_or(1)
}

/// How the frozen or the tuned runs of one program did under one load.
#[derive(Clone, Debug, Serialize)]
pub struct RealScores {
    /// The program.
    pub program: String,
    /// How many busy loops ran beside it.
    pub beside: Option<u32>,
    /// The runs' mode.
    pub mode: Mode,
    /// Their choices, priced with the exploring runs' costs.
    pub priced: Score,
    /// The share of the best speed that the best fixed action for this program and load has.
    pub fixed_speed: f64,
    /// What the best setting for each site and size would take, over what the launches were measured to take.
    pub measured_speed: f64,
    /// The share of the runs' time in launches that the exploring runs can price. The scores are about those.
    pub coverage: f64,
    /// The share of those launches whose setting no exploring run measured, and which count as the worst.
    pub unmeasured: f64,
}

impl RealScores {
    pub(crate) fn all(evidence: &Evidence, objective: Objective) -> Vec<RealScores> {
        let mut runs = BTreeMap::<_, Vec<_>>::new();
        for choice in &evidence.choices {
            runs.entry((&choice.program, choice.beside, choice.mode)).or_default().push(choice);
        }
        runs.values().filter_map(|choices| RealScores::of(choices, objective)).collect()
    }

    fn of(choices: &[&Choice], objective: Objective) -> Option<RealScores> {
        let priced =
            || choices.iter().filter_map(|&choice| choice.like.as_ref().map(|(case, amount)| (choice, case, *amount)));
        let score = |choose: &dyn Fn(&Choice, &Case) -> Setting| {
            Score::of(priced().map(|(choice, case, amount)| (case, choose(choice, case), amount)), objective)
        };
        let cores = most_cores(&priced().map(|(_, case, _)| case).collect::<Vec<_>>());
        let fixed = Action::all(Door::Region, cores)
            .filter_map(|action| score(&|_, case| action.resolve(case.door, &case.features)));
        let measured_ns: f64 = priced().map(|(choice, ..)| choice.total_ns).sum();
        let unmeasured =
            priced().filter(|(choice, case, _)| case.costs.iter().all(|cost| cost.setting != choice.setting));
        Some(RealScores {
            program: choices[0].program.to_string(),
            beside: choices[0].beside,
            mode: choices[0].mode,
            priced: score(&|choice, _| choice.setting)?,
            fixed_speed: fixed.map(|score| score.speed).fold(0.0, f64::max),
            measured_speed: priced().map(|(_, case, amount)| amount * case.best(Objective::Time)).sum::<f64>()
                / measured_ns,
            coverage: measured_ns / choices.iter().map(|choice| choice.total_ns).sum::<f64>(),
            unmeasured: unmeasured.fold(0.0, |sum, (choice, ..)| sum + choice.launches)
                / priced().map(|(choice, ..)| choice.launches).sum::<f64>(),
        })
    }
}
