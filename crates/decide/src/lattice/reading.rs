//! Turns runs into readings, and learns how much readings scatter.
//!
//! A reading is the cheaper of two runs in a row. The first run after a switch is often cold, and an interruption
//! seldom hits both.

/// These stand for an infinite cost and for none. Their ratio can be squared, which matters to programs that trap
/// floating-point exceptions.
pub const UNUSABLE: f64 = 1e60;
const FREE: f64 = 1e-60;
/// So many abandoned runs in a row show that a point cannot be used.
const MOST_ABANDONED: u32 = 16;

/// The runs so far of the point that is being read.
#[derive(Clone, Default)]
pub struct Reader {
    first: Option<f64>,
    abandoned: u32,
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub cost: f64,
    /// What both runs cost, short of what only an interruption explains.
    pub spent: f64,
}

impl Reader {
    pub fn add(&mut self, cost: f64) -> Option<Reading> {
        let cost = cost.clamp(FREE, UNUSABLE);
        self.abandoned = 0;
        match self.first.take() {
            Some(first) => Some(Reading { cost: first.min(cost), spent: (first + cost).min(4.0 * first.min(cost)) }),
            None if cost == UNUSABLE => Some(Reading { cost, spent: cost }),
            None => {
                self.first = Some(cost);
                None
            }
        }
    }

    pub fn abandon(&mut self) -> Option<Reading> {
        self.abandoned += 1;
        (self.abandoned == MOST_ABANDONED).then(|| {
            *self = Reader::default();
            Reading { cost: UNUSABLE, spent: UNUSABLE }
        })
    }
}

/// The standard deviation of a reading, as a share of its cost.
#[derive(Clone, Copy)]
pub struct Noise {
    pub share: f64,
    weight: f64,
}

impl Default for Noise {
    fn default() -> Noise {
        Noise { share: 0.04, weight: 1.0 }
    }
}

impl Noise {
    /// Learns from two successive readings of one point.
    pub fn add(&mut self, earlier: f64, later: f64) {
        // The mean gap between two normal draws is 1.13 deviations. The cap keeps a real change from passing for noise.
        let gap = ((earlier - later).abs() / (0.565 * (earlier + later))).min(0.1 + 3.0 * self.share);
        self.weight = (self.weight + 1.0).min(32.0);
        self.share += (gap - self.share) / self.weight;
    }
}
