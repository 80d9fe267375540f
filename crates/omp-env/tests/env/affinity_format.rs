use proptest::prelude::*;
use trimtab_omp_env::{AffinityFields, format_affinity};

use crate::seeded;

fn expand(format: &str) -> Result<String, String> {
    let fields = AffinityFields {
        team_num: 1,
        num_teams: 2,
        level: 3,
        thread_num: 4,
        num_threads: 5,
        ancestor_thread_num: -1,
        pid: 77,
        native_thread: 0xbeef,
        host: "node".into(),
        cpus: [0, 1, 5].into_iter().collect(),
    };
    format_affinity(format.as_bytes(), &fields).map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn each_field_has_two_names() {
    let long = "%{team_num} %{num_teams} %{nesting_level} %{thread_num} %{num_threads} %{ancestor_tnum} \
                %{process_id} %{native_thread_id} %{host} %{thread_affinity} %%";
    for format in ["%t %T %L %n %N %a %P %i %H %A %%", long] {
        assert_eq!(expand(format).unwrap(), "1 2 3 4 5 -1 77 0xbeef node 0-1,5 %");
    }
}

#[test]
fn only_numbers_are_padded_with_zeros() {
    assert_eq!(expand("%5a|%.5a|%0.5a|%1a").unwrap(), "-1   |   -1|-0001|-1");
    assert_eq!(expand("%8i|%.8i|%0.8i").unwrap(), "0xbeef  |  0xbeef|0x00beef");
    assert_eq!(expand("%6H|%0.6{host}|%0.6A").unwrap(), "node  |  node| 0-1,5");
}

#[test]
fn bad_and_huge_formats_are_refused() {
    for format in ["%", "%z", "%05n", "%.n", "%0.0n", "%5%", "%{nope}", "%{host", "%99999999999999999999999n"] {
        assert!(expand(format).is_err(), "{format}");
    }
    assert!(expand(&"%900000n".repeat(1000)).is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_format_gives_bounded_text_or_one_line(format in r"(%(0?\.)?[0-9]{0,7}([tnAi%]|\{host\}?)?|(?s:.)){0,5}") {
        match expand(&format) {
            Ok(text) => prop_assert!(text.len() < 2 << 20),
            Err(line) => prop_assert!(!line.contains(char::is_control)),
        }
    }
}
