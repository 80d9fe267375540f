//! What a command's file shows before it runs. Only headers and a few small pieces are read.

use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use memchr::memmem;
use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionHeader};
use object::{NativeEndian, ReadCache, ReadRef, elf};
use rustix::fs::{Access, access, getxattr};
use rustix::process::{getgid, getuid};
use trimtab_space::home::ProgramKind;

const MACHINE: u16 = if cfg!(target_arch = "aarch64") { elf::EM_AARCH64 } else { elf::EM_X86_64 };

/// The files that a command's name may stand for, in the order that `execvp` tries them.
pub fn candidates(name: &OsStr) -> Vec<PathBuf> {
    if name.as_bytes().contains(&b'/') {
        return vec![name.into()];
    }
    let path = env::var_os("PATH").unwrap_or_else(|| "/bin:/usr/bin".into());
    env::split_paths(&path).map(|dir| dir.join(name)).collect()
}

/// The file that a command's name runs.
pub fn find(name: &OsStr) -> Option<PathBuf> {
    candidates(name).into_iter().find(|path| access(path, Access::EXEC_OK).is_ok() && path.is_file())
}

/// Tells whether the runtime can serve a program.
pub fn inspect(path: &Path) -> ProgramKind {
    match File::open(path).ok().and_then(linkage) {
        Some(ProgramKind::Foreign) => ProgramKind::Foreign,
        _ if gains_privileges(path) => ProgramKind::Privileged,
        kind => kind.unwrap_or(ProgramKind::Unknown),
    }
}

fn gains_privileges(path: &Path) -> bool {
    let Ok(meta) = path.metadata() else { return false };
    (meta.mode() & libc::S_ISUID != 0 && meta.uid() != getuid().as_raw())
        || (meta.mode() & libc::S_ISGID != 0 && meta.gid() != getgid().as_raw())
        || (!getuid().is_root() && getxattr(path, "security.capability", &mut [0u8; 64]).is_ok())
}

fn linkage(file: File) -> Option<ProgramKind> {
    let mut magic = [0; 4];
    file.read_exact_at(&mut magic, 0).ok().filter(|()| magic == elf::ELFMAG)?;
    let (data, endian) = (&ReadCache::new(file), NativeEndian::default());
    let header = elf::FileHeader64::<NativeEndian>::parse(data).ok();
    let Some(header) = header.filter(|header| header.e_machine(endian) == MACHINE) else {
        return Some(ProgramKind::Foreign);
    };
    let segments = header.program_headers(endian, data).ok()?;
    let Some(loader) = segments.iter().find_map(|segment| segment.interpreter(endian, data).ok()?) else {
        return Some(ProgramKind::Static);
    };
    if memmem::find(loader, b"ld-musl").is_some() {
        return Some(ProgramKind::Foreign);
    }

    let sections = header.sections(endian, data).ok()?;
    let (dynamic, names) = sections.dynamic(endian, data).ok()??;
    let names = sections.strings(endian, data, names).ok()?;
    let needed = dynamic.iter().filter(|entry| entry.tag32(endian) == Some(elf::DT_NEEDED));
    let is_runtime = |name: &[u8]| ["libgomp", "libomp", "libiomp"].iter().any(|lib| name.starts_with(lib.as_bytes()));
    if needed.filter_map(|entry| names.get(entry.val32(endian)?).ok()).any(is_runtime) {
        return Some(ProgramKind::OpenMp);
    }

    // A runtime is linked last, so the names of its variables end the constants even in a stripped program.
    let (offset, size) =
        sections.section_by_name(endian, b".rodata").and_then(|(_, it)| it.file_range(endian)).unwrap_or((0, 0));
    let length = size.min(64 << 10);
    let tail = data.read_bytes_at(offset.checked_add(size - length)?, length).ok()?;
    let linked_in = memmem::find(tail, b"GOMP_CPU_AFFINITY").is_some();
    Some(if linked_in { ProgramKind::StaticRuntime } else { ProgramKind::NoOpenMp })
}
