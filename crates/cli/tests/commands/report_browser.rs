//! The page in headless Chromium, with names that look like markup in every place that takes one.

use std::fs;

use object::{Object, ObjectSymbol};
use serde_json::{Value, json};
use trimtab_space::Site;
use trimtab_space::model::{Action, Advice, Door, Feature, Known, Model, Objective, Rule, Stage, Tree};
use trimtab_space::record::{ProcessRecord, RegionRecord};

use crate::report::region;
use crate::report_sources::{page, rank, save_recording, save_run, save_study, sizes};
use crate::sandbox::{Sandbox, stdout};

const MARKUP: &str = r#"</script></title></svg>"'><img src=x onerror=alert(1)>&amp;{{ 7*7 }}"#;
const TEMPLATE: [&str; 2] =
    ["_ZN2ns1GISt6vectorIdSaIdEEE5relaxEi._omp_fn.0", "ns::G<std::vector<double, std::allocator<double> > >::relax #0"];

/// Two regions of a real file, whose symbols are [`MARKUP`] and [`TEMPLATE`].
fn regions(sandbox: &Sandbox) -> Vec<RegionRecord> {
    sandbox.compile("int other(void) { return 1; } int main(void) {}", "-Wl,--build-id=0xabcd");
    let renames = [format!("--redefine-sym=main={MARKUP}"), format!("--redefine-sym=other={}", TEMPLATE[0])];
    assert!(sandbox.process("objcopy").args(renames).arg("app").status().unwrap().success());
    let data = fs::read(sandbox.path("app")).unwrap();
    let file = object::File::parse(&data[..]).unwrap();
    let named = |symbol| {
        let mut region = RegionRecord {
            site: Site { module: "abcd".into(), offset: file.symbol_by_name(symbol).unwrap().address() },
            module_path: sandbox.path("app").display().to_string(),
            not_carried: Some(MARKUP.into()),
            sizes: sizes(),
            ..region(0, symbol.len() as f64)
        };
        region.choices[0].why = MARKUP.into();
        region
    };
    [MARKUP, TEMPLATE[0]].map(named).into()
}

fn model() -> Model {
    let leaf = |confidence| Tree::of(Advice { action: Action::SERIAL, confidence, cases: 40 });
    let by_work = Tree::split(Feature::WorkNs as u8, 6000.0, leaf(0.25), leaf(1.0));
    let tree = Tree::split(Feature::ALL.len() as u8, 3.0, leaf(0.9), by_work);
    let rules = vec![Rule { door: Door::Region, stage: Stage::Timed, covers: Vec::new(), tree }];
    Model {
        about: vec![("programs".into(), MARKUP.into())],
        extras: vec![format!("app:{MARKUP}")],
        known: vec![Known { name: MARKUP.into(), sites: Vec::new(), likeness: Vec::new(), rules: rules.clone() }],
        rules,
        ..Model::empty(Objective::Time, 2)
    }
}

/// What `probe.html` finds in the page, in a frame as narrow as a telephone.
fn inspect(sandbox: &Sandbox) -> Value {
    fs::write(sandbox.path("probe.html"), include_str!("programs/probe.html")).unwrap();
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --allow-file-access-from-files --user-data-dir=profile";
    // Chromium refuses to start as root with its sandbox on.
    let as_root = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let command = format!("HOME=$PWD chromium {flags} {as_root} --dump-dom \"file://$PWD/probe.html\"");
    let dom = stdout(&sandbox.shell(&command).assert().success());
    serde_json::from_str(dom.split("<output>").nth(1).and_then(|rest| rest.split('<').next()).expect(&dom)).unwrap()
}

#[test]
fn the_page_is_drawn_and_names_stay_text() {
    let sandbox = Sandbox::new();
    let regions = regions(&sandbox);
    let record =
        |index| ProcessRecord { host: MARKUP.into(), notes: vec![MARKUP.into()], ..rank(index, regions.clone()) };
    save_run(&sandbox, &[0, 1].map(record));
    save_recording(&sandbox, "\"><img src=x>", "<img src=x>.rs:1:1");
    save_study(&sandbox, MARKUP, MARKUP, ["time", &format!("max:{}", &MARKUP[..50])], 40, 1);
    fs::write(sandbox.home().path().join("model.txt"), model().to_string()).unwrap();
    page(&sandbox, "");

    let found = inspect(&sandbox);
    assert_eq!(found["sections"], json!(["regions", "timeline", "sizes", "tuning", "model"]));
    for field in ["foreign", "handlers", "links", "requests", "blank", "overflowing"] {
        assert_eq!(found[field], json!([]), "{field}");
    }
    for (place, text) in [
        ("title", MARKUP),
        ("#regions .name", MARKUP),
        ("#regions .name", TEMPLATE[1]),
        ("#regions .bar li", MARKUP),
        ("#timeline .name", MARKUP),
        ("#sizes h3", TEMPLATE[1]),
        ("#sizes h3", "<img src=x>.rs:1:1"),
        ("#sizes svg title", MARKUP),
        ("#sizes text.mark", "crossover"),
        ("#tuning td", MARKUP),
        ("#tuning svg title", MARKUP),
        ("#tuning h3", "Pareto front"),
        ("#tuning [aria-label]", &MARKUP[..50]),
        ("#model .question", MARKUP),
        ("#model .question", "6.00 µs"),
        ("#model .leaf", "25% confidence, 40 cases"),
        ("#model h3", MARKUP),
    ] {
        let texts = found["texts"][place].as_array().unwrap();
        assert!(texts.iter().any(|found| found.as_str().unwrap().contains(text)), "no {text} in {place}: {texts:?}");
    }
}
