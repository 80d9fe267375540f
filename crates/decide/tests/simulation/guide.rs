//! The built-in model, as the engine would hand it to a site.

use std::sync::LazyLock;

use trimtab_decide::{Guide, Models};
use trimtab_space::model::{Door, Feature, Features};

static MODELS: LazyLock<Models> = LazyLock::new(|| Models::new(None, true, false));

pub fn guide(door: Door) -> Guide {
    let mut features = Features::default();
    features[Feature::OpenSchedule] = (door == Door::Loop).into();
    Guide::new(&MODELS, door, String::new, features, || [f32::NAN; 3])
}
