//! `trimtab record`: runs a command, and keeps what its launches cost for `trimtab train`.

mod args;
mod plan;
mod relay;
mod series;
mod shelf;
mod site_names;
mod tally;

pub use args::RecordArgs;
use relay::Inherited;
use shelf::Shelf;
pub use site_names::site_names;

/// Returns the status of the command's last run.
pub fn record(arguments: &RecordArgs) -> anyhow::Result<i32> {
    let inherited = Inherited::take();
    crate::streams::prepare();
    let shelf = Shelf::at(arguments.to.as_ref())?;
    match &arguments.forget {
        Some(name) => shelf.forget(name).map(|()| 0),
        None if arguments.list => shelf.list().map(|()| 0),
        None => series::record(arguments, &shelf, inherited),
    }
}
