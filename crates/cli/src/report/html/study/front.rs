//! The configs that no other beats in every objective.

use trimtab_search::pareto_front;

use super::{Search, Tried, table};
use crate::report::html::parts::{Block, Colour, Key, Swatch};
use crate::report::html::plot::Plot;
use crate::words::count;

const MOST_ROWS: usize = 15;
const MOST_PLOTS: usize = 4;

/// Returns a sentence for the gist, if there are several objectives.
pub fn add(blocks: &mut Vec<Block>, search: &Search) -> Option<String> {
    if search.aims.len() < 2 {
        blocks.push(Block::Text("There is no Pareto front, since that takes a second --objective.".into()));
        return None;
    }
    let mut all: Vec<_> = search.finished().collect();
    all.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
    let members = pareto_front(&all.iter().map(|(_, costs)| costs.to_vec()).collect::<Vec<_>>());
    let front = || members.iter().map(|&index| &all[index]);

    let figure = |other: usize| {
        let axis = |aim: usize| search.aims[aim].axis(all.iter().map(|(_, costs)| costs[aim]));
        let place = |costs: &[f64]| (search.aims[0].value(costs[0]), search.aims[other].value(costs[other]));
        let (mut plot, tip) = (Plot::new(axis(0), axis(other)), |tried: &Tried| search.tip(tried));
        let rest = all.iter().enumerate().filter(|(index, _)| members.binary_search(index).is_err());
        plot.dots(Key::new("beaten", Colour::Grey, Swatch::Dot), rest.map(|(_, it)| (it.0, place(it.1))), tip);
        if search.aims.len() == 2 {
            let points: Vec<_> = front().map(|it| place(it.1)).collect();
            let stairs = points.windows(2).flat_map(|pair| [pair[0], (pair[1].0, pair[0].1), pair[1]]);
            plot.path(Key::new("", Colour::Orange, Swatch::Line), [stairs.collect()]);
        }
        plot.dots(Key::new("on the front", Colour::Orange, Swatch::Dot), front().map(|it| (it.0, place(it.1))), tip);
        let baseline = all.iter().filter(|it| it.0.is_baseline);
        plot.dots(Key::new("baseline", Colour::Ink, Swatch::Ring), baseline.map(|it| (it.0, place(it.1))), tip);
        plot.figure("Pareto front", "No config beats one on the front in every objective.")
    };
    blocks.push(Block::Figures((1..search.aims.len()).take(MOST_PLOTS).map(figure).collect()));

    let (number, rows) = (count(members.len(), "config"), members.len().min(MOST_ROWS));
    let spread = (0..rows).map(|row| all[members[row * (members.len() - 1) / (rows - 1).max(1)]].0);
    let title =
        if rows < members.len() { format!("{rows} of the {number} on the front") } else { "On the front".into() };
    blocks.push(table(search, title, spread));
    Some(format!(" The Pareto front has {number}."))
}
