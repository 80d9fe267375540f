//! The cost of each config in the order of trial, and the best so far.

use trimtab_space::params::Outcome;

use super::{Search, Tried};
use crate::report::html::axis::{Axis, Unit};
use crate::report::html::parts::{Colour, Figure, Key, Swatch};
use crate::report::html::plot::Plot;

pub fn figure(search: &Search) -> Figure {
    let (aim, last) = (&search.aims[0], search.tried.len() as f64);
    let numbered = || search.tried.iter().zip((1..).map(f64::from));
    let finished = || numbered().filter_map(|(tried, number)| Some((tried, number, tried.costs()?[0])));
    let x = Axis::up_to("configs, in the order of trial", Unit::Count, last * 1.03);
    let mut plot = Plot::new(x, aim.axis(finished().map(|(.., cost)| cost)));
    let point = |(tried, number, cost)| (tried, (number, aim.value(cost)));
    let tip = |tried: &Tried| search.tip(tried);

    plot.dots(Key::new("a config", Colour::Blue, Swatch::Dot), finished().map(point), tip);
    let unfinished = numbered().filter(|(tried, _)| tried.costs().is_none());
    plot.dots(
        Key::new("failed or cut short", Colour::Red, Swatch::Ring),
        unfinished.map(|(tried, number)| point((tried, number, f64::MAX))),
        |tried| match tried.outcome {
            Outcome::AtLeast(cost) => format!("{} · cut short at {}", tried.settings(), aim.amount(cost)),
            _ => format!("{} · did not finish", tried.settings()),
        },
    );
    let baseline = finished().filter(|(tried, ..)| tried.is_baseline).take(1);
    let level = baseline.map(|(.., cost)| vec![(0.0, aim.value(cost)), (f64::MAX, aim.value(cost))]);
    plot.path(Key::new("baseline", Colour::Ink, Swatch::Dashes), level);

    let (mut corners, mut least) = (Vec::new(), None);
    for (_, number, cost) in finished() {
        if least.is_none_or(|least| cost < least) {
            corners.extend(least.replace(cost).into_iter().chain([cost]).map(|cost| (number, aim.value(cost))));
        }
    }
    corners.extend(least.map(|cost| (last, aim.value(cost))));
    plot.path(Key::new("best so far", Colour::Orange, Swatch::Line), [corners]);
    let best = finished().filter(|(tried, ..)| search.best().is_some_and(|best| std::ptr::eq(best, *tried)));
    plot.dots(Key::new("ranked best", Colour::Orange, Swatch::Ring), best.map(point), tip);
    plot.figure("Convergence", "Each dot is the mean of a config's runs. Any without a cost stand at the worse edge.")
}
