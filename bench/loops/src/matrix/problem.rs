//! A kernel at one size, with its serial time and result.

use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};

use super::contestant::Contestant;
use crate::kernels::Kernel;
use crate::kernels::data::Output;
use crate::measure::batch::Batch;
use crate::measure::child::in_child;
use crate::peers::Grain;

pub struct Problem<K: Kernel> {
    pub size: usize,
    pub kernel: K,
    pub output: Output<K::Value>,
    pub batch_time: Duration,
    /// If given, it takes the place of the batch's time.
    pub launches: Option<NonZeroU32>,
    serial: Outcome,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Outcome {
    nanos: f64,
    checksum: u64,
}

impl<K: Kernel> Problem<K> {
    pub fn new(size: usize, batch_time: Duration) -> Result<Self> {
        let kernel = K::new(size);
        let output = Output::reserve(kernel.output_len());
        let mut problem = Problem { size, kernel, output, batch_time, launches: None, serial: Outcome::zeroed() };
        problem.serial = problem.run(Contestant::Serial, Grain::Even, Batch::lasting(batch_time / 2))?;
        Ok(problem)
    }

    pub fn serial_nanos(&self) -> f64 {
        self.serial.nanos
    }

    /// Nanoseconds per launch over one batch, whose result is checked.
    pub fn time(&mut self, who: Contestant, grain: Grain) -> Result<f64> {
        let launches = (self.batch_time.as_nanos() as f64 / self.serial.nanos).round() as u64;
        let batch = match self.launches {
            Some(launches) => Batch { launches: launches.get().into(), deadline: Duration::from_secs(3600) },
            None => Batch { launches, deadline: self.batch_time * 3 / 2 },
        };
        let outcome = self.run(who, grain, batch)?;
        ensure!(outcome.checksum == self.serial.checksum, "the result differs from the serial one");
        Ok(outcome.nanos)
    }

    fn run(&mut self, who: Contestant, grain: Grain, batch: Batch) -> Result<Outcome> {
        in_child(|| {
            let out = self.output.touched();
            let (timing, answer) = who.time(&self.kernel, out, grain, batch);
            Outcome { nanos: timing.nanos_per_launch, checksum: answer.checksum(out) }
        })
    }
}
