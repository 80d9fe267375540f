//! The options with which `run` and `record` say which model a command gets, and whether it may depart from it.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::path::{self, PathBuf};

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use trimtab_space::home::Home;
use trimtab_space::model::{FILE_NAME, MODE_VARIABLE, MODEL_VARIABLE, Mode};

#[derive(Args)]
pub struct ModelOptions {
    /// Follow the model, and try nothing else
    #[arg(long)]
    pub frozen: bool,
    /// A model's file, `default` for the built-in one alone, or `none` [default: the trained one, if any]
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(model))]
    model: Option<OsString>,
}

impl ModelOptions {
    /// What to set. The library reads no state directory, so a trained model is named for it.
    pub fn variables(&self, home: Option<&Home>) -> Vec<(&'static str, OsString)> {
        let is_unset = env::var_os(MODEL_VARIABLE).is_none_or(|value| value.is_empty());
        let trained = || home.map(|home| home.path().join(FILE_NAME)).filter(|path| is_unset && path.is_file());
        let model = self.model.clone().or_else(|| trained().map(Into::into));
        let mode = self.frozen.then(|| (MODE_VARIABLE, Mode::Frozen.word().into()));
        model.map(|model| (MODEL_VARIABLE, model)).into_iter().chain(mode).collect()
    }
}

/// A relative path would name another file after each `cd`.
fn model(name: PathBuf) -> Result<OsString, String> {
    let is_named = |word: &&str| name.as_os_str().eq_ignore_ascii_case(word);
    if let Some(word) = ["default", "none"].into_iter().find(is_named) {
        return Ok(word.into());
    }
    if !name.is_file() {
        return Err("expected a model's file, `default` or `none`, and there is no such file".into());
    }
    File::open(&name).and_then(|_| path::absolute(name)).map(Into::into).map_err(|error| error.to_string())
}
