//! `trimtab explain`: a model in plain words, as JSON, or as source code.

mod json;
pub mod phrases;
pub mod source;
mod text;

use std::path::PathBuf;

use clap::Args;
use trimtab_learn::Language;
use trimtab_space::model::{Advice, Features, Model, Node, Tree};

use crate::streams::{print, print_json};
use crate::train::one_of;
use source::Source;

#[derive(Args)]
pub struct ExplainArgs {
    /// A model's file, or `default` [default: TRIMTAB_MODEL, else the trained model, else the built-in one]
    model: Option<PathBuf>,
    /// Show the rules of every known site, and not only of the dearest
    #[arg(long)]
    all: bool,
    /// Print one JSON object, with nothing cut
    #[arg(long)]
    json: bool,
    /// Print the model as source code
    #[arg(long, value_name = "LANGUAGE", conflicts_with = "json", value_parser = one_of(&Language::ALL, Language::word))]
    export: Option<Language>,
}

/// Prints the model.
pub fn explain(arguments: &ExplainArgs) -> anyhow::Result<i32> {
    let source = arguments.model.as_deref().map_or_else(Source::in_use, |name| Ok(Source::named(name)))?;
    let model = source.read()?;
    match arguments.export {
        Some(language) => print(trimtab_learn::export(&model, language)),
        None if arguments.json => print_json(&json::model(&model, &source)),
        None => print(text::model(&model, &source, arguments.all)),
    }?;
    Ok(0)
}

/// The slots that the rules ask about, each with its share of the questions that training cases met, greatest first.
fn importance(model: &Model) -> Vec<(u8, f64)> {
    fn cases_under(tree: &Tree<Advice>, at: usize, asked: &mut [f64]) -> f64 {
        match tree.nodes()[at] {
            Node::Leaf(advice) => advice.cases.into(),
            Node::Split { slot, above, .. } => {
                let cases = cases_under(tree, at + 1, asked) + cases_under(tree, above as usize, asked);
                asked[usize::from(slot)] += cases;
                cases
            }
        }
    }
    let mut asked = [0.0; Features::SLOTS];
    for rule in model.rules.iter().chain(model.known.iter().flat_map(|known| &known.rules)) {
        cases_under(&rule.tree, 0, &mut asked);
    }
    let all: f64 = asked.iter().sum();
    let mut shares: Vec<_> =
        (0..).zip(asked).filter(|&(_, cases)| cases > 0.0).map(|(slot, cases)| (slot, cases / all)).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}
