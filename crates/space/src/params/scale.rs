//! The scale on which one objective's costs are averaged and compared.

/// Costs of one sign are compared by ratios, through their logarithms. Others can be compared only by differences.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// As for a time.
    Positive,
    /// As for a rate that is maximised.
    Negative,
    /// Of both signs, or with a zero.
    Mixed,
}

impl Scale {
    /// The scale of this cost alone.
    pub fn of(cost: f64) -> Scale {
        match cost {
            _ if cost > 0.0 => Scale::Positive,
            _ if cost < 0.0 => Scale::Negative,
            _ => Scale::Mixed,
        }
    }

    /// The scale that holds `cost` too.
    pub fn with(self, cost: f64) -> Scale {
        if self == Scale::of(cost) { self } else { Scale::Mixed }
    }

    /// Rises with the cost.
    pub fn level(self, cost: f64) -> f64 {
        match self {
            Scale::Positive => cost.ln(),
            Scale::Negative => -(-cost).ln(),
            Scale::Mixed => cost,
        }
    }

    /// The cost that lies `by` levels above `cost`.
    pub fn shift(self, cost: f64, by: f64) -> f64 {
        match self {
            Scale::Positive => cost * by.exp(),
            Scale::Negative => cost * (-by).exp(),
            Scale::Mixed => cost + by,
        }
    }

    /// The geometric mean where there is one, of at least one cost. Equal costs give that very number.
    pub fn mean(self, costs: &[f64]) -> f64 {
        let above_first = costs.iter().map(|&cost| self.level(cost) - self.level(costs[0]));
        self.shift(costs[0], above_first.sum::<f64>() / costs.len() as f64)
    }
}
