//! Busy neighbours. The scheduler treats threads as it does processes, and threads cannot outlive us.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Context;

/// Busy loops that run until this is dropped.
#[derive(Default)]
pub struct Load {
    stop: Arc<AtomicBool>,
    loops: Vec<JoinHandle<()>>,
}

impl Load {
    pub fn start(loops: u32) -> anyhow::Result<Load> {
        let mut load = Load::default();
        for _ in 0..loops {
            let stop = load.stop.clone();
            // No pause instruction: it would yield to a sibling hyperthread, which real work does not.
            let busy =
                thread::Builder::new().spawn(move || while !std::hint::black_box(stop.load(Ordering::Relaxed)) {});
            load.loops.push(busy.context("cannot start the busy loops; ask for fewer with --load")?);
        }
        if loops > 0 {
            // Lets the scheduler spread them.
            thread::sleep(Duration::from_millis(50));
        }
        Ok(load)
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        self.loops.drain(..).for_each(|busy| drop(busy.join()));
    }
}
