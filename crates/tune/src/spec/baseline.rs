//! The config that others are compared with.

use anyhow::{Result, bail};
use trimtab_space::params::{Config, Space, Value};

use super::values::Declared;
use crate::digest;

const MOST_TRIES: u64 = 20_000;
/// How many values of one parameter are tried with the others held.
const MOST_ALONE: u128 = 64;

/// The declared defaults, with other values chosen so that the constraints hold.
pub fn choose(space: &Space, declared: &[Declared]) -> Result<Config> {
    let wanted: Vec<Value> =
        declared.iter().map(|it| it.parameter.default.as_ref().unwrap_or(&it.guess).clone()).collect();
    let free: Vec<usize> = (0..declared.len()).filter(|&index| declared[index].parameter.default.is_none()).collect();
    let domain = |index: usize| &declared[index].parameter.domain;

    let one_changed = free.iter().flat_map(|&index| {
        let mut units: Vec<_> = (0..=MOST_ALONE).map(|step| step as f64 / MOST_ALONE as f64).collect();
        let start = domain(index).unit_of(&wanted[index]).unwrap_or(0.0);
        units.sort_by(|a, b| (a - start).abs().total_cmp(&(b - start).abs()));
        let mut values = wanted.clone();
        units.into_iter().map(move |unit| {
            values[index] = domain(index).at(unit);
            values.clone()
        })
    });
    let count = free.iter().try_fold(1u128, |product, &index| product.checked_mul(domain(index).count()?));
    let count = count.and_then(|count| u64::try_from(count).ok()).filter(|&count| count <= MOST_TRIES);
    let all_changed = (0..count.unwrap_or(MOST_TRIES)).map(|attempt| {
        let (mut values, mut rest) = (wanted.clone(), u128::from(attempt));
        for &index in &free {
            values[index] = match domain(index).count().filter(|_| count.is_some()) {
                Some(size) => {
                    let digit = rest % size;
                    rest /= size;
                    domain(index).nth(digit)
                }
                None => domain(index).at(digest::unit(attempt, index as u64)),
            };
        }
        values
    });

    let mut candidates = std::iter::once(wanted.clone()).chain(one_changed).chain(all_changed);
    match candidates.find_map(|values| space.config_of(&values)) {
        Some(config) => Ok(config),
        None if free.len() == declared.len() => Ok(space.example().clone()),
        None => bail!("no config was found that has these defaults and meets the constraints; give every default"),
    }
}
