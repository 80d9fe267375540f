//! Learned models: small trees from a launch's features to the way to run it. Every method is distilled into one.

mod action;
mod feature;
mod text;
mod tree;

pub use action::{Action, Setting, Share};
pub use feature::{Feature, Features, MOST_EXTRAS, app_number, app_text, parse_features};
pub use text::{MOST_BYTES, Unreadable};
pub use tree::{Node, Tree};

/// The variable that names a model's file, or is `default` for the built-in one alone, or `none` for no model.
pub const MODEL_VARIABLE: &str = "TRIMTAB_MODEL";
/// The variable that holds a [`Mode`].
pub const MODE_VARIABLE: &str = "TRIMTAB_MODE";
/// The variable that holds features of the whole process, such as `deck=sod,cells=1000`.
pub const FEATURES_VARIABLE: &str = "TRIMTAB_FEATURES";
/// The name of the trained model in the state directory.
pub const FILE_NAME: &str = "model.txt";

words! {
    /// How launches get their configs.
    pub enum Mode {
        /// From a model, which trials correct.
        Tuned = "tuned",
        /// From a model alone.
        Frozen = "frozen",
        /// Each in turn, so that a recording has them all.
        Exploring = "exploring",
    }
}

words! {
    /// The kind of site.
    pub enum Door {
        /// An OpenMP region.
        Region = "region",
        /// A loop of the Rust library.
        Loop = "loop",
    }
}

words! {
    /// How much is known of a site.
    pub enum Stage {
        /// It has never been timed. A loop times its first items, so only a region is ever at this stage.
        First = "first",
        /// Its work has been measured.
        Timed = "timed",
    }
}

words! {
    /// What a model makes small.
    pub enum Objective {
        /// The time of a launch.
        Time = "time",
        /// That time over the parallel efficiency.
        Efficiency = "efficiency",
    }
}

/// What a tree's leaf says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    /// What to do.
    pub action: Action,
    /// The share of the leaf's training cases in which that was within 5% of the best.
    pub confidence: f32,
    /// How many cases those were.
    pub cases: u32,
}

/// The values that one feature may have. An unknown value is within no bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    /// Its slot in [`Features`].
    pub slot: u8,
    /// The least value.
    pub least: f32,
    /// The greatest.
    pub most: f32,
}

fn is_within(bounds: &[Bound], features: &Features) -> bool {
    bounds.iter().all(|bound| (bound.least..=bound.most).contains(&features.at(bound.slot)))
}

/// A tree, and the launches that it is for.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The kind of site.
    pub door: Door,
    /// The stage.
    pub stage: Stage,
    /// What training saw. Beyond it the rule has no advice.
    pub covers: Vec<Bound>,
    /// The tree.
    pub tree: Tree<Advice>,
}

/// A site that was recorded, with rules of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Known {
    /// What people call it.
    pub name: String,
    /// Its identities, as in [`Sample::site`](crate::recording::Sample::site).
    pub sites: Vec<String>,
    /// What another site must be like to be taken for this one.
    pub likeness: Vec<Bound>,
    /// Its rules, which come before the general ones.
    pub rules: Vec<Rule>,
}

/// See the module's summary.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// What it makes small.
    pub objective: Objective,
    /// The most cores that training saw. With more, a model says little.
    pub cores: u32,
    /// Named facts for people, such as the method and its scores. Names have no white space.
    pub about: Vec<(String, String)>,
    /// The features in the slots after the built-in ones: `app:NAME` or `counter:NAME`.
    pub extras: Vec<String>,
    /// The rules for any site. The first that covers a launch is used.
    pub rules: Vec<Rule>,
    /// The recorded sites.
    pub known: Vec<Known>,
    /// Gives the index of the known site that a timed region is most like.
    pub recogniser: Option<Tree<u32>>,
}

impl Model {
    /// A model with no advice.
    pub fn empty(objective: Objective, cores: u32) -> Model {
        let (about, extras, rules, known) = Default::default();
        Model { objective, cores, about, extras, rules, known, recogniser: None }
    }

    /// The index of the known site with this identity.
    pub fn find(&self, site: &str) -> Option<usize> {
        self.known.iter().position(|known| known.sites.iter().any(|other| other == site))
    }

    /// The index of the known site that a timed region is taken for.
    pub fn recognise(&self, features: &Features) -> Option<usize> {
        let index = *self.recogniser.as_ref()?.leaf(features) as usize;
        is_within(&self.known.get(index)?.likeness, features).then_some(index)
    }

    /// What to do, if any rule covers the launch.
    #[inline]
    pub fn advise(&self, door: Door, known: Option<usize>, features: &Features) -> Option<Advice> {
        let own = known.and_then(|index| self.known.get(index)).map_or(&[][..], |known| &known.rules);
        let stage = features.stage();
        let fits = |rule: &&Rule| rule.door == door && rule.stage == stage && is_within(&rule.covers, features);
        own.iter().chain(&self.rules).find(fits).map(|rule| *rule.tree.leaf(features))
    }

    /// The name of the feature in `slot`.
    pub fn feature_name(&self, slot: u8) -> &str {
        match Feature::ALL.get(usize::from(slot)) {
            Some(feature) => feature.word(),
            None => self.extras.get(usize::from(slot) - Feature::ALL.len()).map_or("", String::as_str),
        }
    }
}
