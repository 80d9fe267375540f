//! Naming a module's contents in a way that lasts between runs.

use std::os::unix::fs::MetadataExt;

use super::Module;
use super::bind::keeping_errno;

const NT_GNU_BUILD_ID: usize = 3;

impl Module {
    /// The GNU build id in hex. Without one, `x` and a hash of the file's size, modification time and inode.
    pub fn identity(&self) -> String {
        let build_id = self.headers(libc::PT_NOTE).find_map(|header| {
            let range = self.range(header);
            let notes = self.constant_bytes(range.start)?.get(..range.len())?;
            build_id(notes, if header.p_align == 8 { 8 } else { 4 })
        });
        match build_id {
            Some(id) => id.iter().map(|byte| format!("{byte:02x}")).collect(),
            None => format!("x{:016x}", keeping_errno(|| self.file_hash())),
        }
    }

    fn file_hash(&self) -> u64 {
        let facts = std::fs::metadata(self.path())
            .map_or([0; 4], |file| [file.size(), file.mtime() as u64, file.mtime_nsec() as u64, file.ino()]);
        // FNV-1a, because the standard hasher may change between releases.
        let bytes = facts.into_iter().flat_map(u64::to_le_bytes);
        bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    }
}

fn build_id(mut notes: &[u8], align: usize) -> Option<&[u8]> {
    loop {
        let word = |index: usize| Some(u32::from_ne_bytes(*notes.get(4 * index..)?.first_chunk()?) as usize);
        let (name_size, size, kind) = (word(0)?, word(1)?, word(2)?);
        let start = (12 + name_size).next_multiple_of(align);
        if kind == NT_GNU_BUILD_ID && size != 0 && notes.get(12..12 + name_size)? == b"GNU\0" {
            return notes.get(start..start + size);
        }
        notes = notes.get((start + size).next_multiple_of(align)..)?;
    }
}
