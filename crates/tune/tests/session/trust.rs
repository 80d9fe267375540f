//! How often the verdict is right, with 5% noise and a drift of 20%. `--nocapture` shows the counts.

use std::cell::RefCell;

use trimtab_tune::session::{Findings, Verdict};

use crate::world::{Call, SIZE, World, x};

/// 40 trials of 40 configs, on one slot for odd seeds and four for even ones.
fn searches(count: u64, seconds: fn(Call) -> f64) -> impl Iterator<Item = Findings> {
    (0..count).map(move |seed| World { slots: [4, 1][seed as usize % 2], ..World::new(40, 40, seed, seconds) }.tune())
}

#[test]
fn identical_candidates_rarely_give_a_winner() {
    let false_winners = searches(1000, |_| 1.0).filter(|findings| findings.winner().is_some()).count();
    println!("{false_winners} false winners in 1000");
    assert!(false_winners <= 50, "{false_winners}");
}

#[test]
fn a_coarse_noisy_number_is_rarely_taken_for_exact() {
    let verdict = |seed| {
        let (mut world, random) = (World::new(8, 8, seed, |_| 1.0), RefCell::new(fastrand::Rng::with_seed(seed)));
        world.plan.aims = vec![SIZE];
        world.size = Box::new(move |_| if random.borrow_mut().u8(..3) == 0 { 10.0 } else { 11.0 });
        world.tune().verdict
    };
    let verdicts: Vec<_> = (0..1000).map(verdict).collect();
    let [exact, better] = [Verdict::Exact, Verdict::Better].map(|of| verdicts.iter().filter(|&&it| it == of).count());
    println!("{exact} falsely exact and {better} falsely better in 1000");
    assert!(exact <= 10 && exact + better <= 50, "{exact} {better}");
}

#[test]
fn one_config_that_gains_a_tenth_is_usually_found() {
    let all = searches(200, |call| if call.x == 17 { 0.9 } else { 1.0 });
    let found =
        all.filter(|findings| findings.verdict == Verdict::Better && findings.winner().map(x) == Some(17)).count();
    println!("found in {found} of 200");
    assert!(found >= 140, "{found}");
}

#[test]
fn a_gain_that_several_share_is_found_and_its_interval_holds_the_truth() {
    let all = searches(200, |call| if call.x % 8 == 1 { 0.9 } else { 1.0 });
    let right: Vec<_> = all.filter(|findings| findings.winner().is_some_and(|config| x(config) % 8 == 1)).collect();
    let holds = |findings: &&Findings| {
        let (gain, [low, high]) = (findings.gains[0], findings.gains[0].interval.unwrap());
        (low..=high).contains(&(0.9 * gain.baseline))
    };
    let covered = right.iter().filter(holds).count();
    println!("found in {} of 200, and the interval holds in {covered}", right.len());
    assert!(right.len() >= 185 && covered * 100 >= right.len() * 88);
}
