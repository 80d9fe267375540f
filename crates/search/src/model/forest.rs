//! Extremely randomised regression trees: quick to fit to the thousands of trials that a history may hold.

use rand::Rng;
use rand::rngs::SmallRng;

const TREES: usize = 16;
const SPLITS_TRIED: usize = 8;
const DEEPEST: usize = 24;

/// Features and a target.
pub type Sample<'a> = (&'a [f32], f32);

enum Tree {
    Leaf(f32),
    Split { feature: usize, threshold: f32, sides: Box<[Tree; 2]> },
}

pub struct Forest(Vec<Tree>);

impl Forest {
    /// There must be a sample.
    pub fn fit(samples: &mut [Sample], rng: &mut SmallRng) -> Forest {
        Forest((0..TREES).map(|_| grow(samples, 0, rng)).collect())
    }

    pub fn predict(&self, row: &[f32]) -> f32 {
        let descend = |mut tree: &Tree| loop {
            match tree {
                Tree::Leaf(mean) => return *mean,
                Tree::Split { feature, threshold, sides } => tree = &sides[usize::from(row[*feature] > *threshold)],
            }
        };
        self.0.iter().map(descend).sum::<f32>() / TREES as f32
    }
}

fn grow(samples: &mut [Sample], depth: usize, rng: &mut SmallRng) -> Tree {
    let count = samples.len();
    let total: f32 = samples.iter().map(|sample| sample.1).sum();
    let width = samples[0].0.len();
    if count <= 2 || depth == DEEPEST || width == 0 {
        return Tree::Leaf(total / count as f32);
    }
    let splits = (0..8 * SPLITS_TRIED).filter_map(|_| {
        let feature = rng.random_range(0..width);
        let [a, b] = [(); 2].map(|()| samples[rng.random_range(0..count)].0[feature]);
        if a == b {
            return None;
        }
        let threshold = a + (b - a) * rng.random::<f32>();
        let below = samples.iter().filter(|sample| sample.0[feature] <= threshold);
        let (left, sum) = below.fold((0, 0.0), |(left, sum), sample| (left + 1, sum + sample.1));
        let gain = sum * sum / left as f32 + (total - sum).powi(2) / (count - left) as f32;
        (0 < left && left < count).then_some((gain, feature, threshold, left))
    });
    let Some((_, feature, threshold, left)) = splits.take(SPLITS_TRIED).max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Tree::Leaf(total / count as f32);
    };
    samples.select_nth_unstable_by(left, |a, b| a.0[feature].total_cmp(&b.0[feature]));
    let (low, high) = samples.split_at_mut(left);
    Tree::Split { feature, threshold, sides: Box::new([grow(low, depth + 1, rng), grow(high, depth + 1, rng)]) }
}
