use std::fs;

use tempfile::tempdir;
use trimtab_space::model::{Action, Door, Feature, Mode, Objective, Setting, Share};
use trimtab_space::recording::Sample;

use crate::world::{HAND_OVER_NS, Kernel, record};
use crate::{assert_near, evidence};

fn settings(kernel: Kernel, beside: u32) -> [Setting; 2] {
    Action::settings(Door::Region, &kernel.features(1.0, beside))[..2].try_into().unwrap()
}

#[test]
fn runs_merge_by_size_class_and_are_compared_for_each_iteration() {
    let (dir, kernel) = (tempdir().unwrap(), Kernel::new("aa", 0));
    let [serial, threaded] = settings(kernel, 0);
    record(dir.path(), "app", 0, Mode::Exploring, &[kernel.sample(1100.0, 0, serial), kernel.sample(90.0, 0, serial)]);
    record(dir.path(), "app", 0, Mode::Exploring, &[kernel.sample(1900.0, 0, threaded)]);
    record(dir.path(), "app", 0, Mode::Tuned, &[kernel.sample(90.0, 0, threaded)]);
    record(dir.path(), "other", 0, Mode::Exploring, &[kernel.sample(90.0, 0, threaded)]);

    let cases = evidence(dir.path()).cases;
    assert_eq!(
        cases.iter().map(|case| (&*case.program, case.costs.len())).collect::<Vec<_>>(),
        [("app", 1), ("app", 2), ("other", 1)]
    );
    let case = &cases[1];
    let worst = (950.0 + f64::from(HAND_OVER_NS)) * 1500.0 / 1900.0;
    assert_eq!((case.launches, case.features[Feature::WorkNs], case.features[Feature::ItemNs]), (2000.0, 1500.0, 1.0));
    assert_near(case.price(serial, Objective::Time), 1500.0);
    assert_near(case.price(threaded, Objective::Time), worst);
    assert_near(case.price(threaded, Objective::Efficiency), 2.0 * worst * worst / 1500.0);
    let unmeasured = Action { share: Share::Cores, ..Action::SERIAL }.resolve(Door::Region, &case.features);
    assert_near(case.price(unmeasured, Objective::Time), worst);
}

#[test]
fn a_stall_is_shared_among_the_brief_sites_of_its_setting() {
    let (dir, kernels) = (tempdir().unwrap(), [0, 7].map(|number| Kernel::new("aa", number)));
    let mut samples = kernels.map(|kernel| kernel.sample(100.0, 1, settings(kernel, 1)[0]));
    samples[0].total_ns += 4_000_000;
    record(dir.path(), "app", 1, Mode::Exploring, &samples);
    let cases = evidence(dir.path()).cases;
    let [hit, missed] = [0, 1].map(|index| cases[index].costs[0].ns);
    assert_near(hit + missed, 4200.0);
    assert!(hit > missed && hit < 1.02 * missed);
    assert_eq!(cases[0].features[Feature::WorkNs], 100.0);
}

#[test]
fn first_launches_count_only_where_there_are_no_others() {
    let (dir, [often, once]) = (tempdir().unwrap(), [0, 7].map(|number| Kernel::new("aa", number)));
    let cold = |sample: Sample| Sample { is_cold: true, launches: 1, ..sample };
    let first = [often, once].into_iter().flat_map(|kernel| kernel.explore(&[100.0], 0)).map(cold);
    record(dir.path(), "app", 0, Mode::Exploring, &first.chain(often.explore(&[100.0], 0)).collect::<Vec<_>>());
    let works: Vec<_> = evidence(dir.path()).cases.iter().map(|case| case.features[Feature::WorkNs]).collect();
    assert_eq!(works, [100.0, 100_000.0]);
}

#[test]
fn a_table_reads_alike_however_it_was_saved_and_a_damaged_one_is_skipped_whole() {
    let (dir, kernel) = (tempdir().unwrap(), Kernel::new("aa", 0));
    let path = record(dir.path(), "app", 0, Mode::Exploring, &kernel.explore(&[100.0, 1e5], 0)).tables().remove(0);
    let (text, cases) = (fs::read_to_string(&path).unwrap(), format!("{:?}", evidence(dir.path()).cases));
    let read = |text: &str| {
        fs::write(&path, text).unwrap();
        evidence(dir.path())
    };
    for saved in [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\n\n"),
        text.replace("spin", "SPIN"),
    ] {
        assert_eq!(format!("{:?}", read(&saved).cases), cases);
    }
    for (damaged, cause) in [
        (String::new(), "its first line is not"),
        (text.replace("observations 1", "observations 2"), "its first line is not"),
        (text.replace('\t', ";"), "no tab-separated column \"door\""),
        (text[..text.len() - 20].into(), "fields for 37 columns"),
        (text.replacen("\t1000\t", "\t-1\t", 1), "line 3: launches cannot be \"-1\""),
        (text.replace("aa+0", ""), "line 3: it names no site"),
        (text.replace("\t30\t", "\tinf\t"), "instructions cannot be \"inf\""),
        (text.replace("\tcores\t", "\tcpus\t"), "cores is not from 1"),
    ] {
        let evidence = read(&damaged);
        assert!(evidence.cases.is_empty() && evidence.skipped[0].contains(cause), "{:?}", evidence.skipped);
    }
}
