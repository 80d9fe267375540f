//! Times trimtab's loops beside serial code, rayon, chili and ForkUnion, on Linux.
//!
//! Every timed batch runs in a process of its own, so no pool outlives its turn and trimtab starts each batch having
//! learned nothing. For that to be sound, the parent never starts a thread and never calls a contestant's library.

mod kernels;
mod matrix;
mod measure;
mod peers;
mod table;
mod targets;

use clap::Parser;

/// Times trimtab's loops beside serial code, rayon, chili and ForkUnion, and prints Markdown tables
#[derive(Parser)]
enum Command {
    /// Every kernel at every size, idle and beside load, learning time included
    Matrix(matrix::Options),
    /// What a settled serial launch costs over the plain loop
    Overhead(targets::overhead::Options),
    /// One site whose size changes at random on every launch, against hindsight
    Random(targets::random::Options),
    /// The share of a core that a small loop every millisecond takes
    Sparse(targets::sparse::Options),
    /// Time and memory with very many sites or sizes
    Sites(targets::sites::Options),
    /// Recursive fork-join
    Join(targets::join::Options),
    /// How evenly the pool shares work among up to 256 threads, simulated with items that sleep
    Wide(targets::wide::Options),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Matrix(options) => matrix::run(&options),
        Command::Overhead(options) => targets::overhead::run(&options),
        Command::Random(options) => targets::random::run(&options),
        Command::Sparse(options) => targets::sparse::run(&options),
        Command::Sites(options) => targets::sites::run(&options),
        Command::Join(options) => targets::join::run(&options),
        Command::Wide(options) => targets::wide::run(&options),
    }
}
