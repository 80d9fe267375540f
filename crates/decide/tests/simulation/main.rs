//! `decide` on simulated machines. To see the tables:
//! `cargo test -p trimtab-decide --test simulation -- --nocapture --test-threads 1`

mod following;
mod guide;
mod hindsight;
mod kernel;
mod machine;
mod random;
mod run;
mod scenario;
