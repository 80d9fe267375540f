//! The recorded sites, and rules of their own where those beat the general ones.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use trimtab_space::model::{Advice, Bound, Door, Feature, Known, Model, Rule, Stage};

use crate::cases::Case;
use crate::grow::Plot;
use crate::lesson::{Course, Lesson, stages};
use crate::methods::lost_time::{SITUATION, plot};
use crate::rules::map_leaves;
use crate::score::choose;

/// The dearest sites are kept, so that the file stays small and a program finds its sites quickly.
const MOST_SITES: usize = 1000;
const DEPTH: u32 = 5;
/// The share of a site's time that a leaf, and a whole rule, must save. Less than this is noise.
const PENALTY: f64 = 0.01;
const GAIN: f64 = 0.02;
/// The sizes that a first rule is worked out for, in half octaves.
const HALF_OCTAVES: i32 = 64;

/// What people call each site, by its identity.
pub type SiteNames = HashMap<String, String>;

/// A site, in all the builds that were recorded.
pub(crate) struct Site<'a> {
    pub name: String,
    pub identities: Vec<String>,
    /// In order of program and load.
    pub cases: Vec<&'a Case>,
}

/// The sites of `cases`, dearest first. Regions that have one name in several builds of a program are one site.
pub(crate) fn sites<'a>(cases: &'a [Case], names: &SiteNames) -> Vec<Site<'a>> {
    let mut by_identity = BTreeMap::<&str, Vec<&Case>>::new();
    cases.iter().for_each(|case| by_identity.entry(&case.site).or_default().push(case));
    let (mut namesakes, mut sites) = (HashMap::new(), BTreeMap::new());
    for (identity, cases) in by_identity {
        let name = names.get(identity).map_or(identity, String::as_str);
        // Overloads in one build share a name, and stay apart.
        let ordinal = namesakes.entry((identity.split('+').next(), name)).and_modify(|count| *count += 1).or_insert(0);
        let new = || Site { name: name.into(), identities: Vec::new(), cases: Vec::new() };
        let site = sites.entry((&cases[0].program, name, *ordinal)).or_insert_with(new);
        site.identities.push(identity.into());
        site.cases.extend(cases);
    }
    let mut sites: Vec<_> = sites.into_values().collect();
    let time = |case: &&Case| case.costs.iter().map(|cost| cost.ns * cost.launches).sum::<f64>();
    sites.sort_by_cached_key(|site| std::cmp::Reverse(site.cases.iter().map(time).sum::<f64>() as u64));
    sites.truncate(MOST_SITES);
    sites.iter_mut().for_each(|site| site.cases.sort_by_key(|case| (&case.program, case.beside)));
    sites
}

/// `general` are the models that would otherwise be asked. A site without rules is kept so as not to be mistaken.
pub(crate) fn learn(sites: &[Site], course: Course, general: &[&Model]) -> Vec<Known> {
    let known = |site: &Site| {
        let door = site.cases[0].door;
        let comparable: Vec<_> = site.cases.iter().copied().filter(|case| case.has_choice()).collect();
        let lesson = course.lesson(door, &comparable, true);
        let own = stages(door).iter().filter_map(|&stage| own_rule(&lesson.part(stage, |_| true), general));
        let mut rules: Vec<_> = own.collect();
        rules.extend((door == Door::Region).then(|| scaled_rule(&lesson, general)).flatten());
        Known { name: site.name.clone(), sites: site.identities.clone(), likeness: Vec::new(), rules }
    };
    sites.par_iter().map(known).collect()
}

fn own_rule(lesson: &Lesson, general: &[&Model]) -> Option<Rule> {
    lesson.examples.first()?;
    let slots = lesson.slots(&[&SITUATION[..], &[Feature::WorkNs, Feature::Iterations]].concat(), true);
    let tree = plot(&lesson.blurred(), &slots).tree(&slots, DEPTH, PENALTY);
    let gain = lesson.examples.iter().map(|example| {
        let own = lesson.actions[*tree.leaf(&example.features)].resolve(lesson.door, &example.features);
        let [own, other] = [own, choose(general, example.case, lesson.stage)]
            .map(|setting| example.case.price(setting, lesson.objective));
        f64::from(example.weight) * (other / own).ln()
    });
    // A first rule is kept even if it gains nothing, or the one that is only worked out would be asked in its place.
    (gain.sum::<f64>() > GAIN || lesson.stage == Stage::First).then(|| lesson.own_rule(&tree))
}

/// A first rule for sizes that were not recorded: what the general rules would say if they knew the work, taking each
/// iteration to cost what it did at the nearest recorded size.
fn scaled_rule(lesson: &Lesson, general: &[&Model]) -> Option<Rule> {
    let mut situations = BTreeMap::<_, Vec<&Case>>::new();
    for example in lesson.examples.iter().filter(|example| example.features[Feature::ItemNs] > 0.0) {
        situations.entry(SITUATION.map(|feature| example.features[feature].to_bits())).or_default().push(example.case);
    }
    let (mut rows, mut losses) = (Vec::new(), Vec::new());
    let weight = 1.0 / (situations.len() as f32 * HALF_OCTAVES as f32);
    for cases in situations.values() {
        for iterations in (0..HALF_OCTAVES).map(|step| 2f32.sqrt().powi(step).round()) {
            let distance = |case: &&&Case| (case.features[Feature::Iterations] / iterations).ln().abs();
            let mut case = (*cases.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?).clone();
            case.features.set_size(iterations, iterations * case.features[Feature::ItemNs]);
            let advised = choose(general, &case, Stage::Timed);
            losses.extend(lesson.actions.iter().map(|action| {
                let setting = action.resolve(Door::Region, &case.features);
                weight * (f32::from(setting != advised) + f32::from(setting.config.threads != advised.config.threads))
            }));
            rows.push(case.features);
        }
    }
    rows.first()?;
    let slots = lesson.slots(&SITUATION, false).into_iter().chain([Feature::Iterations as u8]).collect::<Vec<_>>();
    let tree = Plot::of_losses(&rows, &slots, losses).tree(&slots, DEPTH, PENALTY);
    let mut covers = lesson.situations();
    covers.push(Bound { slot: Feature::Iterations as u8, least: 0.0, most: f32::INFINITY });
    let tree = map_leaves(&tree, &|&action| Advice { action: lesson.actions[action], confidence: 0.0, cases: 0 });
    Some(Rule { door: Door::Region, stage: Stage::First, covers, tree })
}
