//! Sweeps a program's sizes for a time, or launches its loops a given number of times, as the OpenMP driver does.

use std::hint::black_box;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};
use std::{env, iter, process};

/// Short beside a recording's time slices, so that every size meets every config.
const TIME_AT_A_SIZE: Duration = Duration::from_micros(1500);

/// Does what the arguments ask. `step` launches each loop once, and returns a digest that depends on its size alone.
pub fn drive(sizes: RangeInclusive<usize>, mut step: impl FnMut(usize) -> u64) {
    let doubling = iter::successors(Some(*sizes.start()), |size| Some(size * 2));
    let all = doubling.take_while(|size| sizes.contains(size));
    let one = |word| vec![(number(word, *sizes.start() as f64..=*sizes.end() as f64) as usize, None)];
    let mut checked_step = |(size, digest): &mut (usize, Option<u64>)| {
        let found = step(*size);
        assert_eq!(*digest.get_or_insert(found), found, "a step at size {size} gave another result");
    };
    let words: Vec<_> = env::args().skip(1).collect();
    let points = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--sizes"] => return all.for_each(|size| println!("{size}")),
        ["--launches", launches, size] => {
            let mut points = one(size);
            (0..number(launches, 1.0..=1e15) as u64).for_each(|_| checked_step(&mut points[0]));
            points
        }
        [seconds] => sweep(all.map(|size| (size, None)).collect(), seconds, checked_step),
        [seconds, size] => sweep(one(size), seconds, checked_step),
        _ => refuse("arguments: SECONDS [SIZE] | --launches N SIZE | --sizes"),
    };
    let digests = points.iter().map(|&(size, digest)| digest.unwrap_or(0).rotate_left(size.ilog2()));
    println!("checksum {:016x}", digests.fold(0, u64::wrapping_add));
}

/// The first sweep is always finished. Each has its own order, so that none keeps pace with the time slices.
fn sweep<P>(mut points: Vec<P>, seconds: &str, mut step: impl FnMut(&mut P)) -> Vec<P> {
    let end = Instant::now() + Duration::from_secs_f64(number(seconds, 0.0..=1e6));
    let (mut order, mut is_first) = (fastrand::Rng::with_seed(1), true);
    while is_first || Instant::now() < end {
        order.shuffle(&mut points);
        for point in points.iter_mut().take_while(|_| is_first || Instant::now() < end) {
            let began = Instant::now();
            step(point);
            while began.elapsed() < TIME_AT_A_SIZE {
                step(point);
            }
        }
        is_first = false;
    }
    points
}

fn number(word: &str, allowed: RangeInclusive<f64>) -> f64 {
    let value = word.parse().ok().filter(|value| allowed.contains(value));
    value.unwrap_or_else(|| refuse(&format!("{word} is not a number from {} to {}", allowed.start(), allowed.end())))
}

fn refuse(why: &str) -> ! {
    eprintln!("{why}");
    process::exit(2)
}

/// Values that are the same in every run.
pub fn random<T>(count: usize, mut draw: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    let mut source = fastrand::Rng::with_seed(count as u64);
    (0..count).map(|_| draw(&mut source)).collect()
}

/// A random word as an index below `count`, so that one list of words serves every size.
#[inline]
pub fn below(word: u32, count: usize) -> usize {
    ((u64::from(word) * count as u64) >> 32) as usize
}

/// A digest of a few of the values.
pub fn sample<T: Copy + Into<f64>>(values: &[T]) -> u64 {
    let piece = |piece: usize| values[(values.len() - 1) * piece / 7].into().to_bits();
    (0..=7).map(piece).fold(0, |digest: u64, bits| digest.rotate_left(9) ^ bits)
}

/// A serial stretch.
pub fn serial_work(micros: u64) {
    let began = Instant::now();
    while black_box(began.elapsed()) < Duration::from_micros(micros) {}
}
