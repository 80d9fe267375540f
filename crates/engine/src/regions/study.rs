//! A region's dealings with learning: its guide and its tape.

use std::path::PathBuf;

use trimtab_decide::Guide;
use trimtab_space::home::Home;
use trimtab_space::model::{self, Door, Feature, Features, Setting};

use super::SiteInfo;
use crate::learning::{Learning, Run, Tape};

pub fn learning() -> &'static Learning {
    fn usual() -> Option<PathBuf> {
        Some(Home::locate()?.path().join(model::FILE_NAME))
    }
    Learning::get(usual)
}

pub fn guide(info: &SiteInfo, iterations: Option<u64>) -> Guide {
    let mut features = info.features;
    features[Feature::Iterations] = iterations.map_or(f32::NAN, |iterations| iterations as f32);
    learning().guide(Door::Region, || info.site.to_string(), features)
}

/// One tuner's part in a recording.
pub struct Study {
    pub tape: Tape,
    /// What the open launch was planned with.
    pub planned: Option<(Features, Setting)>,
}

impl Study {
    /// `None` unless the process is recorded.
    pub fn new(info: &SiteInfo) -> Option<Box<Study>> {
        let Learning { recorder, extras, .. } = learning();
        let tape =
            recorder.as_ref()?.tape(Door::Region, info.site.to_string(), info.module_path.clone(), extras.clone())?;
        Some(Box::new(Study { tape, planned: None }))
    }

    pub fn explore(&mut self, features: &Features, now: u64) -> Option<Setting> {
        self.tape.explore(Door::Region, features, now)
    }

    pub fn note(&mut self, began: u64, ended: u64, phases: u64) {
        if let Some((mut features, setting)) = self.planned {
            features[Feature::Phases] = phases.max(1) as f32;
            self.tape.note(&Run { features, setting, began, ended });
        }
    }
}
