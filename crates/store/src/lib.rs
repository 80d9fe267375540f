//! The history of every tuning run, in SQLite.

#![forbid(unsafe_code)]

mod batch;
pub mod counters;
mod database;
mod formats;
mod import;
mod prune;
mod records;
mod related;
mod rows;
mod store;
mod summary;
pub mod table;
pub mod time;

pub use batch::{Added, Batch};
pub use formats::{own_csv as csv, own_json as json, t4};
pub use import::Owner;
pub use prune::Prune;
pub use records::{About, COMMAND_PLUGIN, Key, Role, Study, StudyId, Trial};
pub use store::{FILE_NAME, Store};
pub use summary::{Ranked, Summary};
