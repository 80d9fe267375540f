//! The CPU time that control groups allow this process.

use std::path::{Component, Path, PathBuf};

use super::files::{read_start_text, read_text};

/// The files that may limit this process's CPU time: those of its control group and of each visible ancestor.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Quota {
    limits: Vec<Limit>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
enum Limit {
    V1 { quota: PathBuf, period: PathBuf },
    V2 { max: PathBuf },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Version {
    V1,
    V2,
}

/// A mount of the hierarchy that holds the CPU controller.
struct Mount {
    /// The group that appears at the mount point.
    root: PathBuf,
    point: PathBuf,
}

impl Quota {
    /// Finds the files. Call it again to follow the process to another group.
    pub fn locate() -> Quota {
        let text = |path| read_text(path).unwrap_or_default();
        Quota::from_text(&text("/proc/self/cgroup"), &text("/proc/self/mountinfo"))
    }

    /// The tightest limit now, in CPUs; `None` if there is no limit. Allocates nothing.
    pub fn cpus(&self) -> Option<f64> {
        self.limits.iter().filter_map(Limit::cpus).reduce(f64::min)
    }

    fn from_text(cgroup: &str, mountinfo: &str) -> Quota {
        let Some((version, group)) = cpu_group(cgroup) else { return Quota::default() };
        let mounts: Vec<Mount> = mountinfo.lines().filter_map(|line| Mount::parse(line, version)).collect();
        // The mount that shows the most ancestors. A container's view may show its own group under another name, and
        // then the mount point is the best guess.
        let deepest = mounts.iter().filter_map(|mount| Some((mount, mount.path_to(group)?)));
        let found = deepest.max_by_key(|(_, path)| path.components().count());
        let Some((mount, path)) = found.or_else(|| Some((mounts.last()?, Path::new("")))) else {
            return Quota::default();
        };
        Quota { limits: path.ancestors().map(|path| Limit::at(&mount.point.join(path), version)).collect() }
    }
}

impl Limit {
    fn at(directory: &Path, version: Version) -> Limit {
        match version {
            Version::V1 => {
                Limit::V1 { quota: directory.join("cpu.cfs_quota_us"), period: directory.join("cpu.cfs_period_us") }
            }
            Version::V2 => Limit::V2 { max: directory.join("cpu.max") },
        }
    }

    fn cpus(&self) -> Option<f64> {
        // No limit is written as -1 or "max", neither of which is a positive number.
        let positive = |text: &str| text.trim().parse::<u64>().ok().filter(|&time| time > 0).map(|time| time as f64);
        let buffer = &mut [0; 64];
        match self {
            Limit::V1 { quota, period } => {
                Some(positive(read_start_text(quota, buffer)?)? / positive(read_start_text(period, buffer)?)?)
            }
            Limit::V2 { max } => {
                let (quota, period) = read_start_text(max, buffer)?.split_once(' ')?;
                Some(positive(quota)? / positive(period)?)
            }
        }
    }
}

impl Mount {
    fn parse(line: &str, version: Version) -> Option<Mount> {
        let (mount, filesystem) = line.split_once(" - ")?;
        let mut filesystem = filesystem.split(' ');
        let wanted = match version {
            Version::V1 => filesystem.next()? == "cgroup" && names_cpu(filesystem.nth(1)?),
            Version::V2 => filesystem.next()? == "cgroup2",
        };
        let mut paths = wanted.then_some(mount)?.split(' ').skip(3).map(unescape);
        Some(Mount { root: paths.next()?, point: paths.next()? })
    }

    /// Where `group` lies below the mount point, if it does.
    fn path_to<'a>(&self, group: &'a Path) -> Option<&'a Path> {
        let path = group.strip_prefix(&self.root).ok()?;
        path.components().all(|part| matches!(part, Component::Normal(_))).then_some(path)
    }
}

/// The group that the CPU controller sees. Where both versions are mounted, a version 1 controller wins.
fn cpu_group(cgroup: &str) -> Option<(Version, &Path)> {
    let groups = || cgroup.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
    let v1 = groups().find(|(controllers, _)| names_cpu(controllers)).map(|(_, path)| (Version::V1, Path::new(path)));
    v1.or_else(|| {
        groups().find(|(controllers, _)| controllers.is_empty()).map(|(_, path)| (Version::V2, path.as_ref()))
    })
}

fn names_cpu(list: &str) -> bool {
    list.split(',').any(|name| name == "cpu")
}

/// Undoes the four escapes of `mountinfo`.
fn unescape(path: &str) -> PathBuf {
    path.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\").into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::files::tree;

    fn v2_mount(root: &str, point: &Path) -> String {
        format!("42 32 0:39 {root} {} rw,relatime shared:9 - cgroup2 cgroup2 rw\n", point.display())
    }

    #[test]
    fn the_tightest_ancestor_counts_and_changes_are_seen() {
        let top = tree([("a/cpu.max", "150000 100000\n"), ("a/b/cpu.max", "max 100000\n")]);
        let quota = Quota::from_text("0::/a/b/c\n", &v2_mount("/", top.path()));
        assert_eq!(quota.cpus(), Some(1.5));
        std::fs::write(top.path().join("a/b/cpu.max"), "25000 50000\n").unwrap();
        assert_eq!(quota.cpus(), Some(0.5));
    }

    #[test]
    fn a_version_1_controller_wins_on_a_hybrid_machine() {
        let top = tree([
            ("v 1/cpu.cfs_quota_us", "-1\n"),
            ("v 1/cpu.cfs_period_us", "100000\n"),
            ("v 1/job:1/cpu.cfs_quota_us", "200000\n"),
            ("v 1/job:1/cpu.cfs_period_us", "100000\n"),
            ("cpu.max", "1000 100000\n"),
        ]);
        let point = top.path().display();
        let mounts = format!(
            "33 32 0:30 / {point}/v\\0401 rw - cgroup cgroup rw,cpu,cpuacct\n\
             35 32 0:32 / {point}/cpuset rw - cgroup cgroup rw,cpuset\n{}",
            v2_mount("/", top.path())
        );
        assert_eq!(Quota::from_text("3:cpuset:/x\n1:cpu,cpuacct:/job:1\n0::/\n", &mounts).cpus(), Some(2.0));
        assert_eq!(Quota::from_text("1:cpu,cpuacct:/\n0::/\n", &mounts).cpus(), None);
    }

    #[test]
    fn containers_find_their_own_group() {
        let top = tree([("cpu.max", "300000 100000\n"), ("inner/cpu.max", "100000 100000\n")]);
        let cpus = |group, root| Quota::from_text(group, &v2_mount(root, top.path())).cpus();
        assert_eq!(cpus("0::/", "/"), Some(3.0));
        assert_eq!(cpus("0::/docker/1f/inner", "/docker/1f"), Some(1.0));
        assert_eq!(cpus("0::/", "/docker/1f"), Some(3.0));
        assert_eq!(cpus("0::/../inner", "/"), Some(3.0));
    }

    #[test]
    fn missing_or_damaged_files_mean_no_limit() {
        assert_eq!(Quota::from_text("", "").cpus(), None);
        assert_eq!(Quota::from_text("0::/", "1 - cgroup2").cpus(), None);
        for text in ["", "100 0", "nan 1", "5"] {
            let top = tree([("cpu.max", text)]);
            assert_eq!(Quota::from_text("0::/", &v2_mount("/", top.path())).cpus(), None, "{text}");
        }
    }
}
