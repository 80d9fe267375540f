//! The sizes of the caches.

use std::collections::BTreeMap;
use std::path::Path;

use super::affinity;
use super::files::read_text;

/// The size of one data or unified cache at each level, nearest first, as seen from the first CPU that the calling
/// thread may use. Empty where sysfs does not say.
pub fn cache_bytes() -> Vec<u64> {
    let cpu = affinity(0).ok().and_then(|cpus| cpus.iter().next()).unwrap_or(0);
    sizes_under(Path::new(&format!("/sys/devices/system/cpu/cpu{cpu}/cache")))
}

fn sizes_under(cache: &Path) -> Vec<u64> {
    let describe = |index: std::fs::DirEntry| {
        let read = |file| read_text(index.path().join(file));
        matches!(read("type")?.trim(), "Data" | "Unified").then_some(())?;
        // The kernel always writes the size in KiB.
        let kibibytes: u64 = read("size")?.trim().strip_suffix('K')?.parse().ok().filter(|&size| size > 0)?;
        Some((read("level")?.trim().parse().ok()?, kibibytes.checked_mul(1024)?))
    };
    let by_level: BTreeMap<u32, u64> = cache.read_dir().into_iter().flatten().flatten().filter_map(describe).collect();
    by_level.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::files::tree;

    #[test]
    fn data_and_unified_caches_come_by_level() {
        let caches = [
            (3, "Unified", "30720K"),
            (1, "Data", "48K"),
            (1, "Instruction", "32K"),
            (2, "Unified", "2048K"),
            (4, "Unified", ""),
        ];
        let cache = tree(caches.iter().enumerate().flat_map(|(index, (level, kind, size))| {
            [("level", level.to_string()), ("type", kind.to_string()), ("size", size.to_string())]
                .map(|(file, text)| (format!("index{index}/{file}"), text + "\n"))
        }));
        assert_eq!(sizes_under(cache.path()), [48 << 10, 2 << 20, 30 << 20]);
        assert_eq!(sizes_under(&cache.path().join("missing")), []);
    }
}
