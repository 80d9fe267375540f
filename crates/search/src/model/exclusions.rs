//! Learns the constraints that a space does not state, from the points that turned out to break them.
//!
//! Each excluded point is explained by a rule: a few bounds on its features that no allowed point meets. A rule is
//! believed more with each point that it explains, and is dropped as soon as an allowed point meets it.

/// Only this many of the latest excluded points steer the choice of a new rule's bounds.
const RECENT: usize = 256;
/// Beyond this many rules, the one with least evidence is forgotten.
const MOST_RULES: usize = 512;

#[derive(Clone, Copy)]
struct Bound {
    feature: usize,
    low: f32,
    high: f32,
}

impl Bound {
    fn holds(&self, row: &[f32]) -> bool {
        (self.low..=self.high).contains(&row[self.feature])
    }
}

struct Rule {
    bounds: Vec<Bound>,
    /// Indices of excluded points.
    explained: Vec<usize>,
}

impl Rule {
    fn covers(&self, row: &[f32]) -> bool {
        self.bounds.iter().all(|bound| bound.holds(row))
    }
}

/// Points are given by their features.
pub struct Exclusions {
    /// For each feature, whether only its equality means anything.
    is_label: Vec<bool>,
    allowed: Vec<Vec<f32>>,
    excluded: Vec<Vec<f32>>,
    unexplained: Vec<usize>,
    rules: Vec<Rule>,
    /// The number of exclusions since the last allowed point.
    streak: usize,
}

impl Exclusions {
    pub fn new(is_label: Vec<bool>) -> Exclusions {
        Exclusions { is_label, allowed: vec![], excluded: vec![], unexplained: vec![], rules: vec![], streak: 0 }
    }

    pub fn allow(&mut self, row: Vec<f32>) {
        self.unexplained.extend(self.rules.extract_if(.., |rule| rule.covers(&row)).flat_map(|rule| rule.explained));
        self.allowed.push(row);
        self.streak = 0;
    }

    pub fn exclude(&mut self, row: Vec<f32>) {
        self.unexplained.push(self.excluded.len());
        self.excluded.push(row);
        self.streak += 1;
    }

    pub fn streak(&self) -> usize {
        self.streak
    }

    /// Brings the rules up to date.
    pub fn explain(&mut self) {
        if self.allowed.is_empty() {
            return;
        }
        for index in std::mem::take(&mut self.unexplained) {
            let row = &self.excluded[index];
            let covering = self.rules.iter_mut().filter(|rule| rule.covers(row));
            if let Some(rule) = covering.max_by_key(|rule| rule.explained.len()) {
                rule.explained.push(index);
            } else if let Some(bounds) = self.separate(row) {
                if self.rules.len() == MOST_RULES {
                    let weakest = (0..MOST_RULES).min_by_key(|&rule| self.rules[rule].explained.len());
                    self.rules.remove(weakest.unwrap_or(0));
                }
                self.rules.push(Rule { bounds: self.widen(bounds, row), explained: vec![index] });
            }
        }
    }

    /// Adds bounds that `row` meets, greedily by information gain, until no allowed point meets them all.
    fn separate(&self, row: &[f32]) -> Option<Vec<Bound>> {
        let mut allowed: Vec<&[f32]> = self.allowed.iter().map(Vec::as_slice).collect();
        let mut excluded: Vec<&[f32]> = self.excluded.iter().rev().take(RECENT).map(Vec::as_slice).collect();
        let purity = |excluded: usize, allowed: usize| ((excluded + 1) as f64 / (excluded + allowed + 1) as f64).ln();
        let mut bounds = Vec::new();
        while !allowed.is_empty() {
            let options = row.iter().enumerate().flat_map(|(feature, &at)| {
                let sides = [(at, at), (at, f32::INFINITY), (f32::NEG_INFINITY, at)];
                let count = if self.is_label[feature] { 1 } else { 3 };
                sides.into_iter().take(count).map(move |(low, high)| Bound { feature, low, high })
            });
            let gains = options.filter_map(|bound| {
                let meeting = |rows: &[&[f32]]| rows.iter().filter(|row| bound.holds(row)).count();
                let (bad, good) = (meeting(&excluded), meeting(&allowed));
                let gain = (bad + 1) as f64 * (purity(bad, good) - purity(excluded.len(), allowed.len()));
                (good < allowed.len()).then_some((gain, bound))
            });
            let (_, bound) = gains.max_by(|a, b| a.0.total_cmp(&b.0))?;
            allowed.retain(|row| bound.holds(row));
            excluded.retain(|row| bound.holds(row));
            bounds.push(bound);
        }
        Some(bounds)
    }

    /// Drops the bounds that are not needed, and moves the others half way to the nearest allowed point.
    fn widen(&self, mut bounds: Vec<Bound>, row: &[f32]) -> Vec<Bound> {
        for index in (0..bounds.len()).rev() {
            let bound = bounds.remove(index);
            let kept_out = self.allowed.iter().filter(|row| bounds.iter().all(|other| other.holds(row)));
            let values: Vec<f32> = kept_out.map(|row| row[bound.feature]).collect();
            if values.is_empty() {
                continue;
            }
            let at = row[bound.feature];
            let below = values.iter().copied().filter(|&value| value < at).fold(f32::NEG_INFINITY, f32::max);
            let above = values.iter().copied().filter(|&value| value > at).fold(f32::INFINITY, f32::min);
            let wider = Bound { low: at + 0.49 * (below - at), high: at + 0.49 * (above - at), ..bound };
            bounds.insert(index, if self.is_label[bound.feature] { bound } else { wider });
        }
        bounds
    }

    /// How much a point is suspected, on the scale of a log probability. Exclusions are cheap, so the rules count for
    /// little at first, and for more the more often the search has been turned away.
    pub fn suspicion(&self, row: &[f32]) -> f64 {
        let evidence: usize = self.rules.iter().filter(|rule| rule.covers(row)).map(|rule| rule.explained.len()).sum();
        let spent = self.excluded.len() as f64 / (200.0 + 2.0 * self.allowed.len() as f64);
        evidence as f64 * (0.05 + 0.01 * self.streak as f64 + spent.powi(3))
    }

    /// The features that the best-founded rule against a point rests on.
    pub fn culprits(&self, row: &[f32]) -> Vec<usize> {
        let rule = self.rules.iter().filter(|rule| rule.covers(row)).max_by_key(|rule| rule.explained.len());
        rule.iter().flat_map(|rule| &rule.bounds).map(|bound| bound.feature).collect()
    }
}
