use std::fs;
use std::path::PathBuf;

use crate::sandbox::Sandbox;

fn library(sandbox: &Sandbox, setup: &str) -> PathBuf {
    sandbox.output(&format!(r#"{setup} "$T" run printenv LD_PRELOAD"#)).trim_end().into()
}

#[test]
fn a_damaged_copy_is_replaced() {
    let sandbox = Sandbox::new();
    let path = library(&sandbox, "");
    let whole = fs::read(&path).unwrap();
    for damaged in [whole[..4096].to_vec(), vec![0; whole.len()]] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(library(&sandbox, ""), path);
        assert!(fs::read(&path).unwrap() == whole);
    }
}

#[test]
fn an_unfit_state_directory_is_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.output("touch file; mkdir -m 777 open; mkdir -m 700 linked elsewhere run; ln -s ../elsewhere linked/lib");
    for home in ["file", "file/below", "open", "open/below", "linked", "'a b'", "a:b", "'$ORIGIN'"] {
        assert!(library(&sandbox, &format!("TRIMTAB_HOME={home}")).starts_with(sandbox.path("tmp")), "{home}");
    }
    assert!(library(&sandbox, "TRIMTAB_HOME=file XDG_RUNTIME_DIR=$PWD/run").starts_with(sandbox.path("run")));
    assert_eq!(sandbox.output("ls elsewhere"), "");
}

#[test]
fn the_default_state_directory_follows_xdg() {
    let sandbox = Sandbox::new();
    for (setup, expected) in
        [("XDG_STATE_HOME=$PWD/xdg", "xdg/trimtab"), ("XDG_STATE_HOME=relative", ".local/state/trimtab")]
    {
        assert!(library(&sandbox, &format!("TRIMTAB_HOME= HOME=$PWD {setup}")).starts_with(sandbox.path(expected)));
    }
}

#[test]
fn old_versions_take_no_room_but_still_load() {
    let sandbox = Sandbox::new();
    let old = |age: u32| sandbox.path(&format!("state/lib/{}-{age:016x}", std::env::consts::ARCH));
    for age in 0..10 {
        let dir = old(age).display().to_string();
        sandbox.output(&format!(
            "umask 77; mkdir -p {dir}; touch {dir}/libgomp-trimtab.so; touch -d '{age} days ago' {dir}"
        ));
    }
    let current = library(&sandbox, "");
    for age in 0..10 {
        assert_eq!(old(age).join("libgomp-trimtab.so").canonicalize().unwrap() == current, age >= 7);
    }
}
