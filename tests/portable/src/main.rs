//! Checks every pattern, and prints the bits of a float sum and scan for `scripts/portable` to compare across targets.

use trimtab::choice::Choice;
use trimtab::{
    Combine, Distinct, Fold, IndexSet, MaxLoc, MinLoc, Policy, Scatter, Scratch, Sum, View, ViewMut, chunks, collect,
    exclusive_scan, forall, indexed, join, reduce, scan, scan_in_place, strided, try_collect, try_forall, with_feature,
};

/// Many blocks of a reduction or scan, and a ragged end.
const LEN: usize = 100_003;

#[cfg(not(target_family = "wasm"))]
fn print(line: &str) {
    println!("{line}");
}

/// Bare WebAssembly has no standard output.
#[cfg(target_family = "wasm")]
fn print(line: &str) {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn print(text: *const u8, len: usize);
    }
    print(line.as_ptr(), line.len());
}

fn check_loops() {
    let mut values = vec![0; LEN];
    with_feature("phase", "fill", || forall(indexed(&mut values), |(i, value)| *value = i));
    assert!(values.iter().copied().eq(0..LEN));
    assert_eq!(collect(0..LEN, |i| i), values);
    assert_eq!(try_collect(&values, |&i| u32::try_from(i)).map(|all| all.len()), Ok(LEN));
    assert_eq!(try_forall(&values, |&i| if i % 1000 == 999 { Err(i) } else { Ok(()) }), Err(999));

    let extremes = reduce(&values, (MinLoc, MaxLoc), |&i| (i.abs_diff(777), i));
    assert_eq!(extremes, (Some((0, 777)), Some((LEN - 1, LEN - 1))));
    assert_eq!(reduce(&values, Combine::new(0, |a, b| a | b), |&i| i), LEN.next_power_of_two() - 1);
    assert_eq!(reduce(&values, Fold::new(|| 0, |count, _| *count += 1, |count, later| *count += later), |_| ()), LEN);

    let mut starts = vec![0; LEN];
    assert_eq!(exclusive_scan(0..LEN, &mut starts, Sum, |_| 1), LEN);
    assert_eq!(starts, values);
    starts.fill(1);
    scan_in_place(&mut starts, Sum);
    assert!(starts.into_iter().eq(1..=LEN));

    let scratch = Scratch::new(Vec::new);
    let last_of_each = collect(chunks(&values, 100), |chunk| {
        scratch.with(|copy| {
            chunk.clone_into(copy);
            copy.pop()
        })
    });
    assert!(last_of_each.iter().map(Option::as_ref).eq(values.chunks(100).map(<[_]>::last)));
}

fn check_sources() {
    let set = IndexSet::new().with(0..2).with(strided(3..6, 2)).with(vec![4]);
    let mut marks = [0; 6];
    forall(Distinct::new(set).unwrap().select(&mut marks), |mark| *mark = 1);
    Scatter::new([2, 5, 2]).update(&mut marks, |mark, position| *mark += 10 * (position + 1));
    assert_eq!(marks, [1, 1, 40, 1, 1, 21]);

    let (source, mut target) = (Vec::from_iter(0..70 * 90), vec![0; 90 * 70]);
    let (from, mut to) = (View::new(&source, [70, 90]), ViewMut::new(&mut target, [90, 70]));
    forall(Policy::threads(4).tile([8, 16]).on(to.cells([0..90, 0..70])), |([i, j], to)| *to = from[[j, i]]);
    assert!(target.iter().enumerate().all(|(at, &value)| value == at % 70 * 90 + at / 70));
}

fn fibonacci(n: u32) -> u32 {
    if n < 2 {
        return n;
    }
    let (a, b) = join(|| fibonacci(n - 1), || fibonacci(n - 2));
    a + b
}

fn check_choice() {
    static BLOCK: Choice<u32> = Choice::ordered("block", &[8, 16, 32]);
    for _ in 0..500 {
        let scope = BLOCK.begin(&[]);
        let cost = 1.0 + f64::from(scope.value().abs_diff(16));
        scope.report(cost).unwrap();
    }
    assert_eq!(*BLOCK.best(&[]), 16);
    assert!([8, 16, 32].contains(BLOCK.run(&["timed".into()], |block| block)));
}

/// The sum's bits, and a hash of those of every element of the scan.
fn float_bits() -> (u64, u64) {
    // Division is rounded alike everywhere, which `sin` and its like are not.
    let term = |i: usize| (1.0 - (i % 3) as f64 * 0.9) / (i + 1) as f64;
    let sum = reduce(0..LEN, Sum, term);
    assert_ne!(sum, (0..LEN).map(term).sum::<f64>(), "the terms must be sensitive to their order");
    let mut sums = vec![0.0; LEN];
    scan(0..LEN, &mut sums, Sum, term);
    (sum.to_bits(), sums.iter().fold(0, |hash: u64, sum| hash.wrapping_mul(31).wrapping_add(sum.to_bits())))
}

fn main() {
    #[cfg(target_family = "wasm")]
    std::panic::set_hook(Box::new(|panic| print(&panic.to_string())));

    let bits = Policy::serial().scope(float_bits);
    // Tuned loops run differently as they learn.
    for policy in [Policy::serial(), Policy::threads(4)].into_iter().chain([Policy::tuned(); 10]) {
        policy.scope(|| {
            check_loops();
            check_sources();
            assert_eq!(fibonacci(15), 610);
            assert_eq!(float_bits(), bits, "{policy:?}");
        });
    }
    check_choice();
    print(&format!("sum {:016x}, scan {:016x}", bits.0, bits.1));
}
