//! Reads source lines from DWARF.
//!
//! Several rows can share a function's first address. The first is its pragma. `addr2line` gives the last, which in
//! optimised code is a line of the body or of some inlined header, so the table is read here.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use gimli::{DwarfSections, EndianSlice, NativeEndian, UnitRef};
use object::{Object, ObjectSection};

type Reader<'a> = EndianSlice<'a, NativeEndian>;
type Lines = BTreeMap<u64, (String, u64)>;

/// The file and line of each function that starts at one of these addresses. Damaged units are passed over.
pub fn first_lines(file: &object::File, addresses: &BTreeSet<u64>) -> Lines {
    let mut lines = Lines::new();
    let Ok(sections) = DwarfSections::load(|id| {
        let data = file.section_by_name(id.name()).and_then(|section| section.uncompressed_data().ok());
        Ok::<Cow<[u8]>, std::convert::Infallible>(data.unwrap_or_default())
    });
    let dwarf = sections.borrow(|data| EndianSlice::new(data, NativeEndian::default()));
    let mut headers = dwarf.units();
    while let Ok(Some(header)) = headers.next() {
        let _ = dwarf.unit(header).and_then(|unit| scan(unit.unit_ref(&dwarf), addresses, &mut lines));
    }
    lines
}

fn scan(unit: UnitRef<Reader>, addresses: &BTreeSet<u64>, lines: &mut Lines) -> gimli::Result<()> {
    let Some(program) = unit.line_program.clone() else { return Ok(()) };
    let mut rows = program.rows();
    let mut candidate = None;
    while let Some((header, row)) = rows.next_row()? {
        // A row counts only once code follows it: one at the very end of a sequence belongs to the function before.
        if let Some((address, place)) = candidate.take_if(|(address, _)| row.address() > *address) {
            lines.entry(address).or_insert(place);
        }
        if row.end_sequence() {
            candidate = None;
        } else if candidate.is_none()
            && row.is_stmt()
            && addresses.contains(&row.address())
            && let (Some(file), Some(line)) = (row.file(header), row.line())
        {
            let directory = file.directory(header).filter(|_| file.directory_index() != 0);
            let directory = directory.and_then(|name| unit.attr_string(name).ok());
            let parts = [unit.comp_dir, directory, Some(unit.attr_string(file.path_name())?)];
            let path: PathBuf = parts.iter().flatten().map(|part| part.to_string_lossy().into_owned()).collect();
            candidate = Some((row.address(), (path.display().to_string(), line.get())));
        }
    }
    Ok(())
}
