//! Failures, changed output, and several inputs and objectives.

use trimtab_tune::session::{Cause, Findings, Verdict};

use crate::world::{SIZE, TIME, World, x};

fn cause(findings: &Findings, of: i64) -> Option<Cause> {
    findings.trials.iter().find(|trial| x(&trial.config) == of).unwrap().setback.as_ref().map(|(cause, _)| *cause)
}

#[test]
fn a_failing_baseline_stops_the_search_at_once() {
    let mut world = World { slots: 4, ..World::new(10, 10, 1, |_| f64::NAN) };
    assert_eq!(world.try_tune().unwrap_err().to_string(), "the baseline failed: it crashed");
    assert_eq!((world.stored.len(), world.elapsed), (0, 0.1));
}

#[test]
fn crashes_hangs_and_wrong_answers_do_not_win() {
    for (aim, hang, limit) in [(TIME, Cause::CutShort, 4.5), (SIZE, Cause::TimedOut, 30.0)] {
        let mut world = World::new(5, 5, 2, |call| [1.0, f64::NAN, f64::INFINITY, 0.1, 0.7][call.x as usize]);
        world.plan.aims = vec![aim];
        world.size = Box::new(|call| [9.0, 1.0, 1.0, 1.0, 5.0][call.x as usize]);
        world.prints = Box::new(|call| if call.x == 3 { "wrong\n" } else { "right\n" }.into());
        let findings = world.tune();
        assert_eq!([1, 2, 3].map(|x| cause(&findings, x)), [Cause::Crashed, hang, Cause::WrongOutput].map(Some));
        assert_eq!(findings.winner().map(x), Some(4));
        assert!(world.stored.iter().all(|trial| trial.seconds < limit));
    }
}

#[test]
fn output_that_later_changes_for_the_baseline_too_is_forgiven() {
    let mut world = World::new(12, 12, 3, |_| 1.0);
    world.plan.inputs = vec!["a".into(), "b".into()];
    world.prints = Box::new(|call| format!("day {}\nright\n", if call.now < 12.0 { "Monday" } else { "Tuesday" }));
    let findings = world.tune();
    assert!(world.stored.iter().any(|trial| trial.note.is_some()));
    assert_eq!(findings.trials.iter().filter(|trial| trial.costs.is_some()).count(), 12);
}

#[test]
fn a_winner_that_fails_when_run_again_gives_way() {
    let mut world = World::new(3, 3, 4, |call| match call.x {
        1 if call.now > 8.0 => f64::NAN,
        other => [1.0, 0.3, 0.6][other as usize],
    });
    let findings = world.tune();
    assert_eq!((cause(&findings, 1), findings.winner().map(x)), (None, Some(2)));
}

#[test]
fn several_inputs_make_one_score_and_show_a_regression() {
    let mut world = World::new(3, 3, 5, |call| [[1.0, 10.0], [1.5, 2.0], [0.9, 9.0]][call.x as usize][call.input]);
    world.plan.inputs = vec!["small".into(), "large".into()];
    let findings = world.tune();
    assert_eq!((findings.verdict, findings.winner().map(x)), (Verdict::Better, Some(1)));
    let factors: Vec<_> = findings.input_gains.iter().map(|gain| gain.factor(gain.cost).unwrap()).collect();
    assert!(factors[0] < 0.8 && factors[1] > 4.0, "{factors:?}");
}

#[test]
fn several_objectives_give_the_front() {
    let mut world = World::new(5, 5, 6, |call| [2.0, 1.0, 4.0, 8.0, 3.0][call.x as usize]);
    world.plan.aims = vec![TIME, SIZE];
    world.size = Box::new(|call| [50.0, 90.0, 30.0, 40.0, 60.0][call.x as usize]);
    let findings = world.tune();
    let front: Vec<_> = findings.front.iter().map(|(config, costs)| (config.as_ref().map(x), costs[1])).collect();
    assert_eq!(front, [(Some(1), 90.0), (None, 50.0), (Some(2), 30.0)]);
    assert_eq!(findings.winner().map(x), Some(1));
}
