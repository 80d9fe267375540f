//! A model in plain words.

use trimtab_learn::{describe, slots_of};
use trimtab_space::model::{Advice, Door, Model, Node, Objective, Rule, Stage};

use super::phrases;
use super::source::Source;
use crate::words::{Page, count, percent, shortened};

const MOST_SITES: usize = 5;
/// Deeper branches are indented no further, so that there is room for their words.
const MOST_INDENT: usize = 40;

pub fn model(model: &Model, source: &Source, is_whole: bool) -> String {
    let mut page = Page::default();
    let name = if *source == Source::BuiltIn { "The built-in model".into() } else { format!("The model {source}") };
    let aim = match model.objective {
        Objective::Time => "in the least time",
        Objective::Efficiency => "with the best balance of time and parallel efficiency",
    };
    page.line(format!(
        "{name} chooses how to run each launch {aim}. It was trained on up to {}; with more, it only says whether to \
         use threads at all.",
        count(model.cores, "core")
    ));
    if !model.about.is_empty() {
        page.gap();
        page.table(&model.about);
    }

    let importance = super::importance(model);
    if !importance.is_empty() {
        heading(&mut page, "The features that matter, by their share of the questions asked");
        let row = |(slot, share)| {
            (format!("{:>4} {}", percent(share), model.feature_name(slot)), phrases::meaning(model, slot).to_string())
        };
        page.table(&importance.into_iter().map(row).collect::<Vec<_>>());
    }

    heading(&mut page, "Rules for any site");
    match source {
        _ if !model.rules.is_empty() => page.line(
            "The work is what one thread needs from one barrier to the next. After each choice stands the share of the \
             training cases in which it was within 5% of the best. An unknown value counts as a small one. Members that \
             need their own threads always get them, and no thread spins on a core that another needs. Chunks are \
             chosen only where the schedule is open.",
        ),
        Source::BuiltIn => page.line("There are none, so the cost curve chooses."),
        Source::File(_) => {
            page.line("There are none, so the built-in model's are used: see `trimtab explain default`.")
        }
    }
    for general in &model.rules {
        page.gap();
        rule(&mut page, model, general, 0);
    }
    if !model.known.is_empty() {
        known_sites(&mut page, model, is_whole);
    }
    page.finish()
}

fn heading(page: &mut Page, text: &str) {
    page.gap();
    page.line(text);
    page.line("-".repeat(text.len()));
}

fn known_sites(page: &mut Page, model: &Model, is_whole: bool) {
    heading(page, "Known sites, the dearest first");
    let with_rules: Vec<_> = model.known.iter().filter(|known| !known.rules.is_empty()).collect();
    page.line(format!(
        "It knows {}, and has special rules for {}. Those are asked first.",
        count(model.known.len(), "recorded site"),
        with_rules.len()
    ));
    if let Some(tree) = &model.recogniser {
        let names: Vec<_> = slots_of(tree).into_iter().map(|slot| model.feature_name(slot)).collect();
        let by = if names.is_empty() { "its instruction mix and its work".into() } else { names.join(", ") };
        page.line(format!("From its second launch, a rebuilt or similar region is recognised by: {by}."));
    }
    let shown = if is_whole { with_rules.len() } else { MOST_SITES };
    for known in with_rules.iter().take(shown) {
        page.gap();
        page.line(if is_whole { known.name.clone() } else { shortened(&known.name, 100) });
        known.rules.iter().for_each(|own| rule(page, model, own, 2));
    }
    if with_rules.len() > shown {
        page.gap();
        page.line(format!("--all shows {}.", count(with_rules.len() - shown, "more site")));
    }
}

fn rule(page: &mut Page, model: &Model, rule: &Rule, indent: usize) {
    let is_measured = rule.tree.nodes().iter().any(|node| matches!(node, Node::Leaf(advice) if advice.cases > 0));
    let launch = match (rule.door, rule.stage) {
        (Door::Region, Stage::First) if !is_measured => "Its first launch at other sizes, from what an iteration cost",
        (Door::Region, Stage::First) => "An OpenMP region's first launch",
        (Door::Region, Stage::Timed) => "An OpenMP region that has been timed",
        (Door::Loop, _) => "A loop of the Rust library",
    };
    let covers: Vec<_> = rule.covers.iter().map(|bound| phrases::within(model, bound)).collect();
    let lead = " ".repeat(indent);
    page.item(&lead, format!("{launch}:"));
    if !covers.is_empty() {
        page.item(&format!("{lead}  ("), format!("only where {})", covers.join("; ")));
    }
    branch(page, model, rule, 0, indent + 2, None);
}

fn branch(page: &mut Page, model: &Model, rule: &Rule, at: usize, indent: usize, condition: Option<&str>) {
    let lead = " ".repeat(indent.min(MOST_INDENT));
    let opening = condition.map(|condition| format!("{condition}:"));
    let lead = if opening.is_some() { lead + "if " } else { lead };
    match rule.tree.nodes()[at] {
        Node::Leaf(Advice { action, confidence, cases }) => {
            let support = match cases {
                0 => "not measured".into(),
                _ => format!("{} of {}", percent(confidence.into()), count(cases, "case")),
            };
            let advice = format!("{} ({support})", describe(action, rule.door));
            page.item(&lead, opening.map_or_else(|| advice.clone(), |opening| format!("{opening} {advice}")));
        }
        Node::Split { slot, threshold, above } => {
            let indent = indent + 2 * usize::from(opening.is_some());
            opening.into_iter().for_each(|opening| page.item(&lead, opening));
            for (at, side) in [at + 1, above as usize].into_iter().zip(phrases::sides(model, slot, threshold)) {
                branch(page, model, rule, at, indent, Some(&side));
            }
        }
    }
}
