//! The commands of the `trimtab` binary.

mod args;
mod compare;
mod demo;
mod explain;
mod history;
mod library;
mod model_options;
mod output;
mod preload;
mod program;
mod record;
mod report;
mod run;
mod shell;
mod streams;
mod train;
mod tune;
mod words;

use clap::Parser;

use args::{Arguments, Command};
use streams::say;

/// Does what the process's arguments ask, and returns its exit status.
pub fn main() -> i32 {
    let command = Arguments::parse().command;
    if !matches!(command, Command::Run { .. } | Command::Record(_)) {
        streams::prepare();
    }
    let result = match command {
        Command::Run { model, target } => return run::run(&model, &target.command),
        Command::Record(arguments) => record::record(&arguments),
        Command::Env => shell::env(),
        Command::Report(options) => report::report(&options),
        Command::History(arguments) => history::history(arguments),
        Command::Compare { options, target } => compare::compare(&options, &target.command),
        Command::Tune(options) => tune::tune(&options),
        Command::Train(arguments) => train::train(&arguments),
        Command::Explain(arguments) => explain::explain(&arguments),
        Command::Demo { json } => demo::demo(json),
        Command::SuperviseJob { order } => return trimtab_tune::supervisor::main(order.as_deref()),
    };
    result.unwrap_or_else(|error| {
        say(format_args!("{error:#}"));
        1
    })
}
