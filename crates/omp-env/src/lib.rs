//! The OpenMP environment variables, places and affinity formats.
//!
//! Where OpenMP 5.1 leaves a choice, this crate makes the one that programs see under GCC 12's libgomp, so that they
//! behave the same on either runtime. It runs inside users' processes: nothing here panics or prints.

#![forbid(unsafe_code)]

mod affinity_format;
mod binding;
mod complaint;
mod display;
mod places;
mod schedule;
mod settings;
mod values;

pub use affinity_format::{AffinityFields, format_affinity};
pub use binding::{Bind, Partition, place_member};
pub use complaint::Complaint;
pub use schedule::{Schedule, ScheduleKind};
pub use settings::{DisplayEnv, SUPPORTED_ACTIVE_LEVELS, Settings, WaitPolicy};
