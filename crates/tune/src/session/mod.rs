//! One search from start to finish: learn the baseline, explore, and confirm the winner.
//!
//! Each phase names the evaluations that it wants, and only those missing from the ledger are run. So resuming is
//! starting again with the stored trials, and a finished study runs nothing.

mod bench;
mod confirm;
mod explore;
mod findings;
mod history;
mod ledger;
mod limit;
mod plan;
mod progress;
mod record;
mod watch;

pub use findings::{Evaluated, Findings, Gain, Stop, Verdict};
pub use history::History;
pub use plan::{Aim, Host, Plan, Subject};
pub use progress::Progress;
pub use record::{Cause, Phase};
use trimtab_search::Past;
use trimtab_store::Trial;

use crate::job::Executor;
use bench::{Bench, Halt};

/// Tunes `subject`, going on from the trials that are `done`. `related` studies only guide the search.
pub fn tune(
    plan: &Plan,
    subject: &dyn Subject,
    executor: &mut dyn Executor,
    host: &mut dyn Host,
    done: Vec<Trial>,
    related: Vec<Past>,
) -> anyhow::Result<Findings> {
    let mut bench = Bench::new(plan, subject, executor, host, done);
    let mut stop = Stop::Budget;
    let decided = explore::explore(&mut bench, related).and_then(|reason| {
        stop = reason;
        confirm::confirm(&mut bench)
    });
    let decision = match decided {
        Ok(decision) => decision,
        Err(Halt::Error(error)) => return Err(error),
        Err(halt) => {
            bench.gather_finished();
            if matches!(halt, Halt::Interrupted) {
                stop = Stop::Interrupted;
            }
            confirm::Decision::unconfirmed(&bench.ledger)
        }
    };
    Ok(Findings::new(plan, &bench.ledger, decision, stop))
}
