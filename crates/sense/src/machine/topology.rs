//! Which CPUs share a core, a cache, a memory node or a socket.

use std::path::Path;

use super::CpuSet;
use super::files::read_text;

/// Something that CPUs share.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Level {
    /// Nothing: each hardware thread stands alone.
    Thread,
    /// A core.
    Core,
    /// The cache nearest to memory.
    LastLevelCache,
    /// A memory node.
    Node,
    /// A package.
    Socket,
}

/// Splits `within` into the groups that share a `level`, ordered by their lowest CPU.
///
/// It reads about one file per group. CPUs that sysfs does not describe are each a core, and share everything else.
pub fn groups(level: Level, within: &CpuSet) -> Vec<CpuSet> {
    groups_under(Path::new("/sys/devices/system"), level, within)
}

fn groups_under(system: &Path, level: Level, within: &CpuSet) -> Vec<CpuSet> {
    let by_file = |file: &str| split(within, |cpu| read_list(&system.join(format!("cpu/cpu{cpu}/{file}"))));
    let (mut groups, unknown) = match level {
        Level::Thread => (Vec::new(), within.clone()),
        Level::Core => by_file("topology/thread_siblings_list"),
        Level::Socket => by_file("topology/core_siblings_list"),
        Level::LastLevelCache => match within.iter().next().and_then(|cpu| last_cache(system, cpu)) {
            Some(index) => by_file(&format!("cache/index{index}/shared_cpu_list")),
            None => return groups_under(system, Level::Socket, within),
        },
        Level::Node => {
            let nodes = nodes(system);
            split(within, |cpu| nodes.iter().find(|node| node.contains(cpu)).cloned())
        }
    };
    if matches!(level, Level::Thread | Level::Core) {
        groups.extend(unknown.iter().map(|cpu| CpuSet::from_iter([cpu])));
    } else if !unknown.is_empty() {
        groups.push(unknown);
    }
    groups.sort_by_key(|group| group.iter().next());
    groups
}

/// The groups that `sharers` knows, and the CPUs in none of them.
fn split(within: &CpuSet, sharers: impl Fn(u32) -> Option<CpuSet>) -> (Vec<CpuSet>, CpuSet) {
    let mut groups = Vec::new();
    let mut left = within.clone();
    for cpu in within.iter() {
        if left.contains(cpu)
            && let Some(sharers) = sharers(cpu).filter(|sharers| sharers.contains(cpu))
        {
            let group = sharers.intersection(&left);
            group.iter().for_each(|cpu| left.remove(cpu));
            groups.push(group);
        }
    }
    (groups, left)
}

/// The kernel lists a CPU's caches from the nearest outwards.
fn last_cache(system: &Path, cpu: u32) -> Option<u32> {
    (0..16).take_while(|index| system.join(format!("cpu/cpu{cpu}/cache/index{index}")).exists()).last()
}

fn nodes(system: &Path) -> Vec<CpuSet> {
    let online = read_list(&system.join("node/online")).unwrap_or_default();
    online.iter().filter_map(|node| read_list(&system.join(format!("node/node{node}/cpulist")))).collect()
}

fn read_list(path: &Path) -> Option<CpuSet> {
    CpuSet::parse_list(&read_text(path)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::files::tree;

    fn listed(system: &Path, level: Level, within: &str) -> String {
        let groups = groups_under(system, level, &CpuSet::parse_list(within).unwrap());
        groups.iter().map(CpuSet::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn two_sockets_of_two_cores_with_two_threads() {
        let mut files = vec![("node/online".to_owned(), "0,2\n")];
        files.extend([("node/node0/cpulist".to_owned(), "0-2,4-6\n"), ("node/node2/cpulist".to_owned(), "3,7\n")]);
        for cpu in 0..8 {
            let core = ["0,4", "1,5", "2,6", "3,7"][cpu % 4];
            let socket = ["0-1,4-5", "2-3,6-7"][cpu % 4 / 2];
            files.push((format!("cpu/cpu{cpu}/topology/thread_siblings_list"), core));
            files.push((format!("cpu/cpu{cpu}/topology/core_siblings_list"), socket));
            files.push((format!("cpu/cpu{cpu}/cache/index0/shared_cpu_list"), core));
            files.push((format!("cpu/cpu{cpu}/cache/index1/shared_cpu_list"), socket));
        }
        let system = tree(files);
        let listed = |level, within| listed(system.path(), level, within);
        assert_eq!(listed(Level::Thread, "1,4-5"), "1 4 5");
        assert_eq!(listed(Level::Core, "0-7"), "0,4 1,5 2,6 3,7");
        assert_eq!(listed(Level::Core, "1,4-5,9"), "1,5 4 9");
        assert_eq!(listed(Level::LastLevelCache, "1-7"), "1,4-5 2-3,6-7");
        assert_eq!(listed(Level::Node, "0-7"), "0-2,4-6 3,7");
        assert_eq!(listed(Level::Socket, "0-3"), "0-1 2-3");
    }

    #[test]
    fn without_sysfs_the_machine_is_one_socket_of_plain_cores() {
        let system = tempfile::tempdir().unwrap();
        assert_eq!(listed(system.path(), Level::Core, "0-2"), "0 1 2");
        for level in [Level::LastLevelCache, Level::Node, Level::Socket] {
            assert_eq!(listed(system.path(), level, "0-2"), "0-2");
            assert_eq!(listed(system.path(), level, ""), "");
        }
    }
}
