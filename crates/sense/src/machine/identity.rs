//! Names for this machine and for its kind.

use super::online_cpus;

/// A hash of the CPU model and the number of online CPUs, the same in every run and every build.
pub fn machine_kind() -> u64 {
    hash(&cpu_model(), online_cpus())
}

/// The machine's host name, or nothing if it cannot be read.
pub fn host_name() -> String {
    let mut name = [0u8; 256];
    // SAFETY: the pointer and the length describe `name`. On failure it stays empty.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) };
    String::from_utf8_lossy(name.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// FNV-1a, since the standard hasher may change between Rust releases.
fn hash(model: &[u8], cpus: u32) -> u64 {
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    model.iter().chain(&cpus.to_le_bytes()).fold(0xcbf2_9ce4_8422_2325, step)
}

/// The family, model and stepping, then the brand string. `/proc/cpuinfo` can take milliseconds on a large machine.
#[cfg(target_arch = "x86_64")]
fn cpu_model() -> Vec<u8> {
    // SAFETY: every x86-64 processor has `cpuid` and these leaves. Newer compilers call the function safe.
    #[allow(unused_unsafe)]
    let cpuid = |leaf| unsafe { std::arch::x86_64::__cpuid(leaf) };
    let brand = (0x8000_0002..=0x8000_0004).map(cpuid).flat_map(|part| [part.eax, part.ebx, part.ecx, part.edx]);
    std::iter::once(cpuid(1).eax).chain(brand).flat_map(u32::to_le_bytes).collect()
}

/// The architecture, then Arm's main id register where there is one.
#[cfg(not(target_arch = "x86_64"))]
fn cpu_model() -> Vec<u8> {
    let id = super::files::read_text("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
    [std::env::consts::ARCH, &id.unwrap_or_default()].concat().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::{CpuSet, affinity, set_affinity};

    #[test]
    fn model_and_count_both_matter() {
        assert_ne!(hash(b"one", 2), hash(b"two", 2));
        assert_ne!(hash(b"one", 2), hash(b"one", 4));
    }

    #[test]
    fn the_kind_is_the_same_from_every_cpu() {
        let kind = machine_kind();
        for cpu in affinity(0).unwrap().iter() {
            set_affinity(0, &CpuSet::from_iter([cpu])).unwrap();
            assert_eq!(machine_kind(), kind);
        }
    }

    #[test]
    fn the_host_name_is_the_kernels() {
        assert_eq!(host_name(), std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap().trim_end());
    }
}
