//! Varies the gap between observed launches. A fixed one could keep step with a cycle of inputs.

pub struct Jitter(u32);

impl Jitter {
    pub fn new() -> Jitter {
        Jitter(1)
    }

    /// The next number from zero to `most`, which is below 65,536.
    pub fn up_to(&mut self, most: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((self.0 >> 16) * (most + 1)) >> 16
    }
}
