//! Unloading changes the whole process, so it has a test binary to itself.
#![cfg(all(feature = "code", target_arch = "x86_64"))]

mod code_fixtures;

use code_fixtures::Library;
use trimtab_sense::code::{Known, Refusal, Walker};
use trimtab_sense::modules;

#[test]
fn a_walker_forgets_an_unloaded_module() {
    let (loads, unloads) = modules::generation();
    let library = Library::build("callee.c", "-O1");
    let entry = library.symbol("clean");
    let mut walker = Walker::new(|_| Known::No);
    // SAFETY: no other thread loads or unloads.
    let mut verdict = || unsafe { walker.prove(entry) }.verdict;
    assert_eq!(verdict(), Ok(()));
    library.unload();
    assert_eq!(modules::generation(), (loads + 1, unloads + 1));
    assert_eq!(verdict(), Err(Refusal::OutsideCode));
}
