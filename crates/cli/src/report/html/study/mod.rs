//! A tuning run: how it converged, what its parameters did, and its Pareto front.

mod convergence;
mod effects;
mod front;
mod search;

pub use search::Search;
use search::Tried;

use super::parts::{Block, LONGEST_NAME, Missing, Section, Table};
use super::{Sources, moment};
use crate::words::{count, digits, shortened};

pub fn section(sources: &Sources) -> Result<Section, Missing> {
    let search = match &sources.search {
        Ok(Some(search)) => search,
        Ok(None) => {
            let command = Some("trimtab tune -p NAME=VALUES -- CMD");
            return Err(Missing { why: "The history has no study.".into(), command });
        }
        Err(error) => return Err(Missing { why: format!("The history cannot be read: {error:#}."), command: None }),
    };
    let (summary, aim) = (&search.summary, &search.aims[0]);
    let (study, program) = (&summary.study, shortened(search.program(), LONGEST_NAME));
    let extent = format!("{} in {}", count(search.tried.len(), "config"), count(summary.trial_count, "run"));
    let (machine, last) = (shortened(&study.key.machine, LONGEST_NAME), moment(summary.last_at));
    let mut blocks =
        vec![Block::Text(format!("Study {} of {program}, on machine {machine}, last run {last}.", study.id))];
    let words = study.about.command.iter().map(String::as_str);
    let command = shlex::try_join(words).ok().filter(|command| !command.is_empty());
    blocks.extend(command.map(|command| Block::Code(shortened(&command, 4 * LONGEST_NAME))));
    let mut gist = format!("The search of {program} tried {extent}. ");
    let Some((best, costs)) = search.best().and_then(|best| Some((best, best.costs()?))) else {
        blocks.push(Block::Text("No config finished on every input, so there is nothing to draw.".into()));
        return Ok(Section { programs: vec![program], gist: gist + "None finished.", blocks });
    };

    let mut tiles = vec![(aim.amount(costs[0]), format!("best, by {}", aim.name))];
    gist += &format!("The best by {} is {}, at {}", aim.name, best.settings(), aim.amount(costs[0]));
    if let Some((_, baseline)) = search.finished().find(|(tried, _)| tried.is_baseline && !best.is_baseline) {
        tiles.push((aim.amount(baseline[0]), "baseline".into()));
        gist += &format!(" against the baseline's {}", aim.amount(baseline[0]));
    }
    gist += ".";
    let finished = search.finished().count();
    tiles.push((digits(finished), format!("of {} finished", count(search.tried.len(), "config"))));
    let ranked = search.ranking.iter().map(|&index| &search.tried[index]);
    let caution = "Costs are plain means of the stored runs, and configs that were measured again rank first. \
                   `trimtab tune` also corrects for drift, and tests whether a gain is more than noise.";
    blocks.extend([
        Block::Tiles(tiles),
        Block::Figure(convergence::figure(search)),
        table(search, "The best configs".into(), ranked),
        Block::Text(caution.into()),
    ]);
    gist.extend(effects::add(&mut blocks, search));
    gist.extend(front::add(&mut blocks, search));
    Ok(Section { programs: vec![program], gist, blocks })
}

fn table<'a>(search: &Search, title: String, configs: impl Iterator<Item = &'a Tried>) -> Block {
    let row = |tried: &Tried| {
        let amounts = search.aims.iter().zip(tried.costs().unwrap_or_default()).map(|(aim, &cost)| aim.amount(cost));
        [tried.settings()].into_iter().chain(amounts).chain([tried.runs.to_string()]).collect()
    };
    let aims = search.aims.iter().map(|aim| aim.name.clone());
    let columns = ["config".into()].into_iter().chain(aims).chain(["runs".into()]).collect();
    Block::Table(Table { title, columns, rows: configs.map(row).collect() })
}
