//! The dry run's arithmetic and conditions, against the processor's.
#![cfg(all(feature = "code", target_arch = "x86_64"))]

mod code_fixtures;

use std::cell::RefCell;

use code_fixtures::dry::{assemble, query};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use trimtab_sense::code::DryRun;

const CONDITIONS: &str = "o no b ae e ne be a s ns l ge le g p np";
/// The conditions that must be decided after an operation. The others may be, but never wrongly.
const ALL: &str = "o no b ae e ne be a s ns l ge le g";
const RESULT: &str = "e ne s ns";

fn operations() -> Vec<(String, &'static str)> {
    let mut all = Vec::new();
    let sizes = [("al", "cl", "byte"), ("ax", "cx", "word"), ("eax", "ecx", "dword"), ("rax", "rcx", "qword")];
    for (index, (a, c, size)) in sizes.into_iter().enumerate() {
        let mut add = |names: &str, operands: &[&str], decided| {
            for (name, operands) in names.split(' ').flat_map(|name| operands.iter().map(move |each| (name, each))) {
                let operands = operands.replace('A', a).replace('C', c).replace('M', &format!("{size} ptr [rdi + 8]"));
                all.push((format!("{name} {operands}"), decided));
            }
        };
        add("add sub cmp and or xor test mov", &["A, C", "A, A", "A, -3", "A, M"], ALL);
        add("adc sbb", &["A, C", "A, A", "A, -1"], "");
        add("inc dec neg not", &["A"], ALL);
        add("shl shr sar", &["A, cl", "A, 1", "A, 5"], RESULT);
        if index >= 1 {
            add("movzx movsx", &["A, cl", "A, byte ptr [rdi + 9]"], ALL);
            add("imul", &["A, C", "A, M, -77"], "");
            add("cmovl cmovbe", &["A, C"], ALL);
            add("lea", &["A, [rax + 4 * rcx - 9]", "A, [8 * rcx]"], ALL);
        }
        if index >= 2 {
            add("movzx movsx", &["A, cx"], ALL);
            add("mul imul", &["C"], "");
        }
        for offset in [0, 8 - (1 << index)] {
            all.push((format!("push rax; mov [rsp + {offset}], {c}; mov {a}, [rsp]; pop rdx"), ALL));
            all.push((format!("push rcx; add [rsp + {offset}], {a}; mov {a}, [rsp + {offset}]; pop rdx"), ALL));
        }
    }
    all.extend(["cbw", "cwd", "cwde", "cdqe", "cdq", "cqo", "movsxd rax, ecx"].map(|text| (text.into(), ALL)));
    // The branches step round the divisors that fault.
    let divisions = [
        "test ecx, ecx; jz 2f; xor edx, edx; div ecx; 2:",
        "cmp edx, ecx; jae 2f; div ecx; 2:",
        "cmp dx, cx; jae 2f; div cx; 2:",
        "lea esi, [rcx + 1]; cmp si, 1; jbe 2f; cwd; idiv cx; 2:",
        "test rcx, rcx; jz 2f; xor edx, edx; div rcx; 2:",
        "lea esi, [rcx + 1]; cmp esi, 1; jbe 2f; cdq; idiv ecx; 2:",
        "lea rsi, [rcx + 1]; cmp rsi, 1; jbe 2f; cqo; idiv rcx; 2:",
    ];
    all.extend(divisions.map(|text| (text.into(), "")));
    all
}

/// Takes three inputs and three results. Stores its own results only if they differ, so it is idle if they are right.
/// It then also shares out a loop of one iteration.
fn probe(operation: &str, condition: Option<&str>) -> String {
    let set = condition.map_or(String::new(), |condition| format!("set{condition} r8b"));
    format!(
        "xor r8d, r8d; mov rax, [rdi]; mov rcx, [rdi + 8]; mov rdx, [rdi + 16]; cmp rdx, rax; {operation}; {set}
         cmp rax, [rdi + 24]; jne 1f; cmp rdx, [rdi + 32]; jne 1f; cmp r8, [rdi + 40]; jne 1f
         push rax; call omp_get_num_threads@PLT; lea ecx, [rax + 1]; mov eax, 1; cdq; idiv ecx; pop rax; ret
         1: mov [rdi + 24], rax; mov [rdi + 32], rdx; mov [rdi + 40], r8; ret"
    )
}

fn number() -> impl Strategy<Value = u64> {
    let edge = (prop::sample::select(vec![0, 5, 6, 7, 8, 15, 16, 31, 32, 63]), -2..=2i64, any::<bool>());
    let edge = edge.prop_map(|(bit, by, invert)| (1u64 << bit).wrapping_add_signed(by) ^ if invert { !0 } else { 0 });
    prop_oneof![edge, any::<u64>(), 0..4u64]
}

#[test]
fn computes_what_the_processor_computes() {
    let mut cases = Vec::new();
    for (operation, decided) in operations() {
        for condition in CONDITIONS.split(' ').map(Some).chain([None]) {
            let is_decided = condition.is_none_or(|condition| decided.split(' ').any(|each| each == condition));
            // Formulas keep less: no parts of a word on the stack, and the flags of fewer operations.
            let loses_flags =
                condition.is_some() && ["sh", "sar", "inc", "dec"].iter().any(|name| operation.starts_with(name));
            let loses_value = operation.contains("rsp");
            cases.push((probe(&operation, condition), (is_decided, is_decided && !loses_flags && !loses_value)));
        }
    }
    let entries = assemble(&cases.iter().map(|(body, _)| body.clone()).collect::<Vec<_>>());
    let dry_runs = RefCell::new(
        entries.iter().map(|&entry| DryRun::new(entry, code_fixtures::snapshot(), query)).collect::<Vec<_>>(),
    );
    let config = Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&(number(), number(), number()), |(a, c, d)| {
        for (((body, (is_decided, is_counted)), &entry), dry_run) in
            cases.iter().zip(&entries).zip(&mut *dry_runs.borrow_mut())
        {
            let mut words = [a, c, d, 0, 0, 0];
            // SAFETY: a probe takes six words, and cannot fault.
            unsafe { std::mem::transmute::<usize, extern "C" fn(&mut [u64; 6])>(entry)(&mut words) };
            // SAFETY: as above.
            let mut ask = |words: &[u64; 6]| unsafe {
                (dry_run.is_idle(words.as_ptr() as usize, 0, 1), dry_run.iterations(words.as_ptr() as usize, 1))
            };
            let (is_idle, count) = ask(&words);
            prop_assert!(!is_decided || is_idle, "not decided, or wrongly: {body}");
            prop_assert!(count == Some(1) || (count.is_none() && !is_counted), "counted {count:?}: {body}");
            words[5] ^= 1;
            prop_assert!(matches!(ask(&words), (false, None | Some(0))), "wrong condition: {body}");
        }
        Ok(())
    });
    outcome.unwrap();
}
