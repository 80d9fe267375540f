//! Cost against size, and the size from which threads pay.

mod crossover;
mod measured;

use std::collections::BTreeSet;

use trimtab_space::home::Recording;

use super::Sources;
use super::axis::{Axis, Unit};
use super::palette::{PARALLEL, SERIAL};
use super::parts::{Block, Colour, Figure, Key, Missing, Section, Swatch};
use super::plot::Plot;
use crate::report::regions::distinct;
use crate::report::wording;
use crate::words::{count, time};
use crossover::Verdict;
use measured::{Class, Measured};

const MOST_SITUATIONS: usize = 6;
const MOST_SITES: usize = 6;
const MOST_SKIPPED: usize = 8;

pub fn section(sources: &Sources) -> Result<Section, Missing> {
    let recordings = recordings(sources);
    let (recorded, mut skipped) = measured::of_recordings(&recordings);
    // Recordings come first, since they try every way at every size.
    let mut situations: Vec<_> = recorded.into_iter().collect();
    situations.sort_by_key(|(name, _)| !name.ends_with("idle cores"));
    situations.extend(sources.run.map(measured::of_run).unwrap_or_default());

    let overviews = situations.iter().filter_map(|(situation, sites)| overview(situation, sites));
    let (overviews, gists): (Vec<_>, Vec<_>) = overviews.take(MOST_SITUATIONS).unzip();
    let sites = situations.iter().flat_map(|(situation, sites)| sites.iter().map(move |site| (situation, site)));
    let mut curves: Vec<_> = sites.map(|(situation, site)| Curve::new(situation, site)).collect();
    curves.retain(|curve| curve.classes.len() > 1);
    curves.sort_by(|a, b| b.interest().partial_cmp(&a.interest()).unwrap_or(std::cmp::Ordering::Equal));
    let mut drawn = BTreeSet::new();
    curves.retain(|curve| drawn.insert(curve.name));

    let command = "trimtab record -- CMD";
    if overviews.is_empty() && curves.is_empty() {
        let damage = skipped.first().map(|first| format!(" The report {first}.")).unwrap_or_default();
        let why = format!("No region or loop was timed at two sizes, or both on one thread and on several.{damage}");
        return Err(Missing { why, command: Some(command) });
    }
    let how = format!(
        "Threads cost time to start and to wait for, so they pay only from some size on: the crossover. An ordinary \
         run tries few ways, under whatever load it meets; `{command}` tries them all."
    );
    let mut blocks = vec![Block::Text(how), Block::Figures(overviews)];
    blocks.push(Block::Figures(curves.iter().take(MOST_SITES).map(Curve::figure).collect()));
    match curves.len() {
        0 => blocks.push(Block::Text("No region or loop was seen at two numbers of iterations.".into())),
        1..=MOST_SITES => {}
        all => blocks.push(Block::Text(format!("Not drawn: {}.", count(all - MOST_SITES, "more site")))),
    }
    skipped.truncate(MOST_SKIPPED);
    blocks.extend((!skipped.is_empty()).then(|| Block::Notes("Damaged recordings".into(), skipped)));
    let unknown = || "No size was timed both on one thread and on several, so no crossover is known.".into();
    let programs = distinct(recordings.into_iter().map(|recording| recording.about.program));
    Ok(Section { programs, gist: gists.into_iter().next().unwrap_or_else(unknown), blocks })
}

/// Those of the last run's program, and of one that was recorded since: a Rust program leaves nothing else.
fn recordings(sources: &Sources) -> Vec<Recording> {
    let mut all = sources.home.recordings();
    let summary = sources.run.map(|run| &run.summary);
    let ran = summary.and_then(|summary| summary.started).unwrap_or(f64::MIN);
    let since = all.last().filter(|last| last.about.started >= ran);
    // An interpreter's recordings are named after their scripts too, which a run does not keep.
    let is_of_run = |Recording { about, .. }: &&Recording| {
        let rest = summary.and_then(|summary| about.program.strip_prefix(wording::command(summary)));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let shown = [since, all.iter().rfind(is_of_run)].map(|found| found.map(|found| found.about.program.clone()));
    all.retain(|recording| shown.iter().flatten().any(|program| *program == recording.about.program));
    all
}

/// All sites in one figure, with the time on one thread as their size. Also returns what it comes to.
fn overview(situation: &str, sites: &[Measured]) -> Option<(Figure, String)> {
    let classes = sites.iter().flat_map(|site| site.classes.iter().map(move |class| (site, class)));
    let points: Vec<_> = classes.filter_map(|it| Some((it, (it.1.serial?, it.1.speedup()?)))).collect();
    let x = Axis::logarithmic("time on one thread", Unit::Seconds, points.iter().map(|it| it.1.0));
    let y = Axis::logarithmic("speed-up with threads", Unit::Factor, points.iter().map(|it| it.1.1).chain([1.0]));
    let mut plot = Plot::new(x, y);
    plot.path(Key::new("", Colour::Ink, Swatch::Dashes), [vec![(0.0, 1.0), (f64::MAX, 1.0)]]);
    for (name, colour, pays) in [("one thread wins", SERIAL, false), ("threads win", PARALLEL, true)] {
        let dots = points.iter().copied().filter(|(_, (_, speedup))| (*speedup > 1.0) == pays);
        plot.dots(Key::new(name, colour, Swatch::Dot), dots, |(site, class)| format!("{} · {}", site.name, tip(class)));
    }
    let verdict = match crossover::find(points.iter().map(|it| it.1).collect()) {
        Verdict::Unknown => return None,
        Verdict::NeverPay => "Threads did not clearly pay, up to the longest launch that was timed both ways".into(),
        Verdict::AlwaysPay => "Threads paid from the shortest launch that was timed both ways".into(),
        Verdict::PayAbove(seconds) => {
            plot.mark(seconds, "crossover".into());
            format!("Threads paid for launches that take one thread more than about {}", time(roughly(seconds)))
        }
    };
    let figure = plot.figure("All sites", format!("{verdict}. A dot is one site at one size."));
    Some((Figure { subtitle: situation.into(), ..figure }, format!("{verdict} ({situation}).")))
}

/// To two figures.
fn roughly(size: f64) -> f64 {
    format!("{size:.1e}").parse().unwrap_or(size)
}

fn tip(class: &Class) -> String {
    let size = (class.iterations > 0.0).then(|| count(class.iterations.round() as u64, "iteration"));
    let serial = class.serial.map(|seconds| format!("{} on 1 thread", time(seconds)));
    let parallel = class.parallel.as_ref().map(|(seconds, way)| format!("{} on {way}", time(*seconds)));
    [size, serial, parallel].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// One site's costs by its iterations.
struct Curve<'a> {
    situation: &'a str,
    name: &'a str,
    classes: Vec<&'a Class>,
    verdict: Verdict,
}

impl<'a> Curve<'a> {
    fn new(situation: &'a str, site: &'a Measured) -> Curve<'a> {
        let mut classes: Vec<_> = site.classes.iter().filter(|class| class.iterations >= 1.0).collect();
        // Recordings tell cases of one size apart by the moment's conditions, and the commonest stands for them.
        let half_octave = |class: &Class| (2.0 * class.iterations.log2()) as i64;
        classes.sort_by_key(|class| (half_octave(class), class.speedup().is_none(), -class.launches as i64));
        classes.dedup_by_key(|class| half_octave(class));
        let speedups = classes.iter().filter_map(|class| Some((class.iterations, class.speedup()?)));
        Curve { situation, name: &site.name, verdict: crossover::find(speedups.collect()), classes }
    }

    fn interest(&self) -> (bool, bool, f64) {
        let seconds = self.classes.iter().map(|class| class.seconds()).sum();
        (matches!(self.verdict, Verdict::PayAbove(_)), self.verdict != Verdict::Unknown, seconds)
    }

    fn figure(&self) -> Figure {
        let points = |cost: fn(&Class) -> Option<f64>| -> Vec<_> {
            self.classes.iter().filter_map(|&class| Some((class, (class.iterations, cost(class)?)))).collect()
        };
        let series = [
            ("one thread", SERIAL, points(|class| class.serial)),
            ("threads, at best", PARALLEL, points(|class| Some(class.parallel.as_ref()?.0))),
        ];
        let all = || series.iter().flat_map(|(.., points)| points).map(|(_, point)| point);
        let mut plot = Plot::new(
            Axis::logarithmic("iterations", Unit::Count, all().map(|point| point.0)),
            Axis::logarithmic("time of a launch", Unit::Seconds, all().map(|point| point.1)),
        );
        for (name, colour, points) in series {
            plot.path(Key::new(name, colour, Swatch::Line), [points.iter().map(|(_, point)| *point).collect()]);
            plot.dots(Key::new(name, colour, Swatch::Dot), points.into_iter(), tip);
        }
        let verdict: String = match self.verdict {
            Verdict::Unknown => "No size was timed both ways".into(),
            Verdict::NeverPay => "Threads did not clearly pay where both ways were timed".into(),
            Verdict::AlwaysPay => "Threads paid where both ways were timed".into(),
            Verdict::PayAbove(iterations) => {
                plot.mark(iterations, "crossover".into());
                format!("Threads paid above about {}", count(roughly(iterations).round() as u64, "iteration"))
            }
        };
        Figure { subtitle: self.situation.into(), ..plot.figure(self.name, verdict + ".") }
    }
}
