//! Sets of logical CPUs.

use std::ffi::c_ulong;
use std::fmt;

const WORD_BITS: u32 = c_ulong::BITS;

/// A set of logical CPUs, each numbered below [`CpuSet::LIMIT`].
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct CpuSet {
    /// The kernel's mask layout. The last word is never zero, so equal sets have equal words.
    words: Vec<c_ulong>,
}

impl CpuSet {
    /// One more than the highest CPU number. Linux allows 8192; the bound keeps a wild number from costing memory.
    pub const LIMIT: u32 = 1 << 16;

    /// Reads the kernel's list form, such as `0-3,8`. A blank text is the empty set.
    pub fn parse_list(text: &str) -> Option<CpuSet> {
        let mut set = CpuSet::default();
        if text.trim().is_empty() {
            return Some(set);
        }
        for item in text.split(',') {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let (first, last): (u32, u32) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
            if first > last || last >= Self::LIMIT {
                return None;
            }
            set.extend(first..=last);
        }
        Some(set)
    }

    /// How many CPUs the set holds.
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether the set holds no CPU.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether the set holds `cpu`.
    pub fn contains(&self, cpu: u32) -> bool {
        let (index, bit) = position(cpu);
        self.words.get(index).is_some_and(|word| word & bit != 0)
    }

    /// The CPUs in rising order.
    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.words.iter().zip(0..).flat_map(|(&word, index): (_, u32)| {
            let nonzero = |rest: c_ulong| (rest != 0).then_some(rest);
            std::iter::successors(nonzero(word), move |rest| nonzero(rest & (rest - 1)))
                .map(move |rest| index * WORD_BITS + rest.trailing_zeros())
        })
    }

    /// The runs of consecutive CPUs, each as its first and last, in rising order.
    pub fn runs(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        let mut cpus = self.iter().peekable();
        std::iter::from_fn(move || {
            let first = cpus.next()?;
            let mut last = first;
            while let Some(next) = cpus.next_if_eq(&(last + 1)) {
                last = next;
            }
            Some((first, last))
        })
    }

    /// Adds `cpu`, unless it is [`CpuSet::LIMIT`] or more.
    pub fn insert(&mut self, cpu: u32) {
        if cpu >= Self::LIMIT {
            return;
        }
        let (index, bit) = position(cpu);
        if self.words.len() <= index {
            self.words.resize(index + 1, 0);
        }
        self.words[index] |= bit;
    }

    /// Takes `cpu` out, if it is there.
    pub fn remove(&mut self, cpu: u32) {
        let (index, bit) = position(cpu);
        if let Some(word) = self.words.get_mut(index) {
            *word &= !bit;
            self.trim();
        }
    }

    /// The CPUs in both sets.
    pub fn intersection(&self, other: &CpuSet) -> CpuSet {
        CpuSet::from_words(self.words.iter().zip(&other.words).map(|(ours, theirs)| ours & theirs).collect())
    }

    /// The CPUs in either set.
    pub fn union(&self, other: &CpuSet) -> CpuSet {
        let (long, short) = if self.words.len() < other.words.len() { (other, self) } else { (self, other) };
        let mut union = long.clone();
        union.words.iter_mut().zip(&short.words).for_each(|(word, more)| *word |= more);
        union
    }

    pub(super) fn from_words(words: Vec<c_ulong>) -> CpuSet {
        let mut set = CpuSet { words };
        set.trim();
        set
    }

    pub(super) fn words(&self) -> &[c_ulong] {
        &self.words
    }

    fn trim(&mut self) {
        while self.words.last() == Some(&0) {
            self.words.pop();
        }
    }
}

fn position(cpu: u32) -> (usize, c_ulong) {
    ((cpu / WORD_BITS) as usize, 1 << (cpu % WORD_BITS))
}

impl Extend<u32> for CpuSet {
    fn extend<I: IntoIterator<Item = u32>>(&mut self, cpus: I) {
        cpus.into_iter().for_each(|cpu| self.insert(cpu));
    }
}

impl FromIterator<u32> for CpuSet {
    fn from_iter<I: IntoIterator<Item = u32>>(cpus: I) -> CpuSet {
        let mut set = CpuSet::default();
        set.extend(cpus);
        set
    }
}

impl fmt::Display for CpuSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (first, last)) in self.runs().enumerate() {
            write!(f, "{}{first}", if index == 0 { "" } else { "," })?;
            if last > first {
                write!(f, "-{last}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::btree_set;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn lists_are_read_and_written_as_the_kernel_does() {
        let set = CpuSet::parse_list("8,0-3,2047-2048\n").unwrap();
        assert_eq!(set.iter().collect::<Vec<_>>(), [0, 1, 2, 3, 8, 2047, 2048]);
        assert_eq!(set.to_string(), "0-3,8,2047-2048");
    }

    #[test]
    fn bad_lists_are_refused() {
        for text in ["3-1", "1,", "-1", "x", "0-4294967295", "1-2-3"] {
            assert_eq!(CpuSet::parse_list(text), None, "{text}");
        }
    }

    #[test]
    fn a_wild_number_is_left_out() {
        assert!(CpuSet::from_iter([u32::MAX]).is_empty());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn behaves_as_a_set(a in btree_set(0..300u32, 0..60), b in btree_set(0..150u32, 0..60)) {
            let set = |model: &BTreeSet<u32>| model.iter().copied().collect::<CpuSet>();
            let mut ours = set(&a);
            prop_assert_eq!(ours.len(), a.len());
            prop_assert!((0..400).all(|cpu| ours.contains(cpu) == a.contains(&cpu)));
            prop_assert_eq!(ours.union(&set(&b)), set(&(&a | &b)));
            prop_assert_eq!(ours.intersection(&set(&b)), set(&(&a & &b)));
            prop_assert_eq!(CpuSet::parse_list(&ours.to_string()), Some(set(&a)));
            b.iter().for_each(|&cpu| ours.remove(cpu));
            prop_assert_eq!(ours, set(&(&a - &b)));
        }
    }
}
