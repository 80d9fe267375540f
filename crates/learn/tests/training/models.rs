use std::path::Path;

use tempfile::tempdir;
use trimtab_learn::{DEFAULT, Method, Options, SiteNames, Training, Unit, assess, slots_of, train};
use trimtab_space::model::{Door, Feature, Features, Mode, Model, Objective};
use trimtab_space::recording::Sample;

use crate::evidence;
use crate::world::{Kernel, record, record_corpus, record_program, sizes};

const GENERAL: Options = Options { method: Some(Method::LostTime), objective: Objective::Time, is_general: true };
const WITH_SITES: Options = Options { is_general: false, ..GENERAL };

fn trained(dir: &Path, options: Options) -> Training {
    let training = train(&evidence(dir), options, &SiteNames::new()).unwrap();
    assert_eq!(training.model.to_string().parse(), Ok(training.model.clone()));
    training
}

fn timed(kernel: Kernel, iterations: f32, beside: u32) -> Features {
    let mut features = kernel.features(iterations, beside);
    features.set_size(iterations, iterations * kernel.item_ns);
    features
}

fn threads(model: &Model, kernel: Kernel, features: Features) -> Option<u32> {
    let advice = model.advise(Door::Region, model.find(&kernel.site()), &features)?;
    Some(advice.action.resolve(Door::Region, &features).config.threads)
}

#[test]
fn the_tree_finds_the_crossovers_from_work_size_and_load_alone() {
    let dir = tempdir().unwrap();
    record_corpus(dir.path());
    let Training { model, left_out, candidates, fixed, .. } = trained(dir.path(), GENERAL);
    let unseen = Kernel::new("zz", 14);
    let chosen = [(2e4, 0), (8e4, 0), (1e6, 1), (1e7, 1)]
        .map(|(size, beside)| threads(&model, unseen, timed(unseen, size, beside)));
    assert_eq!(chosen, [1, 2, 1, 2].map(Some));
    assert_eq!([1e2, 1e6].map(|size| threads(&model, unseen, unseen.features(size, 0))), [Some(1), Some(2)]);
    let general = [Feature::WorkNs, Feature::Operations, Feature::Contended].map(|feature| feature as u8);
    assert!(slots_of(&model.rules[1].tree).iter().all(|slot| general.contains(slot)));

    let [tree, fixed] = [&candidates[1], &fixed].map(|scores| scores.overall.timed.unwrap());
    assert!(tree.speed > 0.995 && tree.right > 0.97 && fixed.right < 0.7, "{tree:?} {fixed:?}");
    assert!(left_out == Unit::Program && model.known.is_empty());
}

#[test]
fn every_method_learns_what_its_features_can_show() {
    let dir = tempdir().unwrap();
    record_corpus(dir.path());
    let training = trained(dir.path(), Options { method: None, ..GENERAL });
    let right =
        |name| training.candidates.iter().find(|scores| scores.name == name).unwrap().overall.timed.unwrap().right;
    assert!(right("apollo") > 0.9 && right("counters") > 0.85, "{:?}", training.model.about);
    // It sees the load, but not the size.
    assert!((0.5..0.75).contains(&right("co-running")), "{:?}", training.model.about);
    assert_eq!(training.kept, "lost-time");
}

#[test]
fn programs_that_contradict_each_other_score_badly_when_left_out() {
    let dir = tempdir().unwrap();
    for (build, shared) in [("aa", 0.5), ("bb", -0.5)] {
        record_program(dir.path(), build, &[Kernel { shared, ..Kernel::new(build, 0) }], &sizes());
    }
    let training = trained(dir.path(), WITH_SITES);
    let [left_out, fitted] =
        [&training.candidates[1], &training.fitted].map(|scores| scores.overall.timed.unwrap().speed);
    assert!(left_out < 0.75 && fitted > 0.99, "{left_out} {fitted}");
}

#[test]
fn efficiency_gives_up_a_thread_that_gains_little() {
    let (dir, kernel) = (tempdir().unwrap(), Kernel { shared: 0.2, ..Kernel::new("aa", 0) });
    record_program(dir.path(), "app", &[kernel], &sizes());
    let chosen = |objective| {
        threads(&trained(dir.path(), Options { objective, ..GENERAL }).model, kernel, timed(kernel, 1e7, 0))
    };
    assert_eq!([Objective::Time, Objective::Efficiency].map(chosen), [Some(2), Some(1)]);
}

#[test]
fn rules_are_silent_beyond_what_was_recorded() {
    let (dir, other) = (tempdir().unwrap(), Kernel::new("zz", 0));
    let samples: Vec<_> = (0..3).flat_map(|number| Kernel::new("aa", number).explore(&[100.0], 0)).collect();
    record(dir.path(), "app", 0, Mode::Exploring, &samples);
    let Training { model, left_out, .. } = trained(dir.path(), GENERAL);
    assert_eq!((left_out, threads(&model, other, timed(other, 200.0, 0))), (Unit::Site, Some(1)));
    for beyond in [timed(other, 1e7, 0), timed(other, 200.0, 1), other.features(1e7, 0), other.features(f32::NAN, 0)] {
        assert_eq!(threads(&model, other, beyond), None);
    }
}

#[test]
fn where_the_built_in_model_is_as_good_only_sites_are_stored_and_they_scale_to_other_inputs() {
    let (dir, kernel) = (tempdir().unwrap(), Kernel::new("aa", 0));
    record(dir.path(), "app", 0, Mode::Exploring, &kernel.explore(&[50.0], 0));
    let Training { model, kept, .. } = trained(dir.path(), Options { method: None, ..WITH_SITES });
    assert!(kept == DEFAULT && model.rules.is_empty());
    assert_eq!([2.0, 50.0, 1e7].map(|size| threads(&model, kernel, kernel.features(size, 0))), [1, 1, 2].map(Some));
}

#[test]
fn an_application_feature_tells_inputs_apart() {
    let (dir, kernel) = (tempdir().unwrap(), Kernel::new("aa", 0));
    for (deck, shared) in [("app:deck=even", 0.5), ("app:deck=locked", -0.5)] {
        let tag = |sample| Sample { extras: vec![(deck.into(), 1.0)], ..sample };
        let samples: Vec<_> = Kernel { shared, ..kernel }.explore(&[1e6], 0).into_iter().map(tag).collect();
        record(dir.path(), "app", 0, Mode::Exploring, &samples);
    }
    let training = trained(dir.path(), WITH_SITES);
    assert_eq!(training.fitted.overall.lost().max(1e-9), 1e-9);
}

#[test]
fn a_rebuilt_region_is_recognised_and_a_different_one_is_not() {
    let [old, new] = [(); 2].map(|()| tempdir().unwrap());
    let kernels = |build| (0..6).map(|number| Kernel::new(build, number)).collect::<Vec<_>>();
    let rebuilt: Vec<_> =
        kernels("bb").into_iter().map(|kernel| Kernel { item_ns: kernel.item_ns * 1.2, ..kernel }).collect();
    record_program(old.path(), "app", &kernels("aa"), &[1e3, 1e6]);
    record_program(new.path(), "app", &rebuilt, &[1e4]);
    let names =
        [kernels("aa"), rebuilt].concat().iter().map(|kernel| (kernel.site(), format!("f{}", kernel.number))).collect();

    let Training { model, recognition, .. } = train(&evidence(old.path()), WITH_SITES, &names).unwrap();
    let after = assess(&evidence(new.path()), Some(&model), &names).unwrap().recognition;
    assert_eq!(
        [recognition, after].map(|found| found.map(|found| (found.cases, found.right))),
        [Some((6, 6)), Some((12, 12))]
    );
    assert!(slots_of(model.recogniser.as_ref().unwrap()).len() <= 7);
    let slow = Kernel { item_ns: 5000.0, ..Kernel::new("zz", 0) };
    assert_eq!(model.recognise(&timed(slow, 1e3, 0)), None);
}

#[test]
fn counters_tell_apart_regions_of_the_same_code() {
    let (dir, kernels) = (tempdir().unwrap(), ["aa", "bb"].map(|build| Kernel::new(build, 0)));
    for (kernel, misses) in kernels.iter().zip([0.1, 40.0]) {
        let count = |sample| Sample { extras: vec![("counter:cache_misses".into(), misses)], ..sample };
        record(
            dir.path(),
            kernel.build,
            0,
            Mode::Exploring,
            &kernel.explore(&sizes(), 0).into_iter().map(count).collect::<Vec<_>>(),
        );
    }
    let Training { model, recognition, .. } = trained(dir.path(), WITH_SITES);
    assert_eq!(
        (&model.extras[..], recognition.map(|found| found.right)),
        (&["counter:cache_misses".into()][..], Some(8))
    );
    assert!(model.about.iter().any(|(_, fact)| fact == "hardware counters were recorded"));
}

#[test]
fn one_site_teaches_nothing_about_other_programs() {
    let kernel = Kernel::new("aa", 0);
    for (sizes, unit) in [(sizes(), Unit::Size), (vec![2e4], Unit::Everything)] {
        let dir = tempdir().unwrap();
        record(dir.path(), "app", 0, Mode::Exploring, &kernel.explore(&sizes, 0));
        let Training { model, left_out, fitted, .. } = trained(dir.path(), Options { method: None, ..WITH_SITES });
        assert_eq!((left_out, model.rules.len()), (unit, 0));
        assert!(fitted.overall.lost() < 0.01, "{}", fitted.overall);
    }
}

#[test]
fn a_region_is_not_scored_with_what_another_build_of_it_taught() {
    let (dir, builds) = (tempdir().unwrap(), ["aa", "bb"].map(|build| Kernel::new(build, 0)));
    record_program(dir.path(), "app", &builds, &sizes());
    let names = builds.iter().map(|kernel| (kernel.site(), "solve".into())).collect();
    assert_eq!(train(&evidence(dir.path()), GENERAL, &names).unwrap().left_out, Unit::Size);
}
