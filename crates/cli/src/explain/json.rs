//! A model as JSON. A number without limit is `null`.

use serde_json::{Map, Value, json};
use trimtab_learn::describe;
use trimtab_space::model::{Advice, Bound, Model, Node, Rule, Tree};

use super::source::Source;

pub fn model(model: &Model, source: &Source) -> Value {
    let about: Map<_, _> = model.about.iter().map(|(name, fact)| (name.clone(), json!(fact))).collect();
    let feature = |(slot, share)| json!({ "name": model.feature_name(slot), "share": share });
    let known = model.known.iter().map(|known| {
        let (likeness, rules) = (bounds(model, &known.likeness), rules(model, &known.rules));
        json!({ "name": known.name, "sites": known.sites, "likeness": likeness, "rules": rules })
    });
    json!({
        "source": source.to_string(),
        "objective": model.objective,
        "cores": model.cores,
        "about": about,
        "features": super::importance(model).into_iter().map(feature).collect::<Value>(),
        "rules": rules(model, &model.rules),
        "known": known.collect::<Value>(),
        "recogniser": model.recogniser.as_ref().map(|root| tree(model, root, 0, &|index| json!({ "known": index }))),
    })
}

/// The number as the model's file has it, and not with the further digits of an `f64`.
fn number(number: f32) -> Value {
    number.to_string().parse::<f64>().ok().into()
}

fn bounds(model: &Model, bounds: &[Bound]) -> Value {
    let bound = |bound: &Bound| json!({ "feature": model.feature_name(bound.slot), "least": number(bound.least), "most": number(bound.most) });
    bounds.iter().map(bound).collect()
}

fn rules(model: &Model, rules: &[Rule]) -> Value {
    let rule = |rule: &Rule| {
        let leaf = |&Advice { action, confidence, cases }: &Advice| {
            json!({
                "advice": describe(action, rule.door),
                "threads": action.share.to_string(),
                "wait": action.wait,
                "placement": action.placement,
                "grain": action.grain,
                "confidence": number(confidence),
                "cases": cases,
            })
        };
        let (covers, tree) = (bounds(model, &rule.covers), tree(model, &rule.tree, 0, &leaf));
        json!({ "door": rule.door, "stage": rule.stage, "covers": covers, "tree": tree })
    };
    rules.iter().map(rule).collect()
}

fn tree<L>(model: &Model, root: &Tree<L>, at: usize, leaf: &dyn Fn(&L) -> Value) -> Value {
    match &root.nodes()[at] {
        Node::Leaf(answer) => leaf(answer),
        &Node::Split { slot, threshold, above } => json!({
            "feature": model.feature_name(slot),
            "threshold": number(threshold),
            "below": tree(model, root, at + 1, leaf),
            "above": tree(model, root, above as usize, leaf),
        }),
    }
}
