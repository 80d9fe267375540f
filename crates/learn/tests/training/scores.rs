use tempfile::tempdir;
use trimtab_learn::{SiteNames, assess};
use trimtab_space::model::{Action, Advice, Door, Mode, Model, Objective, Rule, Stage, Tree};

use crate::world::{Kernel, record};
use crate::{assert_near, evidence};

/// One thread takes 1, 42 and 1000 µs for these, and two take 20.5, 41 and 520.
const SIZES: [f32; 3] = [1e3, 42e3, 1e6];

fn always_serial() -> Model {
    let tree = Tree::of(Advice { action: Action::SERIAL, confidence: 1.0, cases: 1 });
    let rule = |&stage| Rule { door: Door::Region, stage, covers: Vec::new(), tree: tree.clone() };
    Model { rules: Stage::ALL.iter().map(rule).collect(), ..Model::empty(Objective::Time, 2) }
}

#[test]
fn each_program_and_load_counts_alike() {
    let (dir, kernel) = (tempdir().unwrap(), Kernel::new("aa", 0));
    record(dir.path(), "app", 0, Mode::Exploring, &kernel.explore(&SIZES, 0));
    record(dir.path(), "app", 1, Mode::Exploring, &kernel.explore(&SIZES[..1], 1));
    let assessment = assess(&evidence(dir.path()), Some(&always_serial()), &SiteNames::new()).unwrap();

    let idle = assessment.model.loads[0].stages.timed.unwrap();
    assert_near(idle.speed, 562.0 / 1043.0);
    assert_near(idle.right, 2.0 / 3.0);
    assert_near(assessment.model.overall.first.unwrap().speed, (562.0 / 1043.0 + 1.0) / 2.0);
    assert_eq!(assessment.fixed.name, "a thread for each free core, spinning");
    assert_near(assessment.fixed.overall.timed.unwrap().speed, (562.0 / 581.5 + 1.0) / 2.0);
}

#[test]
fn what_a_run_chose_is_priced_with_the_explored_costs() {
    let (dir, kernel) = (tempdir().unwrap(), Kernel::new("aa", 0));
    record(dir.path(), "app", 0, Mode::Exploring, &kernel.explore(&SIZES, 0));
    let serial = Action::SERIAL.resolve(Door::Region, &kernel.features(1.0, 0));
    let mut chosen = [1e3, 1e6, 2e8].map(|size| kernel.sample(size, 0, serial));
    chosen[1].total_ns *= 2;
    record(dir.path(), "app", 0, Mode::Frozen, &chosen);

    let [real] = &assess(&evidence(dir.path()), None, &SiteNames::new()).unwrap().real[..] else { panic!() };
    assert_eq!((real.mode, real.priced.right, real.unmeasured), (Mode::Frozen, 0.5, 0.0));
    assert_near(real.priced.speed, 521.0 / 1001.0);
    assert_near(real.fixed_speed, 521.0 / 540.5);
    assert_near(real.measured_speed, 521.0 / 2001.0);
    assert_near(real.coverage, 2001.0 / 202_001.0);
}
