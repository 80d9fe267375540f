//! Fits each method, scores it on what it has not seen, and makes a model of the best.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;
use trimtab_space::model::{Door, MOST_EXTRAS, Model, Objective, Rule};

use crate::cases::{Case, Evidence};
use crate::folds::{Folds, Unit};
use crate::known::{self, SiteNames};
use crate::lesson::{Course, Lesson, stages};
use crate::methods::{Method, Teacher};
use crate::recognise::{self, Recognition};
use crate::score::{RealScores, Scores, choose, most_cores};

/// The name under which the built-in model is scored.
pub const DEFAULT: &str = "default";
const FOLDS: usize = 4;
/// A method must lose these shares less of the speed than the built-in model, and than a simpler method. A smaller
/// lead is taken for noise.
const MARGINS: [f64; 2] = [0.003, 0.01];
/// The extras that are kept free for the recogniser's counters.
const COUNTER_SLOTS: usize = 3;

/// What to train.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The one method to fit and keep. Otherwise the best is kept.
    pub method: Option<Method>,
    /// What to make small.
    pub objective: Objective,
    /// Whether the model is to stand alone, with no known sites and no built-in model behind it.
    pub is_general: bool,
}

/// A model, and how it was chosen.
#[derive(Debug, Serialize)]
pub struct Training {
    /// The model.
    #[serde(skip)]
    pub model: Model,
    /// The method that was kept, or [`DEFAULT`] if the model has no general rules.
    pub kept: String,
    /// What was left out of training to score the methods.
    pub left_out: Unit,
    /// The built-in model's scores, and then each method's. None has known sites.
    pub candidates: Vec<Scores>,
    /// Those of the best single action.
    pub fixed: Scores,
    /// Those of the model, known sites and all, on the cases that it was trained on.
    pub fitted: Scores,
    /// How the recogniser does on cases that it was not trained on.
    pub recognition: Option<Recognition>,
}

impl Training {
    /// Why no method was kept, where none was.
    pub fn why_default(&self) -> &'static str {
        match self.left_out.spans_sites() {
            true => "no method beat the built-in model's general rules",
            false => "one site is too little to learn general rules from",
        }
    }
}

/// How a model does on some recordings.
#[derive(Debug, Serialize)]
pub struct Assessment {
    /// The model's scores.
    pub model: Scores,
    /// Those of the best single action.
    pub fixed: Scores,
    /// How it recognises regions that it knows from another build.
    pub recognition: Option<Recognition>,
    /// How the frozen and tuned runs did, with whatever model they had.
    pub real: Vec<RealScores>,
}

/// The model in the binary.
pub fn default_model() -> Result<Model> {
    Ok(trimtab_decide::DEFAULT_MODEL.parse()?)
}

fn comparable(evidence: &Evidence) -> Result<Vec<&Case>> {
    ensure!(
        !evidence.cases.is_empty(),
        "the recordings hold no launch from an exploring run; record some without --watch or --frozen"
    );
    let cases: Vec<_> = evidence.cases.iter().filter(|case| case.has_choice()).collect();
    ensure!(
        !cases.is_empty(),
        "no site was recorded in more than one config at one size and load; record more runs, as a site that is \
         launched once gets one config in each"
    );
    Ok(cases)
}

/// Scores `model`, with the built-in one behind it, or the built-in one alone.
pub fn assess(evidence: &Evidence, model: Option<&Model>, names: &SiteNames) -> Result<Assessment> {
    let (cases, default) = (comparable(evidence)?, default_model()?);
    let models: Vec<_> = model.into_iter().chain([&default]).collect();
    let (name, objective) = (if model.is_some() { "model" } else { DEFAULT }, models[0].objective);
    Ok(Assessment {
        model: Scores::of(name, &cases, objective, |case, stage| choose(&models, case, stage)),
        fixed: Scores::of_best_fixed(&cases, objective),
        recognition: Recognition::of_rebuilt(models[0], &evidence.cases, names),
        real: RealScores::all(evidence, objective),
    })
}

/// See the module's summary.
pub fn train(evidence: &Evidence, options: Options, names: &SiteNames) -> Result<Training> {
    let Options { method, objective, is_general } = options;
    let (cases, default) = (comparable(evidence)?, default_model()?);
    let extras = if is_general { Vec::new() } else { app_features(&cases) };
    let course = Course { objective, cores: most_cores(&cases), extras: &extras };
    let staged = |&door: &Door| {
        let lesson = course.lesson(door, &cases, false);
        stages(door).iter().map(move |&stage| lesson.part(stage, |_| true))
    };
    let lessons: Vec<_> = Door::ALL.iter().flat_map(staged).filter(|lesson| !lesson.examples.is_empty()).collect();
    let with_rules = |rules| Model { rules, extras: extras.clone(), ..Model::empty(objective, course.cores) };
    let behind = Vec::from_iter((!is_general).then_some(&default));

    let folds = Folds::with_names(&cases, Some(names), FOLDS);
    let methods = method.map_or(Method::ALL.to_vec(), |method| vec![method]);
    let hire = |method: &Method| lessons.par_iter().map(|lesson| method.teacher(lesson)).collect();
    let teachers: Vec<Vec<_>> = methods.par_iter().map(hire).collect::<Result<_>>()?;
    let validate = |(method, teachers): (&Method, &Vec<_>)| {
        let without = |fold| general_rules(teachers, &lessons, |case| folds.of(case) != fold).map(with_rules);
        let models = (0..folds.count).into_par_iter().map(without).collect::<Result<Vec<_>>>()?;
        let chains: Vec<_> = models.iter().map(|model| [&[model], &behind[..]].concat()).collect();
        Ok(Scores::of(method.word(), &cases, objective, |case, stage| choose(&chains[folds.of(case)], case, stage)))
    };
    let mut candidates = vec![Scores::of(DEFAULT, &cases, objective, |case, stage| choose(&[&default], case, stage))];
    candidates.extend(methods.par_iter().zip(&teachers).map(validate).collect::<Result<Vec<_>>>()?);

    let lost = |index: usize| candidates[index].overall.lost();
    let first = usize::from(is_general || method.is_some());
    // General rules are asked about every program, so one site cannot vouch for them. It gets rules of its own.
    let end = if first == 0 && !folds.unit.spans_sites() { 1 } else { candidates.len() };
    let kept = (first..end)
        .fold(first, |best, index| if lost(index) < lost(best) - MARGINS[best.min(1)] { index } else { best });
    let rules = kept.checked_sub(1).map(|index| general_rules(&teachers[index], &lessons, |_| true));
    let mut model = with_rules(rules.transpose()?.unwrap_or_default());

    let mut recognition = None;
    if !is_general {
        let sites = known::sites(&evidence.cases, names);
        model.known = known::learn(&sites, course, &[&model, &default]);
        recognition = recognise::learn(&mut model, &sites)?;
    }
    let chain = [&[&model], &behind[..]].concat();
    let fitted = Scores::of("model", &cases, objective, |case, stage| choose(&chain, case, stage));
    let fixed = Scores::of_best_fixed(&cases, objective);
    let kept = candidates[kept].name.clone();
    let mut training = Training { model, kept, left_out: folds.unit, candidates, fixed, fitted, recognition };
    training.model.about = crate::about::facts(&training, &cases);
    Ok(training)
}

/// A rule for each lesson, by its teacher, from the cases that are to be kept.
fn general_rules<'a>(
    teachers: &[Box<dyn Teacher>],
    lessons: &[Lesson<'a>],
    keep: impl Fn(&'a Case) -> bool + Sync,
) -> Result<Vec<Rule>> {
    let rule = |(teacher, lesson): (&dyn Teacher, &Lesson<'a>)| {
        let part = Some(lesson.part(lesson.stage, &keep)).filter(|part| !part.examples.is_empty())?;
        teacher.teach(&part).map(|tree| part.general_rule(&tree)).transpose()
    };
    teachers.par_iter().map(Box::as_ref).zip(lessons).filter_map(rule).collect()
}

/// The application features that are not the same in all cases, those of the most cases first.
fn app_features(cases: &[&Case]) -> Vec<String> {
    let mut features = BTreeMap::<&str, (usize, BTreeSet<u32>)>::new();
    let mut room = MOST_EXTRAS;
    for (name, value) in cases.iter().flat_map(|case| &case.extras) {
        if name.starts_with("app:") {
            let (count, values) = features.entry(name).or_default();
            *count += 1;
            values.insert(value.to_bits());
        } else {
            room = MOST_EXTRAS - COUNTER_SLOTS;
        }
    }
    let mut varying: Vec<_> =
        features.into_iter().filter(|(_, (count, values))| values.len() > 1 || *count < cases.len()).collect();
    varying.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
    varying.into_iter().take(room).map(|(name, _)| name.into()).collect()
}
