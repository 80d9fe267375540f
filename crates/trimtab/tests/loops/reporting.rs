//! What `report` says.

use trimtab::*;

use crate::alone::alone;
use crate::meeting::Meeting;

#[test]
fn each_place_and_size_class_is_listed_once_in_order_for_this_thread_only() {
    let line = line!() + 1;
    let launch = |len| forall(0..len, |_| ());
    [1000, 100, 127, 128, 1].into_iter().for_each(launch);
    std::thread::spawn(move || launch(50)).join().unwrap();
    let report = report();
    assert_eq!(Vec::from_iter(report.iter().map(|site| site.sizes.clone())), [96..=127, 128..=191, 768..=1023]);
    assert!(report.iter().all(|site| (site.place.file(), site.place.line()) == (file!(), line)));
}

#[test]
fn a_slow_loop_is_reported_with_its_threads() {
    alone(|| {
        (0..3).for_each(|_| forall(0..40, |_| Meeting::default().linger()));
        assert_eq!(report()[0].threads > 1, max_threads() > 1);
    });
}

#[test]
fn a_line_reads_as_a_sentence() {
    forall(0..100, |_| ());
    let mut site = report().remove(0);
    for (pace, text) in [
        ((1, false, false), "serial"),
        ((4, true, false), "4 threads, balanced"),
        ((2, false, true), "2 threads, one block each, tiled"),
    ] {
        (site.threads, site.is_balanced, site.is_tiled) = pace;
        assert_eq!(site.to_string(), format!("{}, 96 to 127 items: {text}", site.place));
    }
}

#[test]
fn a_search_that_always_stops_early_is_tuned() {
    alone(|| {
        assert_eq!(try_forall(0..100, |i| if i == 50 { Err(i) } else { Ok(()) }), Err(50));
        assert_eq!(report().len(), 1);
    });
}
