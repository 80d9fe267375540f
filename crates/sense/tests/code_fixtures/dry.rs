//! What the tests of dry runs share: a runtime to link against, and functions written in assembly.

use std::fmt::Write;
use std::sync::LazyLock;

use trimtab_sense::code::Query;

use super::Library;

pub static TEAM: LazyLock<Library> = LazyLock::new(|| Library::build("team.c", "-O2"));

pub fn query(address: usize) -> Option<Query> {
    static ADDRESSES: LazyLock<[usize; 3]> = LazyLock::new(|| {
        ["omp_get_num_threads", "omp_get_thread_num", "omp_get_thread_num_"].map(|name| TEAM.symbol(name))
    });
    let index = ADDRESSES.iter().position(|&known| known == address)?;
    Some(if index == 0 { Query::TeamSize } else { Query::MemberNumber })
}

/// Assembles the bodies, in Intel syntax, and gives their entries. The library stays loaded.
pub fn assemble(bodies: &[String]) -> Vec<usize> {
    let mut text = String::from(".intel_syntax noprefix\n.section .note.GNU-stack,\"\",@progbits\n.text\n");
    for (index, body) in bodies.iter().enumerate() {
        writeln!(text, ".globl f{index}\nf{index}: {body}").unwrap();
    }
    let source = tempfile::Builder::new().suffix(".s").tempfile_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::fs::write(&source, text).unwrap();
    let library = TEAM.user(source.path().to_str().unwrap(), "-Wl,-z,now");
    (0..bodies.len()).map(|index| library.symbol(&format!("f{index}"))).collect()
}
