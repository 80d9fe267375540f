//! Code that must not compile. Each case has one error of a known code, and compiles once its `<<wrong|right>>` is
//! put right, so that it cannot be failing for another reason.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

/// Cargo has just brought the library up to date, so the newest build is of this source.
fn library() -> PathBuf {
    let files = fs::read_dir(env::current_exe().unwrap().parent().unwrap()).unwrap().map(Result::unwrap);
    let is_ours = |name: &str| name.starts_with("libtrimtab-") && name.ends_with(".rlib");
    let builds = files.filter(|file| file.file_name().to_str().is_some_and(is_ours));
    builds.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path()
}

/// The lines of rustc's errors. Only `obj` finds those of constants that are evaluated late.
fn errors(body: &str, emit: &str) -> Vec<String> {
    let (library, out) = (library(), tempfile::tempdir().unwrap());
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["-", "--edition=2024", "--error-format=short", "-Awarnings", "--emit", emit, "--out-dir"])
        .arg(out.path())
        .arg(format!("--extern=trimtab={}", library.display()))
        .arg(format!("-Ldependency={}", library.parent().unwrap().display()))
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let program = format!(
        "use std::{{cell::Cell, rc::Rc, sync::{{Arc, Mutex}}}}; use trimtab::*;
        fn main() {{ let (mut a, mut b) = (vec![0; 4], vec![0; 4]); let d = Distinct::new([0, 1]).unwrap(); {body} }}"
    );
    rustc.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    let output = rustc.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    let errors = Vec::from_iter(said.lines().filter(|line| !line.contains("aborting due")).map(str::to_owned));
    let errors = Vec::from_iter(errors.into_iter().filter(|line| line.contains("error[") || line.contains("error:")));
    assert_eq!(errors.is_empty(), output.status.success(), "{said}");
    errors
}

#[track_caller]
fn rejected(code: &str, case: &str) {
    let (before, rest) = case.split_once("<<").unwrap();
    let (choice, after) = rest.split_once(">>").unwrap();
    let (wrong, right) = choice.split_once('|').unwrap();
    let found = errors(&format!("{before}{wrong}{after}"), "obj");
    assert!(!found.is_empty() && found.iter().all(|error| error.contains(code)), "{found:#?}");
    assert_eq!(errors(&format!("{before}{right}{after}"), "metadata"), [""; 0]);
}

#[test]
fn a_body_cannot_write_to_what_it_captures() {
    rejected("E0596", "forall(0..4, |i| <<a[i] += 1|_ = a[i]>>);");
    rejected("E0594", "let mut n = 0; reduce(0..4, Sum, |i| { <<n += 1;|>> i + n });");
    rejected("E0499", "join(|| a.push(1), || <<a|b>>.push(2));");
}

#[test]
fn what_is_not_thread_safe_cannot_be_captured() {
    rejected("E0277", "let n = <<Cell|Mutex>>::new(0); forall(0..4, |_| _ = std::hint::black_box(&n));");
    rejected("E0277", "let n = <<Rc|Arc>>::new(0); collect(0..4, |_| *n);");
    rejected("E0277", "let n = <<Rc|Arc>>::new(0); join(|| (), move || drop(n));");
    rejected("E0277", "let n = <<Rc|Arc>>::new(0); reduce(0..4, Combine::new(0, |x, y| x + y + *n), |i| i);");
}

#[test]
fn what_is_not_thread_safe_cannot_be_an_item_or_a_result() {
    rejected("E0277", "forall(<<&|&mut >>[Cell::new(0)], |_| ());");
    rejected("E0277", "forall(&mut [<<Rc|Arc>>::new(0)], |_| ());");
    rejected("E0277", "forall(chunks(&[<<Cell|Mutex>>::new(0)], 1), |_| ());");
    rejected("E0277", "forall(chunks_mut(&mut [<<Rc|Arc>>::new(0)], 1), |_| ());");
    rejected("E0277", "forall(d.select(&mut [<<Rc|Arc>>::new(0)]), |_| ());");
    rejected("E0277", "forall(View::new(&[<<Cell|Mutex>>::new(0)], [1]), |_| ());");
    rejected("E0277", "forall(ViewMut::new(&mut [<<Rc|Arc>>::new(0)], [1]), |_| ());");
    rejected("E0277", "collect(0..4, <<Rc|Arc>>::new);");
    rejected("E0277", "try_forall(0..4, |i| Err(<<Rc|Arc>>::new(i)));");
    rejected("E0277", "Scratch::new(|| <<Rc|Arc>>::new(0));");
}

#[test]
fn an_element_cannot_be_reached_twice_if_once_is_mutable() {
    rejected("E0499", "forall((&mut a, &mut <<a|b>>), |_| ());");
    rejected("E0502", "forall(&mut a, |x| *x = <<a|b>>[0]);");
    rejected("E0502", "scan(&a, &mut <<a|b>>, Sum, |x| *x);");
    rejected("E0499", "forall((d.select(&mut a), d.select(&mut <<a|b>>)), |_| ());");
    rejected("E0502", "Scatter::new([0]).update(&mut a, |x, i| *x = <<a|b>>[i]);");
    let views = "let (mut u, mut v) = (ViewMut::new(&mut a, [4]), ViewMut::new(&mut b, [4]));";
    rejected("E0499", &format!("{views} forall((u.window([0..2]), <<u|v>>.window([1..3])), |_| ());"));
    rejected("E0502", &format!("{views} forall(u.cells([1..4]), |([i], x)| *x = <<u|v>>[[i - 1]]);"));
}

#[test]
fn a_mutable_source_cannot_be_copied() {
    for source in ["indexed(&mut a)", "chunks_mut(&mut a, 2)", "d.select(&mut a)", "ViewMut::new(&mut a, [4])"] {
        rejected("E0277", &format!("let source = {source}; <<Clone::clone|drop>>(&source);"));
    }
}

#[test]
fn items_cannot_outlive_their_slice() {
    for source in ["&a", "&mut a", "chunks_mut(&mut a, 2)", "d.select(&mut a)", "View::new(&a, [4]).cells([0..2])"] {
        rejected("E0505", &format!("let items = collect({source}, |item| item); drop(<<a|b>>); drop(items);"));
    }
}

#[test]
fn a_layout_must_name_each_axis_once() {
    rejected("E0080", "View::with_layout(&a, [1, 2, 2], Permuted::<0, <<2|1>>, 2>);");
}

#[test]
fn a_view_cannot_be_coerced_to_another_layout() {
    rejected(
        "E0308",
        "#[derive(Clone, Copy)] struct L<F>(std::marker::PhantomData<F>);
        type General = L<for<'a> fn(&'a ())>;
        type Special = L<fn(&'static ())>;
        fn coerce(view: ViewMut<'_, u8, 2, General>) -> ViewMut<'_, u8, 2, <<Special|General>> > { view }",
    );
}
