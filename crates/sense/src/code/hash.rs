//! Maps keyed by address, with a hash of one multiplication.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub(super) type AddressMap<V> = HashMap<usize, V, BuildHasherDefault<AddressHasher>>;

#[derive(Default)]
pub(super) struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(byte.into()));
    }

    fn write_usize(&mut self, value: usize) {
        self.0 = (self.0 ^ value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        // The map indexes by the low bits, and a product mixes its high ones best.
        self.0.rotate_left(26)
    }
}

/// A set of addresses that lie close together: a bit for each byte.
#[derive(Default)]
pub(super) struct AddressSet(AddressMap<u64>);

impl AddressSet {
    /// Adds `address`, and says whether it is new.
    pub fn insert(&mut self, address: usize) -> bool {
        let (word, bit) = (self.0.entry(address / 64).or_default(), 1 << (address % 64));
        let new = *word & bit == 0;
        *word |= bit;
        new
    }
}
