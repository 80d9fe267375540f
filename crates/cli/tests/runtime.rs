//! Real OpenMP programs, built from `cases/` and run through the real `trimtab run`.
//!
//! Each case runs at several team sizes, with each way of running a region forced in turn, and then beside busy loops.
//! To check a new case itself, run it on libgomp: `TRIMTAB=off cargo test --test runtime -- cases::NAME`.

#[path = "runtime/case.rs"]
mod case;
#[path = "runtime/cases.rs"]
mod cases;
#[path = "runtime/launch.rs"]
mod launch;
#[path = "runtime/program.rs"]
mod program;
#[path = "runtime/takeover.rs"]
mod takeover;
