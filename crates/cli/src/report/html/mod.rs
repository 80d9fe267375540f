//! `--html`: one page that needs no other file, no network and no script.
//!
//! A section is a file with one function from [`Sources`] to [`parts`], and a line in [`SECTIONS`].

mod axis;
mod model;
mod palette;
mod parts;
mod plot;
mod regions;
mod sizes;
mod study;
mod timeline;

use anyhow::Result;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use trimtab_space::home::Home;

use super::LastRun;
use crate::words::{harmless, shortened};
use parts::{LONGEST_NAME, Missing, Section};
use study::Search;

type Build = fn(&Sources) -> Result<Section, Missing>;

/// Each section's anchor and title, in order.
const SECTIONS: &[(&str, &str, Build)] = &[
    ("regions", "Time per region", regions::section),
    ("timeline", "Choices and load over time", timeline::section),
    ("sizes", "Cost against size", sizes::section),
    ("tuning", "Tuning run", study::section),
    ("model", "The model", model::section),
];

/// Templates whose names end in `.html` escape all that they are given.
const TEMPLATES: [(&str, &str); 4] = [
    ("page.html", include_str!("templates/page.html")),
    ("blocks.html", include_str!("templates/blocks.html")),
    ("drawings.html", include_str!("templates/drawings.html")),
    ("style.css", include_str!("templates/style.css")),
];

/// What sections are made from.
pub struct Sources<'a> {
    home: &'a Home,
    run: Option<&'a LastRun>,
    search: Result<Option<Search>>,
    /// Whether no list of regions may be cut short.
    all: bool,
}

impl Sources<'_> {
    /// The last run, for a section that is about its regions.
    fn regions_run(&self) -> Result<&LastRun, Missing> {
        let command = Some("trimtab run -- CMD");
        let run = self.run.ok_or(Missing { why: "No run is recorded.".into(), command })?;
        match run.summary.regions.is_empty() {
            true => Err(Missing { why: "The last run showed no OpenMP region.".into(), command }),
            false => Ok(run),
        }
    }
}

/// The page. Only a study that was asked for must exist.
pub fn render(home: &Home, run: Option<&LastRun>, study: Option<i64>, all: bool) -> Result<String> {
    let search = match Search::load(home, study) {
        Err(error) if study.is_some() => return Err(error),
        search => search,
    };
    let sources = Sources { home, run, search, all };
    let (mut shown, mut missing, mut programs) = (Vec::new(), Vec::new(), Vec::new());
    for &(id, title, build) in SECTIONS {
        match build(&sources) {
            Ok(mut section) => {
                section.programs.retain(|program| !programs.contains(program));
                programs.append(&mut section.programs);
                shown.push(context! { id, title, ..Value::from_serialize(section) });
            }
            Err(absence) => missing.push(context! { id, title, ..Value::from_serialize(absence) }),
        }
    }
    let subject = shortened(&programs.join(" and "), LONGEST_NAME);

    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    // Control characters and changes of direction could garble the text around a name.
    environment.set_formatter(|out, state, value| match value.as_str().filter(|_| !value.is_safe()) {
        Some(text) => minijinja::escape_formatter(out, state, &harmless(text).into()),
        None => minijinja::escape_formatter(out, state, value),
    });
    TEMPLATES.iter().try_for_each(|(name, source)| environment.add_template(name, source))?;
    let (written, version) = (moment(trimtab_store::time::now()), env!("CARGO_PKG_VERSION"));
    Ok(environment.get_template("page.html")?.render(context! { subject, written, version, shown, missing })?)
}

/// Unix milliseconds as `2027-01-04 17:03 UTC`.
fn moment(at: u64) -> String {
    format!("{} UTC", trimtab_store::time::text(at)[..16].replace('T', " "))
}
