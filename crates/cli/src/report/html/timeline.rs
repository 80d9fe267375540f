//! The load and the choices of the last run over time, as they were sampled.

use std::collections::BTreeSet;

use trimtab_space::record::ProcessRecord;

use super::Sources;
use super::axis::{Axis, Unit};
use super::palette::Palette;
use super::parts::{Bar, Block, Colour, Drawing, Figure, Key, LONGEST_NAME, Missing, Section, Stretch, Swatch};
use super::plot::Plot;
use crate::report::sampled::{self, Column, Grid, Places};
use crate::report::{LastRun, wording};
use crate::words::{count, percent, shortened, time};

const MOST_COLUMNS: usize = 128;
/// A column of one sample is all or nothing, so each has a few unless that leaves too few columns.
const STEADY_SECONDS: f64 = 0.0199;
const FEWEST_COLUMNS: f64 = 40.0;
const MOST_REGIONS: usize = 6;
const MOST_PROCESSES: usize = 16;

/// What the figures share.
struct Frame {
    grid: Grid,
    axis: Axis,
    palette: Palette,
}

pub fn section(sources: &Sources) -> Result<Section, Missing> {
    let LastRun { summary, records } = sources.regions_run()?;
    let records: Vec<_> = records.iter().filter(|record| sampled::has_timeline(record)).collect();
    let origin = records.iter().map(|record| record.started).fold(f64::INFINITY, f64::min);
    let seconds = records.iter().map(|record| record.started - origin + record.seconds).fold(0.0, f64::max);
    if seconds <= 0.0 {
        return Err(Missing { why: sampled::WHY_NONE.into(), command: Some("trimtab run -- CMD") });
    }
    let step = records.iter().map(|record| record.timeline.step).fold(0.0, f64::max);
    let wanted = (seconds / MOST_COLUMNS as f64).max(STEADY_SECONDS.min(seconds / FEWEST_COLUMNS));
    let width = step * (wanted / step).ceil();
    let grid = Grid { origin, width, columns: ((seconds / width).ceil() as usize).min(MOST_COLUMNS) };
    let axis = Axis::up_to("time since the runtime started", Unit::Seconds, seconds);
    let frame = Frame { grid, axis, palette: Palette::of(&summary.regions) };
    let places = Places::of(&summary.regions);
    let columns = sampled::columns(&records, &places, grid);

    let mean = if records.len() > 1 { " Figures are means over the processes." } else { "" };
    let how = format!(
        "The runtime looks every 5 ms at the load and at which region is open. These are its samples, in spans of {}, \
         and not single launches.{mean}",
        time(width)
    );
    let mut blocks =
        vec![Block::Text(how), Block::Figure(frame.load(&columns)), Block::Figure(frame.choices(&columns))];

    let seen: BTreeSet<_> = columns.iter().flat_map(|column| column.seen.keys()).filter_map(|key| key.0).collect();
    let regions = seen.into_iter().take(MOST_REGIONS).map(|place| {
        let region = &summary.regions[place];
        let bar = frame.lane(&columns, |other| other == Some(place));
        Bar {
            label: shortened(&region.name, LONGEST_NAME),
            aside: wording::position(region).unwrap_or_default(),
            ..bar
        }
    });
    blocks.extend(frame.lanes("Choices of the longest regions", &columns, regions.collect()));
    if records.len() > 1 {
        let lane = |record: &&ProcessRecord| Bar {
            label: shortened(&wording::process(record), LONGEST_NAME),
            ..frame.lane(&sampled::columns(&[record], &places, grid), |_| true)
        };
        let spread: Vec<_> = records.iter().step_by(records.len().div_ceil(MOST_PROCESSES)).map(lane).collect();
        let title = match spread.len() {
            all if all == records.len() => "Choices of each process".into(),
            some => format!("Choices of {some} of the {}", count(records.len(), "process")),
        };
        blocks.extend(frame.lanes(&title, &columns, spread));
    }
    Ok(Section { programs: Vec::new(), gist: gist(&columns), blocks })
}

fn gist(columns: &[Column]) -> String {
    let loads: Vec<_> = columns.iter().filter_map(Column::load).collect();
    let mean = |of: fn(&(f64, f64)) -> f64| loads.iter().map(of).sum::<f64>() / loads.len() as f64;
    let cores = mean(|load| load.0).round() as u64;
    match mean(|(cores, free)| f64::from(cores - free >= 0.5)) {
        _ if loads.is_empty() => "The load was not sensed.".into(),
        0.0 if cores <= 1 => "There was only one usable core.".into(),
        0.0 => format!("All {cores} usable cores were free whenever the load was sensed."),
        busy => format!("Some of the {cores} usable cores were taken for {} of the sampled time.", percent(busy)),
    }
}

impl Frame {
    /// The corners of a line that is level within each column.
    fn steps(&self, levels: impl Iterator<Item = (usize, f64)>) -> Vec<(f64, f64)> {
        levels.flat_map(|(at, level)| [at, at + 1].map(|edge| (edge as f64 * self.grid.width, level))).collect()
    }

    fn load(&self, columns: &[Column]) -> Figure {
        let loads: Vec<_> = columns.iter().enumerate().filter_map(|(at, column)| Some((at, column.load()?))).collect();
        let most = loads.iter().map(|(_, load)| load.0).fold(1.0, f64::max);
        let mut plot = Plot::new(self.axis.clone(), Axis::up_to("cores", Unit::Count, most * 1.1));
        let runs = || loads.chunk_by(|a, b| a.0 + 1 == b.0);
        let free = runs().map(|run| {
            let mut corners = self.steps(run.iter().map(|&(at, (_, free))| (at, free)));
            corners.extend([(corners[corners.len() - 1].0, 0.0), (corners[0].0, 0.0)]);
            corners
        });
        plot.path(Key::new("free", Colour::Grey, Swatch::Area), free);
        let usable = runs().map(|run| self.steps(run.iter().map(|&(at, (cores, _))| (at, cores))));
        plot.path(Key::new("usable", Colour::Ink, Swatch::Dashes), usable);
        let caption = "Other work and quotas take cores, though one always counts as free. The load is not sensed \
                       while no team starts or meets at a barrier, which leaves gaps.";
        plot.figure("Load", caption)
    }

    fn choices(&self, columns: &[Column]) -> Figure {
        let shares = |column: &Column| {
            let seconds = column.by_config(|_| true).into_iter();
            self.palette.sums(seconds.map(|(config, seconds)| (config, seconds / column.covered)))
        };
        let shares: Vec<_> = columns.iter().map(shares).collect();
        let mut plot = Plot::new(self.axis.clone(), Axis::up_to("share of the time", Unit::Share, 1.0));
        let mut floor = vec![0.0; columns.len()];
        for colour in shares.iter().flat_map(|column| column.keys().copied()).collect::<BTreeSet<_>>() {
            let mut corners = self.steps(floor.iter().copied().enumerate());
            corners.reverse();
            floor.iter_mut().zip(&shares).for_each(|(level, column)| *level += column.get(&colour).unwrap_or(&0.0));
            corners.extend(self.steps(floor.iter().copied().enumerate()));
            plot.path(self.palette.key(colour), [corners]);
        }
        plot.figure("Choices", "What is left empty was spent outside parallel regions.")
    }

    /// Each column has the colour of its commonest choice, and is as high as the share that was seen.
    fn lane(&self, columns: &[Column], counts: impl Fn(Option<usize>) -> bool) -> Bar {
        let look = |(at, column): (usize, &Column)| {
            let sums = self.palette.sums(column.by_config(&counts));
            let (&colour, _) = sums.iter().max_by(|a, b| a.1.total_cmp(b.1))?;
            Some((at, colour, (sums.values().sum::<f64>() / column.covered * 8.0).ceil() / 8.0))
        };
        let looks: Vec<_> = columns.iter().enumerate().filter_map(look).collect();
        let stretches = looks.chunk_by(|a, b| (a.0 + 1, a.1, a.2) == *b).map(|run| {
            let (first, colour, share) = run[0];
            let [from, until] = [first, first + run.len()].map(|edge| self.axis.place(edge as f64 * self.grid.width));
            Stretch::new(from, until, colour, String::new()).lowered(share)
        });
        Bar { stretches: stretches.collect(), ..Bar::default() }
    }

    fn lanes(&self, title: &str, columns: &[Column], bars: Vec<Bar>) -> Option<Block> {
        let caption = "The colour is the commonest choice in a span, and the height is the share of the span that the \
                       samples saw.";
        let legend = self.palette.legend(columns.iter().flat_map(|column| column.seen.keys()).map(|key| key.1));
        let (is_empty, drawing) = (bars.is_empty(), Drawing::Lanes { axis: self.axis.clone(), bars });
        (!is_empty).then(|| Block::Figure(Figure::new(title, caption, legend, drawing)))
    }
}
