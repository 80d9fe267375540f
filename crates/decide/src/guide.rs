//! Asks the learned models about one site: the user's first, and then the one that is built in.

use std::sync::OnceLock;

use trimtab_space::model::{Action, Door, Feature, Features, Model, Objective, Setting, Stage};
use trimtab_space::{Context, Grain, Space, Why};

/// The file of the built-in model, which `scripts/train-default` makes.
pub const DEFAULT_MODEL: &str = include_str!("default-model.txt");

/// Each of so few iterations may stand for any amount of work, so other sites are no guide to a first launch of them.
const FEW: f32 = 32.0;

/// The models of a process.
pub struct Models {
    trained: Option<Model>,
    /// Read when it is first needed.
    default: OnceLock<Option<Model>>,
    is_frozen: bool,
}

impl Models {
    /// The built-in model is asked where `trained` has no advice, if `with_default`.
    pub fn new(trained: Option<Model>, with_default: bool, is_frozen: bool) -> Models {
        // Trials go by time, and would undo another objective.
        let is_frozen = is_frozen || trained.as_ref().is_some_and(|model| model.objective != Objective::Time);
        Models { trained, default: if with_default { OnceLock::new() } else { OnceLock::from(None) }, is_frozen }
    }

    /// The user's model.
    pub fn trained(&self) -> Option<&Model> {
        self.trained.as_ref()
    }

    /// Whether there are to be no trials.
    pub fn is_frozen(&self) -> bool {
        self.is_frozen
    }

    fn default(&self) -> Option<&Model> {
        // Threads race to read it, since one that waited for another could wait for ever after a `fork`.
        self.default.get().unwrap_or_else(|| self.read_default()).as_ref()
    }

    #[cold]
    fn read_default(&self) -> &Option<Model> {
        let model = DEFAULT_MODEL.parse().ok();
        self.default.get_or_init(|| model)
    }
}

/// What a model says of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// How to run it. `None` leaves the number of threads to the cost curve, on more cores than the model has seen.
    pub setting: Option<Setting>,
    /// The reason, if the user's model gave it.
    pub why: Option<Why>,
}

/// See the module's summary.
#[derive(Clone)]
pub struct Guide {
    models: &'static Models,
    door: Door,
    /// What is known of the site, with the extras of the user's model.
    pub features: Features,
    /// The site's index in the user's model.
    known: Option<usize>,
    /// Gives the runnable threads of other programs, and the load averages.
    pressure: fn() -> [f32; 3],
}

impl Guide {
    /// For the site whose identity `site` gives.
    pub fn new(
        models: &'static Models,
        door: Door,
        site: impl FnOnce() -> String,
        features: Features,
        pressure: fn() -> [f32; 3],
    ) -> Guide {
        let known = models.trained().and_then(|model| model.find(&site()));
        Guide { models, door, features, known, pressure }
    }

    /// Whether there are to be no trials.
    pub fn is_frozen(&self) -> bool {
        self.models.is_frozen
    }

    /// Whether the user's model has this very site.
    pub fn is_known(&self) -> bool {
        self.known.is_some()
    }

    /// All that is known of a launch. `work_ns` is NaN if it is not.
    #[inline]
    pub fn describe(&self, space: Space, context: Context, work_ns: f64) -> Features {
        let mut features = self.features;
        features.set_situation(space.members, space.carriable, context);
        features.set_size(features[Feature::Iterations], work_ns as f32);
        [features[Feature::Runnable], features[Feature::Load1], features[Feature::Load5]] = (self.pressure)();
        features
    }

    /// What the first model that covers the launch says.
    #[inline]
    pub fn advise(&self, space: Space, context: Context, work_ns: f64) -> Option<Verdict> {
        let features = self.describe(space, context, work_ns);
        let by_trained = self.models.trained().and_then(|model| {
            let may_recognise = self.known.is_none() && self.door == Door::Region && !work_ns.is_nan();
            let like = may_recognise.then(|| model.recognise(&features)).flatten();
            let setting = Guide::ask(model, self.door, self.known.or(like), features)?;
            Some(Verdict { setting, why: Some(if like.is_some() { Why::Recognised } else { Why::Learned }) })
        });
        by_trained.or_else(|| {
            Some(Verdict { setting: Guide::ask(self.models.default()?, self.door, None, features)?, why: None })
        })
    }

    /// What one model says, as in [`Verdict::setting`], if it covers the launch.
    #[inline]
    pub fn ask(model: &Model, door: Door, known: Option<usize>, mut features: Features) -> Option<Option<Setting>> {
        let Context { cores, free, contended, .. } = features.context();
        let is_few = free > 1 && features.stage() == Stage::First && features[Feature::Iterations] < FEW;
        // Where such a team had best sit depends on the regions around it, of which no feature tells.
        let is_crowded_out = contended && features[Feature::Carriable] == 0.0;
        if known.is_none() && (is_few || is_crowded_out) {
            return None;
        }
        let is_larger = cores > model.cores;
        if is_larger {
            // Whether a second thread pays is much the same on any machine. How many more do is not, nor what it costs
            // to carry a large team, which is worth risking only where nothing is known yet.
            let is_timed_team = door == Door::Region && features.stage() == Stage::Timed;
            if free < 2 || model.cores < 2 || features[Feature::Carriable] == 0.0 || is_timed_team {
                return None;
            }
            features.set_situation(2, true, Context { cores: 2, free: 2, contended: false, starved: false });
            features[Feature::Runnable] = 0.0;
        }
        let mut action = model.advise(door, known, &features)?.action;
        // No trial changes a region's schedule, so fixed blocks need to have been measured on its own loops.
        if door == Door::Region && action.grain == Grain::Whole && known.is_none() {
            action = Action { grain: Grain::Coarse, ..action };
        }
        let setting = action.resolve(door, &features);
        Some((!is_larger || setting.config.threads == 1).then_some(setting))
    }
}
