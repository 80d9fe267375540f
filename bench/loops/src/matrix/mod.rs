//! Every kernel at every size, idle and beside load.

mod contestant;
mod pilot;
mod problem;
mod race;
mod report;

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use self::contestant::Contestant;
use self::problem::Problem;
use self::report::{Cell, Report};
use crate::kernels::{Dot, Kernel, Mandelbrot, MinLoc, Scan, Spmv, Stencil, Triad};
use crate::measure::load::busy_processes;
use crate::table;

#[derive(Args)]
pub struct Options {
    #[arg(long, value_delimiter = ',', default_value = "triad,dot,minloc,scan,stencil,spmv,mandelbrot")]
    kernels: Vec<KernelName>,
    /// Numbers of elements, such as 5000 or 1e6
    #[arg(long, value_delimiter = ',', value_parser = parse_size, default_value = "1e2,1e3,1e4,1e5,1e6,1e7,1e8")]
    sizes: Vec<usize>,
    /// Numbers of busy processes to run beside
    #[arg(long = "load", value_delimiter = ',', default_value = "0,1")]
    loads: Vec<usize>,
    #[arg(long, value_delimiter = ',', default_value = "serial,rayon,rayon-tuned,chili,forkunion,trimtab")]
    contestants: Vec<Contestant>,
    /// Add trimtab pinned to serial and pinned to all threads
    #[arg(long)]
    pinned: bool,
    /// How long a batch of launches takes serially
    #[arg(long, default_value = "100")]
    batch_ms: NonZeroU32,
    /// Make every batch this many launches, however long those take
    #[arg(long)]
    launches: Option<NonZeroU32>,
    /// Batches for each contestant, of which the median counts
    #[arg(long, default_value = "3")]
    rounds: NonZeroUsize,
}

#[derive(Clone, Copy, ValueEnum)]
enum KernelName {
    Triad,
    Dot,
    Minloc,
    Scan,
    Stencil,
    Spmv,
    Mandelbrot,
}

fn parse_size(text: &str) -> Result<usize> {
    let size: f64 = text.parse()?;
    ensure!((1.0..=1e9).contains(&size), "a size is from 1 to 1e9");
    Ok(size as usize)
}

impl Options {
    fn entrants(&self) -> Vec<Contestant> {
        let is_in = |who: &Contestant| self.contestants.contains(who) || (self.pinned && who.is_pinned());
        Contestant::value_variants().iter().copied().filter(is_in).collect()
    }
}

pub fn run(options: &Options) -> Result<()> {
    let mut report = Report::begin(&options.entrants());
    for &name in &options.kernels {
        let run_kernel = match name {
            KernelName::Triad => run_kernel::<Triad>,
            KernelName::Dot => run_kernel::<Dot>,
            KernelName::Minloc => run_kernel::<MinLoc>,
            KernelName::Scan => run_kernel::<Scan>,
            KernelName::Stencil => run_kernel::<Stencil>,
            KernelName::Spmv => run_kernel::<Spmv>,
            KernelName::Mandelbrot => run_kernel::<Mandelbrot>,
        };
        run_kernel(name, options, &mut report)?;
    }
    report.finish()
}

fn run_kernel<K: Kernel>(name: KernelName, options: &Options, report: &mut Report) -> Result<()> {
    let batch_time = Duration::from_millis(options.batch_ms.get().into());
    for &size in &options.sizes {
        let mut problem = Problem::<K>::new(size, batch_time)?;
        problem.launches = options.launches;
        let mut stand_in = pilot::stand_in_for(&problem)?;
        for &load in &options.loads {
            let _busy = busy_processes(load)?;
            let mut entries: Vec<_> = options.entrants().into_iter().map(race::Entry::new).collect();
            for entry in entries.iter_mut().filter(|entry| entry.who.is_tuned_by_pilot()) {
                entry.tune(stand_in.as_mut().unwrap_or(&mut problem));
            }
            race::run(&mut problem, &mut entries, options.rounds);
            report.add(Cell { kernel: table::name(name), size, load, entries });
        }
    }
    Ok(())
}
