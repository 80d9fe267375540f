//! `trimtab train`: makes a model from recordings, or scores one on them.

mod destination;
mod inputs;
mod table;
mod text;

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use trimtab_learn::cases::Evidence;
use trimtab_learn::{Method, Options};
use trimtab_space::home::Home;
use trimtab_space::model::Objective;

use crate::explain::source::Source;
use crate::streams::{print, print_json, say};
use crate::words::harmless;

#[derive(Args)]
pub struct TrainArgs {
    /// Recordings, or directories of them [default: all in the state directory]
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// Fit and keep this method [default: fit all, and keep the one that loses the least time]
    #[arg(long, value_parser = one_of(&Method::ALL, Method::word))]
    method: Option<Method>,
    /// What to make small: a launch's time, or that over its parallel efficiency
    #[arg(long, default_value = "time", value_parser = one_of(Objective::ALL, Objective::word))]
    objective: Objective,
    /// Where to write the model [default: model.txt in the state directory, which later runs use]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Learn only rules for any program, and nothing of the recorded sites
    #[arg(long)]
    general: bool,
    /// Train nothing; score this model, or the built-in `default`
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["method", "objective", "output", "general"])]
    score: Option<PathBuf>,
    /// Delete the trained model, so that runs use the built-in one again
    #[arg(long, exclusive = true)]
    forget: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    profiles: table::TableArgs,
}

/// Takes the word of one of `all`.
pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    word: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&one| word(one)))
        .try_map(move |given| all.iter().copied().find(|&one| word(one) == given).context("no such value"))
}

/// Does what the arguments ask.
pub fn train(arguments: &TrainArgs) -> anyhow::Result<i32> {
    if arguments.forget {
        return destination::forget().map(|()| 0);
    }
    if let Some(path) = &arguments.profiles.table {
        return table::train(path, &arguments.profiles, arguments.json);
    }
    let scored = arguments.score.as_deref().map(Source::named);
    let trained = scored.as_ref().filter(|source| **source != Source::BuiltIn).map(Source::read).transpose()?;
    let recordings = inputs::recordings(&arguments.dirs)?;
    let path = scored.is_none().then(|| destination::choose(arguments.output.as_deref())).transpose()?;
    let evidence = Evidence::read(&recordings);
    evidence.skipped.iter().for_each(|message| say(harmless(message)));
    let names = crate::record::site_names(&evidence, &recordings);
    let read = inputs::Summary::new(&recordings, &evidence);

    let Some(path) = path else {
        let assessment = trimtab_learn::assess(&evidence, trained.as_ref(), &names)?;
        match arguments.json {
            true => print_json(&json!({ "read": read, "assessment": assessment })),
            false => print(text::assessment(&read, &assessment)),
        }?;
        return Ok(0);
    };
    let options = Options { method: arguments.method, objective: arguments.objective, is_general: arguments.general };
    let training = trimtab_learn::train(&evidence, options, &names)?;
    destination::save(&training.model, &path).with_context(|| format!("cannot write {}", path.display()))?;
    match arguments.json {
        true => print_json(&json!({ "read": read, "training": training, "path": path.to_string_lossy() })),
        false => print(text::training(&read, &training, &path, destination::is_in_use(&path))),
    }?;
    Ok(0)
}

fn home() -> anyhow::Result<Home> {
    Home::locate().context("there is no state directory; set TRIMTAB_HOME or HOME")
}
