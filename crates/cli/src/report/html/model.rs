//! The models that a run started now would ask, and their trees.

use std::collections::BTreeSet;

use trimtab_learn::describe;
use trimtab_space::model::{Advice, Door, Model, Node, Rule, Share, Stage};
use trimtab_space::{Placement, Wait};

use super::Sources;
use super::palette::{PARALLEL, SERIAL};
use super::parts::{Block, Branch, Colour, Drawing, Figure, LONGEST_NAME, Missing, Section};
use crate::explain::phrases;
use crate::explain::source::Source;
use crate::words::{count, percent, shortened};

/// How much of one model is drawn.
const MOST_NODES: usize = 600;
const MOST_DEPTH: usize = 10;
const MOST_FACTS: usize = 24;
const FALLBACK: &str = "Where your model has no advice, the built-in one is asked.";

pub fn section(sources: &Sources) -> Result<Section, Missing> {
    let source = Source::in_use().map_err(|why| Missing { why: format!("{why}."), command: None })?;
    let how = "A run that starts now takes its first choices from these trees. The work is what one thread needs from \
               one barrier to the next, and an unknown value answers no. Confidence is the share of a leaf's training \
               cases in which its advice came within 5% of the best.";
    let (mut blocks, mut built_in) = (vec![Block::Text(how.into())], Vec::new());
    if let Ok(model) = Source::BuiltIn.read() {
        Painter::new(&model).add(&mut built_in, &BTreeSet::new());
    }
    let gist = match (source != Source::BuiltIn).then(|| source.read()) {
        Some(Ok(model)) => {
            let regions = sources.run.iter().flat_map(|run| &run.summary.regions);
            blocks.push(Block::Text(format!("Your model is {source}.")));
            Painter::new(&model).add(&mut blocks, &regions.map(|region| region.site.to_string()).collect());
            // A model with no general rules leaves all other sites to the built-in one.
            match model.rules.is_empty() {
                true => blocks.extend([Block::Text(FALLBACK.into())].into_iter().chain(built_in)),
                false => blocks.push(Block::Fold(FALLBACK.into(), built_in)),
            }
            let own = model.known.iter().filter(|known| !known.rules.is_empty()).count();
            let sites = if own > 0 { format!(" and rules for {}", count(own, "recorded site")) } else { String::new() };
            format!("Your trained model is in use, with {}{sites}.", count(model.rules.len(), "general rule"))
        }
        Some(Err(why)) => {
            blocks.extend(built_in);
            format!("The built-in model is in use, since trimtab {why}.")
        }
        None => {
            blocks.extend(built_in);
            "The built-in model is in use. `trimtab record -- CMD` and `trimtab train` make one of your own.".into()
        }
    };
    Ok(Section { programs: Vec::new(), gist, blocks })
}

struct Painter<'a> {
    model: &'a Model,
    /// How many more nodes may be drawn.
    room: usize,
}

impl<'a> Painter<'a> {
    fn new(model: &'a Model) -> Painter<'a> {
        Painter { model, room: MOST_NODES }
    }

    /// Sites that ran come first among the known ones.
    fn add(mut self, blocks: &mut Vec<Block>, ran: &BTreeSet<String>) {
        let model = self.model;
        blocks.extend(model.rules.iter().filter_map(|rule| self.figure(None, rule)));
        let mut known: Vec<_> = model.known.iter().filter(|known| !known.rules.is_empty()).collect();
        known.sort_by_key(|known| !known.sites.iter().any(|site| ran.contains(site)));
        let rules = known.iter().flat_map(|known| known.rules.iter().map(|rule| (&known.name, rule)));
        let own: Vec<_> = rules.filter_map(|(name, rule)| self.figure(Some(name), rule)).collect();
        if !own.is_empty() {
            blocks.push(Block::Fold(
                format!("The rules for {}, which are asked first", count(known.len(), "recorded site")),
                own,
            ));
        }
        if self.room == 0 {
            blocks.push(Block::Text("The rest of this model is not drawn; `trimtab explain --all` prints it.".into()));
        } else if model.rules.is_empty() && known.is_empty() {
            blocks.push(Block::Text("This model has no rules.".into()));
        }
        let fact = |(name, fact): &(String, String)| shortened(&format!("{name}: {fact}"), 4 * LONGEST_NAME);
        let aim = format!("objective: {}, on up to {}", model.objective, count(model.cores, "core"));
        let facts = [aim].into_iter().chain(model.about.iter().take(MOST_FACTS).map(fact)).collect();
        blocks.push(Block::Fold("How it was trained".into(), vec![Block::Notes("Its own account".into(), facts)]));
    }

    fn figure(&mut self, site: Option<&str>, rule: &Rule) -> Option<Block> {
        // A figure of one leaf takes the room of several nodes.
        const FRAME: usize = 4;
        self.room = self.room.saturating_sub(FRAME);
        if self.room == 0 {
            return None;
        }
        let subject = site.map_or(format!("Any {}", rule.door), |name| shortened(name, LONGEST_NAME));
        let title = match (rule.door, rule.stage) {
            (Door::Region, Stage::First) => format!("{subject}, at its first launch"),
            (Door::Region, Stage::Timed) => format!("{subject}, once it is timed"),
            (Door::Loop, _) => subject,
        };
        let root = self.branch(rule, 0, 0);
        let within = |bound| shortened(&phrases::within(self.model, bound), LONGEST_NAME);
        let bounds: Vec<_> = rule.covers.iter().take(MOST_FACTS).map(within).collect();
        let caption = if bounds.is_empty() { String::new() } else { format!("Asked where {}.", bounds.join("; ")) };
        Some(Block::Figure(Figure::new(title, caption, Vec::new(), Drawing::Tree(root))))
    }

    /// The node at `index` with all under it.
    fn branch(&mut self, rule: &Rule, index: usize, depth: usize) -> Branch {
        self.room = self.room.saturating_sub(1);
        match rule.tree.nodes()[index] {
            Node::Leaf(advice) => leaf(advice, rule.door),
            _ if depth == MOST_DEPTH || self.room == 0 => {
                Branch { text: "more questions, not drawn".into(), ..Branch::default() }
            }
            Node::Split { slot, threshold, above } => {
                let [_, condition] = phrases::sides(self.model, slot, threshold);
                let (text, aside) = (shortened(&condition, LONGEST_NAME) + "?", phrases::meaning(self.model, slot));
                let side = |(answer, index): (&str, _)| Branch {
                    answer: answer.into(),
                    ..self.branch(rule, index, depth + 1)
                };
                let branches = [("no", index + 1), ("yes", above as usize)].map(side).into();
                Branch { text, aside: aside.into(), branches, ..Branch::default() }
            }
        }
    }
}

fn leaf(Advice { action, confidence, cases }: Advice, door: Door) -> Branch {
    let colour = match (action.share, action.wait) {
        (Share::One, _) => SERIAL,
        _ if action.placement == Placement::Gathered => Colour::Sky,
        (_, Wait::Spin) => PARALLEL,
        (_, Wait::Sleep) => Colour::Green,
        (_, Wait::Yield) => Colour::Pink,
    };
    let confidence = if (0.0..=1.0).contains(&confidence) { confidence.into() } else { 0.0 };
    Branch {
        text: describe(action, door),
        aside: match cases {
            0 => "not measured".into(),
            _ => format!("{} confidence, {}", percent(confidence), count(cases, "case")),
        },
        verdict: Some((colour, (100.0 * confidence).round())),
        ..Branch::default()
    }
}
