//! What `modules` reads from memory, against what the loader says.
#![cfg(all(feature = "code", target_arch = "x86_64"))]

mod code_fixtures;

use std::ffi::CStr;

use code_fixtures::{Library, global_symbol, snapshot};
use trimtab_sense::modules::{Import, ImportKind, Module};

fn libraries(flags: &str) -> (Library, Library) {
    let callee = Library::build("callee.c", "-O1");
    (callee.user("imports.c", &format!("-O1 -fno-builtin {flags}")), callee)
}

fn import<'a>(module: &'a Module, name: &CStr) -> Import<'a> {
    module.imports().find(|import| import.name == name).unwrap()
}

fn bind(module: &Module, name: &CStr) -> Option<usize> {
    // SAFETY: the import is the module's, and these tests unload nothing.
    unsafe { module.bind(&import(module, name), snapshot().modules()) }
}

fn containing(address: usize) -> Option<Module> {
    snapshot().containing(address).cloned()
}

fn call(function: usize, argument: i32) -> i32 {
    // SAFETY: callers pass fixtures of this type.
    unsafe { std::mem::transmute::<usize, extern "C" fn(i32) -> i32>(function)(argument) }
}

fn is_writable(address: usize) -> bool {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    maps.lines().any(|line| {
        let fields: Vec<_> = line.split(['-', ' ']).collect();
        let bound = |field: usize| usize::from_str_radix(fields[field], 16).unwrap();
        (bound(0)..bound(1)).contains(&address) && fields[2].starts_with("rw")
    })
}

#[test]
fn the_executable_comes_first() {
    let first = snapshot().modules()[0].clone();
    assert_eq!(first.path(), std::env::current_exe().unwrap());
    assert_eq!(containing(call as *const () as usize).as_ref(), Some(&first));
    assert!(first.undefined().any(|name| name == c"dl_iterate_phdr"));
    assert_eq!(containing(8), None);
}

#[test]
fn the_vdso_is_read_although_it_is_not_relocated() {
    // SAFETY: `getauxval` has no preconditions.
    let vdso = containing(unsafe { libc::getauxval(libc::AT_SYSINFO_EHDR) } as usize).unwrap();
    assert_eq!(vdso.soname(), Some(c"linux-vdso.so.1"));
    assert!(vdso.contains(vdso.defines(c"__vdso_clock_gettime").unwrap()));
}

#[test]
fn definitions_have_the_default_version_and_the_selected_function() {
    let libc = containing(global_symbol(c"fopen")).unwrap();
    for name in [c"fopen", c"memcpy", c"strlen", c"realpath", c"pthread_cond_wait"] {
        assert_eq!(libc.defines(name), Some(global_symbol(name)), "{name:?}");
    }
}

#[test]
fn both_kinds_of_hash_table_are_read() {
    for style in ["gnu", "sysv"] {
        let flags = format!("-Wl,--hash-style={style}");
        let (library, _callee) = libraries(&flags);
        let module = library.module();
        assert_eq!(module.defines(c"calls_interposed"), Some(library.symbol("calls_interposed")));
        assert_eq!((module.defines(c"clean"), module.defines(c"absent")), (None, None));
        let undefined: Vec<_> = module.undefined().collect();
        assert!([c"clean", c"nowhere", c"getenv", c"strlen"].iter().all(|name| undefined.contains(name)));
        assert!(!undefined.contains(&c"own"));
        assert!(Library::build("silent.c", &flags).module().undefined().any(|name| name == c"getenv"));
    }
}

#[test]
fn dependencies_are_found_breadth_first() {
    let (library, callee) = libraries("-Wl,-soname,libimports.so.1");
    let module = library.module();
    assert_eq!(module.soname(), Some(c"libimports.so.1"));
    assert_eq!(module.needed().last(), Some(c"libc.so.6"));
    let found = module.dependencies(snapshot().modules());
    assert_eq!(found[0], callee.module());
    let rest: Vec<_> = found[1..].iter().map(|module| module.soname().unwrap()).collect();
    assert_eq!(rest, [c"libc.so.6", c"ld-linux-x86-64.so.2"]);
}

#[test]
fn identity_is_the_build_id_or_else_the_file() {
    let identity = |flags| Library::build("silent.c", flags).module().identity();
    assert_eq!(identity("-fcf-protection -Wl,--build-id=0x0123456789abcdef01"), "0123456789abcdef01");
    let (one, other) = (identity("-Wl,--build-id=none"), identity("-Wl,--build-id=none"));
    assert!(one.starts_with('x') && one != other, "{one} {other}");
}

#[test]
fn imports_are_the_slots_that_hold_a_symbol() {
    let module = libraries("").0.module();
    let kind = |name| module.imports().find(|import| import.name == name).map(|import| import.kind);
    assert_eq!([c"clean", c"own"].map(kind), [Some(ImportKind::Call); 2]);
    assert_eq!([c"getenv", c"atoi"].map(kind), [Some(ImportKind::Address); 2]);
    assert_eq!(kind(c"atol"), None);
}

#[test]
fn lazy_slots_bind_as_the_loader_would() {
    for flags in ["", "-fcf-protection -Wl,-z,ibtplt"] {
        let (library, callee) = libraries(flags);
        let module = library.module();
        // SAFETY: the default handle is always valid.
        let old_memcpy = unsafe { libc::dlvsym(libc::RTLD_DEFAULT, c"memcpy".as_ptr(), c"GLIBC_2.2.5".as_ptr()) };
        for _lazy_then_bound in 0..2 {
            assert_eq!(bind(&module, c"clean"), Some(callee.symbol("clean")));
            assert_eq!(bind(&module, c"own"), Some(library.symbol("own")));
            assert_eq!(bind(&module, c"memcpy"), Some(old_memcpy as usize));
            for name in [c"strlen", c"getpagesize", c"getenv"] {
                assert_eq!(bind(&module, name), Some(global_symbol(name)), "{name:?}");
            }
            assert_eq!(bind(&module, c"nowhere"), None);
        }
    }
}

#[test]
fn a_redirected_slot_is_called_and_keeps_its_protection() {
    extern "C" fn negate(x: i32) -> i32 {
        -x
    }
    for (flags, writable) in [("", true), ("-Wl,-z,now -Dnowhere=clean", false)] {
        let (library, _callee) = libraries(flags);
        let module = library.module();
        let (slot, target) = (import(&module, c"clean").slot, negate as *const () as usize);
        assert_eq!(is_writable(slot), writable);
        // SAFETY: `negate` has the type of `clean`.
        unsafe { module.redirect(slot, target) }.unwrap();
        assert_eq!(call(library.symbol("calls_clean"), 5), -5);
        assert_eq!(bind(&module, c"clean"), Some(target));
        assert_eq!(is_writable(slot), writable);
        for outside in [library.symbol("own") & !7, slot + 1, 8] {
            // SAFETY: nothing is written.
            assert!(unsafe { module.redirect(outside, target) }.is_err());
        }
    }
}

#[test]
fn a_page_that_someone_else_unprotected_stays_writable() {
    let (library, _callee) = libraries("-Wl,-z,now -Dnowhere=clean");
    let module = library.module();
    let slot = import(&module, c"clean").slot;
    // SAFETY: the page is the fixture's data, and `own` has the type of `clean`.
    unsafe {
        assert_eq!(libc::mprotect((slot & !4095) as *mut _, 4096, libc::PROT_READ | libc::PROT_WRITE), 0);
        module.redirect(slot, library.symbol("own")).unwrap();
    }
    assert!(is_writable(slot));
}
