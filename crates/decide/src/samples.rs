//! Running statistics of the time that one phase takes.

#[derive(Clone, Copy, Default)]
pub struct Samples {
    pub count: u32,
    pub total: f64,
    squares: f64,
    longest: f64,
}

impl Samples {
    pub fn add(&mut self, ns: f64) {
        self.count += 1;
        self.total += ns;
        self.squares += ns * ns;
        self.longest = self.longest.max(ns);
    }

    pub fn mean(&self) -> f64 {
        self.total / f64::from(self.count.max(1))
    }

    /// Without the longest sample, which is often one that the kernel interrupted.
    pub fn trimmed(&self) -> Samples {
        if self.count < 4 {
            return *self;
        }
        let squares = (self.squares - self.longest * self.longest).max(0.0);
        Samples { count: self.count - 1, total: self.total - self.longest, squares, longest: 0.0 }
    }

    /// The squared standard error of the mean.
    pub fn uncertainty(&self) -> f64 {
        let count = f64::from(self.count.max(2));
        (self.squares / count - self.mean().powi(2)).max(0.0) / (count - 1.0)
    }
}
