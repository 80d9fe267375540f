//! Launches a millisecond apart, with sleep between: a server looks keys up and ranks them. The size is the keys.

use std::thread;
use std::time::Duration;

use trimtab::{Sum, exclusive_scan, forall, reduce};
use trimtab_corpus::{drive, random, sample};

const LEAST: usize = 28;
const MOST: usize = LEAST << 12;
const IDLE: Duration = Duration::from_millis(1);

fn main() {
    let (mut index, keys) = (random(50_000, |draw| draw.u32(..)), random(MOST, |draw| draw.u32(..)));
    index.sort_unstable();
    let (mut places, mut offsets) = (vec![1; MOST], vec![1; MOST]);
    drive(LEAST..=MOST, |n| {
        let (places, offsets) = (&mut places[..n], &mut offsets[..n]);
        thread::sleep(IDLE);
        forall((&mut *places, &keys[..n]), |(place, key)| *place = index.partition_point(|other| other < key) as u32);
        exclusive_scan(&*places, offsets, Sum, |place| place % 64);
        thread::sleep(IDLE);
        let postings = |&place: &u32| index.iter().skip(place as usize).take(place as usize % 13);
        sample(offsets) ^ reduce(&*places, Sum, |place| postings(place).map(|&word| u64::from(word % 97)).sum::<u64>())
    });
}
