//! Unloading changes the whole process, so it has a test binary to itself.
#![cfg(all(feature = "code", target_arch = "x86_64"))]

mod code_fixtures;

use std::sync::Arc;

use code_fixtures::{Library, global_symbol, snapshot};
use trimtab_sense::code::{Known, Refusal, Walker};
use trimtab_sense::modules::Snapshot;

#[test]
fn walkers_and_snapshots_forget_an_unloaded_module() {
    let (library, callee) = (Library::build("callee.c", "-O1"), Library::build("callee.c", "-O1"));
    let user = callee.user("imports.c", "-O1 -fno-builtin");
    let (entry, before) = (library.symbol("clean"), snapshot());
    let mut walker = Walker::new(|_| Known::No);
    // SAFETY: no other thread loads or unloads.
    let mut verdict = |entry, loaded: &Arc<Snapshot>| unsafe { walker.prove(entry, loaded) }.verdict;
    assert_eq!(verdict(entry, &before), Ok(()));
    assert!(before.renewed().is_none() && before.pruned().is_none());

    let unseen = Library::build("callee.c", "-O1");
    library.unload();
    // Binding looks for dependencies among modules of which one is no longer mapped.
    assert_eq!(verdict(user.symbol("calls_clean"), &before), Ok(()));
    if global_symbol(c"_dl_find_object") != 0 {
        assert_eq!(verdict(entry, &before), Err(Refusal::OutsideCode));
    }

    let pruned = Arc::new(before.pruned().unwrap());
    assert_eq!((pruned.modules().len(), pruned.unloads()), (before.modules().len() - 1, before.unloads() + 1));
    assert_eq!(verdict(entry, &pruned), Err(Refusal::OutsideCode));
    assert_eq!(verdict(unseen.symbol("clean"), &pruned), Err(Refusal::OutsideCode));
    assert!(pruned.renewed().unwrap().containing(unseen.symbol("clean")).is_some());
}
