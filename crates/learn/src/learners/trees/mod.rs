//! The learners that are made of decision trees.

mod bins;
mod boosting;
mod forest;

pub(super) use boosting::Boosting;
pub(super) use forest::Forest;

/// A question about one column.
#[derive(Clone, Copy)]
struct Question {
    column: usize,
    /// Known values up to this go left.
    threshold: f32,
    unknown_left: bool,
}

impl Question {
    /// Halfway between two values, and below the second even where they are neighbours.
    fn between(low: f32, high: f32) -> f32 {
        Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
    }

    fn goes_left(&self, row: &[f32]) -> bool {
        let value = row[self.column];
        if value.is_finite() { value <= self.threshold } else { self.unknown_left }
    }

    /// Divides `members`, which are indices into `rows`, into those that go left and right.
    fn divide<'a>(&self, members: &'a mut [u32], rows: &[Vec<f32>]) -> (&'a mut [u32], &'a mut [u32]) {
        let mut left = 0;
        for index in 0..members.len() {
            let goes_left = self.goes_left(&rows[members[index] as usize]);
            members.swap(left, index);
            left += usize::from(goes_left);
        }
        members.split_at_mut(left)
    }
}

enum Tree<Leaf> {
    Leaf(Leaf),
    Fork(Question, Box<[Tree<Leaf>; 2]>),
}

impl<Leaf> Tree<Leaf> {
    fn leaf(&self, row: &[f32]) -> &Leaf {
        let mut tree = self;
        loop {
            match tree {
                Tree::Leaf(leaf) => return leaf,
                Tree::Fork(question, sides) => tree = &sides[usize::from(!question.goes_left(row))],
            }
        }
    }
}
