use proptest::prelude::*;
use trimtab_omp_env::{Bind, Settings};

use crate::{accepted, assert_refused, parse, seeded};

fn listed(settings: &Settings) -> String {
    settings.places.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn lists_expand_intervals_and_exclusions() {
    for (text, expected) in [
        ("{0:2}:3:2", "0-1 2-3 4-5"),
        (" { 5 : 3 : -2 } , 0 ", "1,3,5 0"),
        ("2:3:-1", "2 1 0"),
        ("{0}:2:0", "0 0"),
        ("{!1,0,1}", "0"),
        ("{0},{0},{1},!{0}", "0 1"),
        ("{6:4},{20}", "6-7"),
    ] {
        let settings = accepted(&[("OMP_PLACES", text)]);
        assert_eq!(listed(&settings), expected, "{text}");
        assert_eq!(settings.bind, [Bind::True]);
    }
}

#[test]
fn each_name_covers_every_cpu_once() {
    for name in ["threads", "Cores", "ll_caches", "numa_domains", "sockets"] {
        let places = accepted(&[("OMP_PLACES", name)]).places;
        let mut cpus: Vec<u32> = places.iter().flat_map(|place| place.iter()).collect();
        cpus.sort_unstable();
        assert_eq!(cpus, [0, 1, 2, 3, 4, 5, 6, 7], "{name}");
        assert_eq!(accepted(&[("OMP_PLACES", &format!("{name} ( 1 )"))]).places, places[..1]);
    }
}

#[test]
fn bad_and_huge_lists_are_refused() {
    assert_refused("OMP_PLACES", &["", "{}", "{0", "0,", "{0:0}", "{20}", "{1}:3:-1", "{0,!1}", "0,!1", "cores(0)"]);
    assert_refused("OMP_PLACES", &["{0:4000000000:0}", "{0}:4000000000:0", "{0:8000}:8000:0", "{0,!0}:4000000000"]);
    assert_refused("GOMP_CPU_AFFINITY", &["", "3-1", "0-3:0", "0,", "0-4000000000", "0-8000 0-8000"]);
}

#[test]
fn the_variables_give_way_to_each_other() {
    let gnu = ("GOMP_CPU_AFFINITY", "1 0-5:2,9");
    assert_eq!(listed(&accepted(&[gnu])), "1 0 2 4 9");
    assert_eq!(listed(&accepted(&[gnu, ("OMP_PLACES", "3")])), "3");
    assert_eq!(listed(&accepted(&[gnu, ("OMP_PLACES", "3"), ("OMP_PROC_BIND", "false")])), "");
    assert_eq!(accepted(&[("OMP_PROC_BIND", "spread")]).places, accepted(&[("OMP_PLACES", "threads")]).places);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_list_gives_usable_places_or_a_complaint(
        text in r"(!?(\{(!?[0-9](:[0-9]{1,5}(:-?[0-9]{1,4})?)?,?){1,3}\}|[0-9])(:[0-9]{1,10}(:-?[0-9])?)?,?){1,3}"
    ) {
        let (settings, complaints) = parse(&[("OMP_PLACES", &text)]);
        prop_assert_eq!(settings.places.is_empty(), complaints.len() == 1);
        prop_assert!(settings.places.iter().all(|place| place.iter().last().is_some_and(|cpu| cpu < 8)));
    }
}
