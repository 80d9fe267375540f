//! A region's dealings with learning: its guide and its tape.

use std::path::PathBuf;

use trimtab_decide::Guide;
use trimtab_space::home::Home;
use trimtab_space::model::{self, Door, Feature};

use super::{SiteInfo, Size};
use crate::learning::{Learning, Tape};

pub fn learning() -> &'static Learning {
    fn usual() -> Option<PathBuf> {
        Some(Home::locate()?.path().join(model::FILE_NAME))
    }
    Learning::get(usual)
}

pub fn guide(info: &SiteInfo, size: Size) -> Guide {
    let mut features = info.features;
    features[Feature::Iterations] = size.feature();
    learning().guide(Door::Region, || info.site.to_string(), features)
}

/// `None` unless the process is recorded.
pub fn tape(info: &SiteInfo) -> Option<Box<Tape>> {
    let Learning { recorder, extras, .. } = learning();
    recorder.as_ref()?.tape(Door::Region, info.site.to_string(), info.module_path.clone(), extras.clone()).map(Box::new)
}
