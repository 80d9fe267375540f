//! Makes a tree into a rule: its leaves get their confidence, and the rule the bounds of what training saw.

use trimtab_space::model::{Advice, Bound, Feature, Node, Rule, Stage, Tree};

use crate::lesson::{Example, Lesson};
use crate::score::NEAR;

/// A rule holds for sizes and work this many times beyond those that were seen.
const MARGIN: f32 = 4.0;
/// Below the first of these amounts of work, in nanoseconds, and above the second, the best action no longer changes.
const SETTLED_NS: (f32, f32) = (1e3, 2e6);

/// A copy of `tree` with other leaves.
pub fn map_leaves<A, B>(tree: &Tree<A>, leaf: &impl Fn(&A) -> B) -> Tree<B> {
    fn from<A, B>(nodes: &[Node<A>], at: usize, leaf: &impl Fn(&A) -> B) -> Tree<B> {
        match &nodes[at] {
            Node::Leaf(answer) => Tree::of(leaf(answer)),
            &Node::Split { slot, threshold, above } => {
                Tree::split(slot, threshold, from(nodes, at + 1, leaf), from(nodes, above as usize, leaf))
            }
        }
    }
    from(tree.nodes(), 0, leaf)
}

/// The slots that `tree` splits on, each once.
pub fn slots_of<L>(tree: &Tree<L>) -> Vec<u8> {
    let slot = |node: &Node<L>| if let Node::Split { slot, .. } = node { Some(*slot) } else { None };
    let mut slots: Vec<_> = tree.nodes().iter().filter_map(slot).collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// The least and greatest of `values`, unless one is unknown or there is none.
pub fn range(values: impl IntoIterator<Item = f32>) -> Option<(f32, f32)> {
    let widen = |(least, most): (f32, f32), value: f32| (!value.is_nan()).then(|| (least.min(value), most.max(value)));
    values.into_iter().try_fold((f32::INFINITY, f32::NEG_INFINITY), widen).filter(|(least, most)| least <= most)
}

impl Lesson<'_> {
    fn seen(&self, slot: u8) -> Option<Bound> {
        let (least, most) = range(self.examples.iter().map(|example| example.features.at(slot)))?;
        Some(Bound { slot, least, most })
    }

    fn around(&self, feature: Feature) -> Option<Bound> {
        self.seen(feature as u8).map(|seen| Bound { least: seen.least / MARGIN, most: seen.most * MARGIN, ..seen })
    }

    /// The work that was seen, with a margin, and open at an end beyond which nothing changes.
    fn work(&self) -> Option<Bound> {
        let (least, most) = range(self.examples.iter().map(|example| example.case.features[Feature::WorkNs]))?;
        Some(Bound {
            slot: Feature::WorkNs as u8,
            least: if least <= SETTLED_NS.0 { 0.0 } else { least / MARGIN },
            most: if most >= SETTLED_NS.1 { f32::INFINITY } else { most * MARGIN },
        })
    }

    /// The teams and loads that were seen.
    pub fn situations(&self) -> Vec<Bound> {
        let flags = [Feature::Carriable, Feature::Contended, Feature::Starved, Feature::Warm];
        let flags = flags.into_iter().filter_map(|flag| self.seen(flag as u8)).filter(|seen| seen.least == seen.most);
        // What matters is whether members outnumber the free cores, more than by how much.
        let crowding = self.seen(Feature::Crowding as u8).map(|seen| Bound {
            least: if seen.least <= 1.0 { 0.0 } else { 1.01 },
            most: if seen.most <= 1.0 { 1.0 } else { seen.most * MARGIN },
            ..seen
        });
        flags.chain(crowding).collect()
    }

    /// A rule for any site, unless nothing can tell the launches that it is for from others.
    pub fn general_rule(&self, tree: &Tree<usize>) -> Option<Rule> {
        let work = self.work()?;
        let size = match self.stage {
            Stage::Timed => Some(work),
            Stage::First if (work.least, work.most) == (0.0, f32::INFINITY) => None,
            // A program of brief regions says nothing of another program's long one.
            Stage::First => Some(self.around(Feature::Operations)?),
        };
        Some(self.rule(tree, size))
    }

    /// A rule for the one site that the lesson is about.
    pub fn own_rule(&self, tree: &Tree<usize>) -> Rule {
        let work = self.work().filter(|_| self.stage == Stage::Timed);
        self.rule(tree, self.around(Feature::Iterations).into_iter().chain(work))
    }

    fn rule(&self, tree: &Tree<usize>, sizes: impl IntoIterator<Item = Bound>) -> Rule {
        let mut covers = self.situations();
        covers.extend(sizes.into_iter().filter(|bound| (bound.least, bound.most) != (0.0, f32::INFINITY)));
        // A tree takes an unknown value for a small one, which is right only if it has learned from such values.
        let may_be_unknown = |slot: u8| match Feature::ALL.get(usize::from(slot)) {
            Some(Feature::WorkNs | Feature::Carriable | Feature::Contended | Feature::Starved | Feature::Crowding) => {
                false
            }
            _ => covers.iter().all(|bound| bound.slot != slot),
        };
        let needed: Vec<_> =
            slots_of(tree).into_iter().filter(|&slot| may_be_unknown(slot) && self.seen(slot).is_some()).collect();
        covers.extend(needed.into_iter().map(|slot| Bound { slot, least: f32::NEG_INFINITY, most: f32::INFINITY }));

        let advice = |leaf: &usize| {
            let action = self.actions[*leaf];
            let here = || self.examples.iter().filter(|example| std::ptr::eq(tree.leaf(&example.features), leaf));
            let is_near = |Example { case, .. }: &&Example| {
                case.price(action.resolve(self.door, &case.features), self.objective)
                    <= NEAR * case.best(self.objective)
            };
            let cases = here().count();
            let percent = 100 * here().filter(is_near).count() / cases.max(1);
            Advice { action, confidence: percent as f32 / 100.0, cases: cases as u32 }
        };
        Rule { door: self.door, stage: self.stage, covers, tree: map_leaves(tree, &advice) }
    }
}
