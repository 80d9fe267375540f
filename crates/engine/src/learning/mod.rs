//! What the environment asks of learning: which models to follow, and whether to record. Both doors share it.

mod recorder;
mod tape;
mod turns;

use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use trimtab_decide::{Guide, Models};
use trimtab_space::model::{self, Door, FEATURES_VARIABLE, Features, MODE_VARIABLE, MODEL_VARIABLE, Mode, Model};

pub use recorder::Recorder;
pub use tape::Tape;
#[cfg(feature = "regions")]
pub use tape::rate;

/// Application features and counters, by their names in a model.
pub type Extras = Vec<(String, f32)>;

/// See the module's summary.
pub struct Learning {
    pub models: Models,
    /// Those of the whole process.
    pub extras: Extras,
    pub recorder: Option<Recorder>,
    /// What was ignored, and why.
    complaints: Vec<String>,
}

static LEARNING: OnceLock<Learning> = OnceLock::new();

impl Learning {
    #[inline]
    pub fn existing() -> Option<&'static Learning> {
        LEARNING.get()
    }

    /// `usual` gives the model's file where no variable names one.
    #[inline]
    pub fn get(usual: fn() -> Option<PathBuf>) -> &'static Learning {
        Learning::existing().unwrap_or_else(|| Learning::start(usual))
    }

    /// Threads race to read the environment, since one that waited for another could wait for ever after a `fork`.
    #[cold]
    fn start(usual: fn() -> Option<PathBuf>) -> &'static Learning {
        let (read, mut has_won) = (Learning::read(usual), false);
        let learning = LEARNING.get_or_init(|| {
            has_won = true;
            read
        });
        for complaint in learning.complaints.iter().filter(|_| has_won) {
            let _ = std::io::stderr().write_all(format!("trimtab: {complaint}\n").as_bytes());
        }
        learning
    }

    fn read(usual: fn() -> Option<PathBuf>) -> Learning {
        let variable = |name| env::var(name).unwrap_or_default().trim().to_owned();
        let mut complaints = Vec::new();
        let mode = Mode::from_word(&variable(MODE_VARIABLE)).unwrap_or_else(|| {
            let complaint = format!("{MODE_VARIABLE} is ignored: expected tuned, frozen or exploring");
            complaints.extend((!variable(MODE_VARIABLE).is_empty()).then_some(complaint));
            Mode::Tuned
        });
        let is = |word: &str| variable(MODEL_VARIABLE).eq_ignore_ascii_case(word);
        let path = match env::var_os(MODEL_VARIABLE).filter(|path| !path.is_empty()) {
            _ if is("default") || is("none") => None,
            Some(path) => Some(path.into()),
            None => usual().filter(|path| path.exists()),
        };
        let trained = path.and_then(|path| {
            let complain = |why| complaints.push(format!("the model {path:?} is ignored: {why}"));
            Model::read(&path).map_err(complain).ok()
        });
        let extras = model::parse_features(&variable(FEATURES_VARIABLE)).unwrap_or_else(|why| {
            complaints.push(format!("{FEATURES_VARIABLE} is ignored: {why}"));
            Vec::new()
        });
        let recorder = Recorder::from_environment(mode);
        let is_frozen = mode == Mode::Frozen || mode == Mode::Exploring && recorder.is_some();
        Learning { models: Models::new(trained, !is("none"), is_frozen), extras, recorder, complaints }
    }

    /// The names of the extras that the user's model asks about.
    pub fn wanted_extras(&self) -> &[String] {
        self.models.trained().map_or(&[], |model| &model.extras)
    }

    /// Puts those of `extras` that the user's model asks about into their slots.
    pub fn fill(&self, features: &mut Features, extras: &[(String, f32)]) {
        for (slot, wanted) in features.extras_mut().iter_mut().zip(self.wanted_extras()) {
            *slot = extras.iter().rfind(|(name, _)| name == wanted).map_or(*slot, |extra| extra.1);
        }
    }

    /// A guide for the site whose identity `site` gives.
    pub fn guide(&'static self, door: Door, site: impl FnOnce() -> String, mut features: Features) -> Guide {
        #[cfg(target_os = "linux")]
        let pressure = crate::senses::pressure;
        #[cfg(not(target_os = "linux"))]
        let pressure = || [f32::NAN; 3];
        self.fill(&mut features, &self.extras);
        Guide::new(&self.models, door, site, features, pressure)
    }

    /// The recorder, if this process has one.
    pub fn recorder() -> Option<&'static Recorder> {
        Learning::existing()?.recorder.as_ref()
    }
}
