//! What the regions of recordings are called. A recording keeps the names, since a rebuild takes them away.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io, slice};

use trimtab_learn::SiteNames;
use trimtab_learn::cases::Evidence;
use trimtab_space::home::{Recording, replace_file};
use trimtab_space::model::Door;

use crate::report::{names, symbols};

/// The file of a recording's names.
pub fn path(recording: &Recording) -> PathBuf {
    recording.dir.join("names.json")
}

/// Notes the names of a recording that has just been made.
pub fn keep(recording: &Recording) -> io::Result<()> {
    let recordings = slice::from_ref(recording);
    let names = site_names(&Evidence::read(recordings), recordings);
    if names.is_empty() { Ok(()) } else { replace_file(&path(recording), &serde_json::to_vec(&names)?, |_| Ok(())) }
}

fn kept(recording: &Recording) -> Option<SiteNames> {
    serde_json::from_slice(&fs::read(Some(path(recording)).filter(|path| path.is_file())?).ok()?).ok()
}

/// Names each region by its function and module, as it was recorded or else as the module now has it.
pub fn site_names(evidence: &Evidence, recordings: &[Recording]) -> SiteNames {
    let mut all: SiteNames = recordings.iter().filter_map(kept).flatten().collect();
    let mut modules = BTreeMap::<_, BTreeMap<u64, &str>>::new();
    for case in evidence.cases.iter().filter(|case| case.door == Door::Region && !all.contains_key(&*case.site)) {
        let Some((id, offset)) = case.site.rsplit_once('+') else { continue };
        let Ok(offset) = u64::from_str_radix(offset, 16) else { continue };
        modules.entry((id, &*case.module)).or_default().insert(offset, &case.site);
    }
    let earliest = recordings.iter().map(|recording| recording.about.started).fold(f64::INFINITY, f64::min);
    for ((id, path), sites) in modules {
        let mut sources = symbols::look_up(path, id, earliest, &sites.keys().copied().collect()).unwrap_or_default();
        for (offset, site) in sites {
            let source = sources.remove(&offset).unwrap_or_default();
            let name = names::region(&source, path, offset);
            if source.symbol.is_some() {
                all.insert(site.into(), format!("{name} in {}", names::file_name(path)));
            }
            all.entry(site.into()).or_insert(name);
        }
    }
    all
}
