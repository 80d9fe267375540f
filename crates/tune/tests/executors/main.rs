//! Real jobs on this machine and on Slurm.

mod footprint;
mod local;
mod slurm;
mod support;
