//! Other programs that want the cores.

use std::hint::black_box;

use anyhow::Result;

use super::child::Child;

/// Starts processes that each keep a core busy until dropped.
pub fn busy_processes(count: usize) -> Result<Vec<Child>> {
    (0..count).map(|_| Child::spawn(|| while black_box(true) {})).collect()
}
