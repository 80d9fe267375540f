//! The command line.

use std::ffi::OsString;

use clap::{Args, Parser, Subcommand};

/// Runs OpenMP programs fast under any load, with the same answers
#[derive(Parser)]
#[command(name = "trimtab", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a command on trimtab's OpenMP runtime (TRIMTAB=off runs it untouched)
    Run(Target),
    /// Print shell text that does the same for every later command: eval "$(trimtab env)"
    Env,
}

#[derive(Args)]
pub struct Target {
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    pub command: Vec<OsString>,
}
