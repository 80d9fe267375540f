//! Recordings of made-up programs on a made-up machine of two cores, whose best settings are known.

use std::path::Path;

use trimtab_space::home::{About, Recording};
use trimtab_space::model::{Action, Door, Feature, Features, Mode, Setting};
use trimtab_space::recording::{Sample, table};
use trimtab_space::{Context, Wait};

/// What a second thread costs on the idle machine. It is far from what the built-in model expects.
pub const HAND_OVER_NS: f32 = 20_000.0;

/// A region with its own instruction mix. Its identity is in the build `build`.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub build: &'static str,
    pub number: u32,
    /// What an iteration costs.
    pub item_ns: f32,
    /// The share of the work that a second thread takes over.
    pub shared: f32,
}

impl Kernel {
    pub fn new(build: &'static str, number: u32) -> Kernel {
        Kernel { build, number, item_ns: 1.7f32.powi(number as i32 % 7), shared: 0.5 }
    }

    pub fn site(&self) -> String {
        format!("{}+{:x}", self.build, self.number)
    }

    /// Its features at a first launch, beside `beside` busy loops.
    pub fn features(&self, iterations: f32, beside: u32) -> Features {
        let mut features = Features::default();
        let varied = |salt: u32| ((self.number + 1) * (2 * salt + 3) % 11) as f32 / 20.0;
        for (feature, salt) in [Feature::Float, Feature::Loads, Feature::Stores, Feature::Branches].into_iter().zip(0..)
        {
            features[feature] = varied(salt);
        }
        features[Feature::Instructions] = 30.0 * self.item_ns;
        features[Feature::Phases] = 1.0;
        features[Feature::OpenSchedule] = 0.0;
        features.set_situation(2, true, Context { cores: 2, free: 2 - beside, contended: beside > 0, starved: false });
        features.set_size(iterations, f32::NAN);
        features
    }

    /// A thousand launches with `setting`.
    pub fn sample(&self, iterations: f32, beside: u32, setting: Setting) -> Sample {
        let work = iterations * self.item_ns;
        let ns = match (setting.config.threads, setting.config.wait) {
            (1, _) => work,
            _ if beside > 0 => work * (1.0 - self.shared / 2.0) + 50.0 * HAND_OVER_NS,
            (_, Wait::Spin) => work * (1.0 - self.shared) + HAND_OVER_NS,
            _ => work * (1.0 - self.shared) * 1.02 + 3.0 * HAND_OVER_NS,
        };
        Sample {
            door: Door::Region,
            site: self.site(),
            module: "/nowhere/app".into(),
            setting,
            is_cold: false,
            launches: 1000,
            total_ns: (ns * 1e3) as u64,
            calm_ns: (ns * 1e3) as u64,
            features: self.features(iterations, beside),
            extras: Vec::new(),
        }
    }

    /// Every setting at each of `sizes`.
    pub fn explore(&self, sizes: &[f32], beside: u32) -> Vec<Sample> {
        let at = |&size: &f32| {
            let settings = Action::settings(Door::Region, &self.features(size, beside));
            settings.into_iter().map(move |setting| self.sample(size, beside, setting))
        };
        sizes.iter().flat_map(at).collect()
    }
}

/// From a few iterations to many millions.
pub fn sizes() -> Vec<f32> {
    (0..12).map(|step| 10.0 * 4f32.powi(step)).collect()
}

/// Adds a recording with one table to `dir`.
pub fn record(dir: &Path, program: &str, beside: u32, mode: Mode, samples: &[Sample]) -> Recording {
    let started = Recording::all_in(dir).len() as f64;
    let (program, machine) = (program.into(), "made up".into());
    let about = About { program, mode, beside: Some(beside), team: None, size: None, machine, started };
    let recording = Recording::create(dir, about).unwrap();
    std::fs::write(recording.dir.join("1.tsv"), table(mode, samples).unwrap()).unwrap();
    recording
}

/// Explores a program of `kernels`, idle and beside one busy loop.
pub fn record_program(dir: &Path, program: &str, kernels: &[Kernel], sizes: &[f32]) {
    for beside in [0, 1] {
        let samples: Vec<_> = kernels.iter().flat_map(|kernel| kernel.explore(sizes, beside)).collect();
        record(dir, program, beside, Mode::Exploring, &samples);
    }
}

/// Explores three programs of three kernels each.
pub fn record_corpus(dir: &Path) {
    for (build, first) in [("aa", 0), ("bb", 3), ("cc", 6)] {
        record_program(dir, build, &[0, 1, 2].map(|number| Kernel::new(build, first + number)), &sizes());
    }
}
