//! Light items in bursts: payments are converted, totalled and checked. The size is the payments.

use trimtab::{MinLoc, Sum, forall, reduce, scan};
use trimtab_corpus::{drive, random, sample};

const LEAST: usize = 90;
const MOST: usize = LEAST << 14;

fn main() {
    let (amounts, rates) = (random(MOST, |draw| draw.f64() - 0.5), random(MOST + 1, |draw| 1.0 + draw.f64()));
    let (mut converted, mut balances) = (vec![1.0; MOST], vec![1.0; MOST]);
    drive(LEAST..=MOST, |n| {
        let (converted, balances) = (&mut converted[..n], &mut balances[..n]);
        forall((&mut *converted, &amounts[..n], &rates[..n]), |(converted, amount, rate)| *converted = amount * rate);
        scan(&*converted, balances, Sum, |&amount| amount);
        let (lowest, at) = reduce(&*balances, MinLoc, |&balance| balance).unwrap_or_default();
        let fees = reduce((&*balances, &rates[..n]), Sum, move |(balance, rate)| (balance - lowest).sqrt() / rate);
        sample(balances) ^ fees.to_bits() ^ at as u64
    });
}
