//! A binary decision tree in one flat list.

use super::Features;

/// A step in a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node<L> {
    /// Values up to the threshold, and unknown ones, go on to the next node.
    Split {
        /// The feature's slot in [`Features`].
        slot: u8,
        /// The threshold.
        threshold: f32,
        /// The index of the node for greater values.
        above: u32,
    },
    /// An answer.
    Leaf(L),
}

/// See the module's summary. It is whole by construction.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree<L>(Vec<Node<L>>);

impl<L> Tree<L> {
    /// A tree that always gives `leaf`.
    pub fn of(leaf: L) -> Tree<L> {
        Tree(vec![Node::Leaf(leaf)])
    }

    /// A tree that asks `above` where the feature in `slot` is greater than `threshold`, and `below` otherwise.
    pub fn split(slot: u8, threshold: f32, below: Tree<L>, above: Tree<L>) -> Tree<L> {
        let mut nodes = vec![Node::Split { slot, threshold, above: 1 + below.0.len() as u32 }];
        for branch in [below, above] {
            let base = nodes.len() as u32;
            nodes.extend(branch.0.into_iter().map(|node| match node {
                Node::Split { slot, threshold, above } => Node::Split { slot, threshold, above: base + above },
                leaf => leaf,
            }));
        }
        Tree(nodes)
    }

    /// Its nodes, each before those under it. The first is the root.
    pub fn nodes(&self) -> &[Node<L>] {
        &self.0
    }

    /// The answer for `features`.
    #[inline]
    pub fn leaf(&self, features: &Features) -> &L {
        let mut at = 0;
        loop {
            match &self.0[at] {
                Node::Leaf(leaf) => return leaf,
                &Node::Split { slot, threshold, above } => {
                    at = if features.at(slot) > threshold { above as usize } else { at + 1 };
                }
            }
        }
    }
}
