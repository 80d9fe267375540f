//! What models may ask of a region's code.

use trimtab_sense::code::{Mix, Proof};
use trimtab_space::model::{Feature, Features};

use crate::process::settings;

pub fn features(proof: &Proof) -> Features {
    let Mix { instructions, float, vector, loads, stores, branches, loops, calls, atomics } = proof.mix;
    let mut features = Features::default();
    let is_open = proof.entry_points.iter().any(|name| name.contains("nonmonotonic_runtime"));
    features[Feature::OpenSchedule] = (is_open && settings().schedule.is_none()).into();
    if instructions > 0 {
        (features[Feature::Instructions], features[Feature::Loops]) = (instructions as f32, loops as f32);
        use Feature::{Atomics, Branches, Calls, Float, Loads, Stores, Vector};
        let counts = [float, vector, loads, stores, branches, calls, atomics];
        for (feature, count) in [Float, Vector, Loads, Stores, Branches, Calls, Atomics].into_iter().zip(counts) {
            features[feature] = count as f32 / instructions as f32;
        }
    }
    features
}
