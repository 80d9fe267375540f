//! Which model is meant.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use trimtab_learn::{DEFAULT, default_model};
use trimtab_space::home::Home;
use trimtab_space::model::{FILE_NAME, MODEL_VARIABLE, Model};

/// Where a model comes from.
#[derive(PartialEq)]
pub enum Source {
    BuiltIn,
    File(PathBuf),
}

impl Source {
    /// A file, or the word for the built-in model.
    pub fn named(name: &Path) -> Source {
        if is_word(name, DEFAULT) { Source::BuiltIn } else { Source::File(name.into()) }
    }

    /// The one that a program started here would ask first.
    pub fn in_use() -> anyhow::Result<Source> {
        match std::env::var_os(MODEL_VARIABLE).filter(|name| !name.is_empty()).map(PathBuf::from) {
            Some(name) if is_word(&name, "none") => {
                bail!("no model is in use, as {MODEL_VARIABLE} is none; name a file or `{DEFAULT}`")
            }
            Some(name) => Ok(Source::named(&name)),
            None => {
                let trained = Home::locate().map(|home| home.path().join(FILE_NAME));
                Ok(trained.filter(|path| path.exists()).map_or(Source::BuiltIn, Source::File))
            }
        }
    }

    pub fn read(&self) -> anyhow::Result<Model> {
        match self {
            Source::BuiltIn => default_model(),
            Source::File(path) => Model::read(path)
                .map_err(|why| anyhow!("cannot use the model {path:?}: {why}; `trimtab train` makes one")),
        }
    }
}

fn is_word(name: &Path, word: &str) -> bool {
    name.to_str().is_some_and(|name| name.trim().eq_ignore_ascii_case(word))
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Source::BuiltIn => f.write_str(DEFAULT),
            Source::File(path) => path.display().fmt(f),
        }
    }
}
