//! `trimtab train`: makes a model from recordings, or scores one on them.

pub mod inputs;
mod table;
mod text;

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use trimtab_learn::cases::Evidence;
use trimtab_learn::{Method, Options};
use trimtab_space::home::{Home, create_private_dir, replace_file};
use trimtab_space::model::{FILE_NAME, MOST_BYTES, Model, Objective, Unreadable};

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
    if let Some(path) = &arguments.profiles.table {
        return table::train(path, &arguments.profiles, arguments.json);
    }
    let scored = arguments.score.as_deref().map(Source::named);
    let trained = scored.as_ref().filter(|source| **source != Source::BuiltIn).map(Source::read).transpose()?;
    let recordings = inputs::recordings(&arguments.dirs)?;
    let path = scored.is_none().then(|| destination(arguments.output.as_deref())).transpose()?;
    let evidence = Evidence::read(&recordings);
    evidence.skipped.iter().for_each(|message| say(harmless(message)));
    let names = inputs::site_names(&evidence, &recordings);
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
    save(&training.model, &path).with_context(|| format!("cannot write {}", path.display()))?;
    match arguments.json {
        true => print_json(&json!({ "read": read, "training": training, "path": path.to_string_lossy() })),
        false => print(text::training(&read, &training, &path, arguments.output.is_none())),
    }?;
    Ok(0)
}

fn home() -> anyhow::Result<Home> {
    Home::locate().context("there is no state directory; set TRIMTAB_HOME or HOME")
}

/// Where the model goes. This is checked before the work of training.
fn destination(output: Option<&Path>) -> anyhow::Result<PathBuf> {
    let Some(output) = output else {
        let home = home()?;
        create_private_dir(home.path()).with_context(|| format!("cannot create {}", home.path().display()))?;
        return Ok(home.path().join(FILE_NAME));
    };
    let path = crate::output::resolve(output).with_context(|| format!("cannot write {}", output.display()))?;
    ensure!(!path.exists() || path.is_file(), "cannot write {}: it is not a regular file", output.display());
    Ok(path)
}

fn save(model: &Model, path: &Path) -> anyhow::Result<()> {
    let text = model.to_string();
    ensure!(text.len() <= MOST_BYTES, "{}; train on fewer programs, or with --general", Unreadable::TooLarge);
    // Models are made to be shared.
    let permissions = path.metadata().map_or(Permissions::from_mode(0o644), |old| old.permissions());
    Ok(replace_file(path, text.as_bytes(), |file| file.set_permissions(permissions).and_then(|()| file.sync_all()))?)
}
