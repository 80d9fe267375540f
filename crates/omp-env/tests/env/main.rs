//! The crate's public behaviour. Expected values were observed under GCC 12's libgomp, except where a test says not.

mod affinity_format;
mod binding;
mod places;
mod variables;

use proptest::test_runner::{Config, RngSeed};
use trimtab_omp_env::{Complaint, Settings};

/// The settings that these variables give on CPUs 0 to 7.
fn parse(variables: &[(&str, &str)]) -> (Settings, Vec<Complaint>) {
    let lookup = |wanted: &str| variables.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.to_string());
    Settings::parse(lookup, &(0..8).collect())
}

fn accepted(variables: &[(&str, &str)]) -> Settings {
    let (settings, complaints) = parse(variables);
    assert_eq!(complaints, []);
    settings
}

fn assert_refused(variable: &str, values: &[&str]) {
    for value in values {
        let (settings, complaints) = parse(&[(variable, value)]);
        assert_eq!(complaints.iter().map(|complaint| complaint.variable).collect::<Vec<_>>(), [variable], "{value}");
        assert_eq!(settings, accepted(&[]), "{variable}={value}");
    }
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Config::default() }
}
