//! What the code around a loop has said about it. It follows a loop's body to whichever thread runs it.

use std::cell::Cell;

use crate::{Feature, Policy};

#[derive(Clone, Copy)]
pub struct Scope {
    /// Mixed into the keys of sites. Its lowest bit is set under a policy, so that no tuned site is found then.
    salt: u64,
    /// How many joins and pins enclose it.
    depth: u32,
    pub policy: Policy,
}

// Apart, so that the fast paths touch only what they need.
thread_local! {
    static SALT: Cell<u64> = const { Cell::new(0) };
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    /// How many more joins are to run serially without asking.
    static QUIET: Cell<u32> = const { Cell::new(0) };
    static POLICY: Cell<Policy> = const { Cell::new(Policy::tuned()) };
}

#[inline]
pub fn salt() -> u64 {
    SALT.get()
}

/// Scatters the bits of `value`.
#[inline]
pub fn mix(value: u64) -> u64 {
    let product = value.wrapping_mul(0xD6E8_FEB8_6659_FD93);
    product ^ product >> 32
}

impl Scope {
    pub fn current() -> Scope {
        Scope { salt: SALT.get(), depth: DEPTH.get(), policy: POLICY.get() }
    }

    pub fn with_policy(self, policy: Policy) -> Scope {
        Scope { salt: self.salt & !1 | u64::from(!policy.is_tuned()), depth: self.depth + 1, policy }
    }

    pub fn is_outermost(&self) -> bool {
        self.salt == 0 && self.depth == 0
    }

    fn install(self) {
        SALT.set(self.salt);
        DEPTH.set(self.depth);
        POLICY.set(self.policy);
        QUIET.set(0);
    }

    pub fn enter<R>(self, action: impl FnOnce() -> R) -> R {
        struct Restore(Scope);
        impl Drop for Restore {
            fn drop(&mut self) {
                self.0.install();
            }
        }
        let _restore = Restore(Scope::current());
        self.install();
        action()
    }
}

/// Whether a join that encloses this one has answered for it.
#[inline(always)]
pub fn is_quiet() -> bool {
    QUIET.get().checked_sub(1).map(|left| QUIET.set(left)).is_some()
}

/// Counts one join for as long as it lives.
pub struct Deeper {
    pub depth: u32,
}

impl Deeper {
    #[inline]
    pub fn new() -> Deeper {
        Deeper { depth: DEPTH.replace(DEPTH.get() + 1) }
    }

    /// This join is too short for two threads, so those inside it need not ask. If there turn out to be very many
    /// of them, the rest do.
    #[inline]
    pub fn quieten(&self) {
        QUIET.set(4096);
    }
}

impl Drop for Deeper {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(self.depth);
        QUIET.set(0);
    }
}

/// Tells the loops inside `action` something that changes what their items cost. Each [group of values](Feature) is
/// tuned apart, and a trained model may ask about it. Calls nest, to give several features.
///
/// A loop's size and the machine's load need no feature, and neither does a cost that changes slowly.
///
/// ```
/// use trimtab::{forall, with_feature};
///
/// let mut pressure = vec![1.0_f64; 1000];
/// for (material, iterations) in [("gas", 1), ("explosive", 40)] {
///     with_feature("material", material, || {
///         forall(&mut pressure, |p| (0..iterations).for_each(|_| *p = p.sqrt() + 1.0));
///     });
/// }
/// ```
pub fn with_feature<R>(name: &str, value: impl Into<Feature>, action: impl FnOnce() -> R) -> R {
    let named = name.bytes().fold(0, |hash, byte| mix(hash ^ u64::from(byte)));
    let (scope, value) = (Scope::current(), value.into());
    // A sum, so that the order of nesting does not matter.
    let salt = scope.salt.wrapping_add(mix(mix(named ^ value.0) ^ 1) << 1);
    trimtab_engine::loops::name_feature(scope.salt & !1, salt & !1, || value.named(name));
    Scope { salt, ..scope }.enter(action)
}
