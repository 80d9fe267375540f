//! Which axis of a view varies fastest in memory.

/// The order of a view's axes in memory. It is part of the view's type, so that the compiler knows which index is
/// contiguous. Implement it for a permutation that has no type here.
///
/// ```
/// #[derive(Clone, Copy)]
/// struct ChannelsLast;
///
/// impl trimtab::Layout<4> for ChannelsLast {
///     const ORDER: [usize; 4] = [0, 2, 3, 1];
/// }
/// ```
pub trait Layout<const N: usize>: Copy + Send + Sync {
    /// Each axis once, from the slowest to the fastest. Anything else does not compile where it is used.
    const ORDER: [usize; N];
}

/// The last index is contiguous, as in C and in nested Rust arrays.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowMajor;

/// The first index is contiguous, as in Fortran.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColumnMajor;

/// Three axes, named from the slowest to the fastest. `Permuted<0, 1, 2>` is [`RowMajor`].
///
/// ```compile_fail,E0080
/// trimtab::View::with_layout(&[0; 8], [2, 2, 2], trimtab::Permuted::<0, 1, 1>);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Permuted<const SLOWEST: usize, const MIDDLE: usize, const FASTEST: usize>;

const fn counting<const N: usize>(is_falling: bool) -> [usize; N] {
    let (mut order, mut axis) = ([0; N], 0);
    while axis < N {
        order[axis] = if is_falling { N - 1 - axis } else { axis };
        axis += 1;
    }
    order
}

impl<const N: usize> Layout<N> for RowMajor {
    const ORDER: [usize; N] = counting(false);
}

impl<const N: usize> Layout<N> for ColumnMajor {
    const ORDER: [usize; N] = counting(true);
}

impl<const SLOWEST: usize, const MIDDLE: usize, const FASTEST: usize> Layout<3> for Permuted<SLOWEST, MIDDLE, FASTEST> {
    const ORDER: [usize; 3] = [SLOWEST, MIDDLE, FASTEST];
}

/// The order of `L`, checked as the program is compiled. Unsafe code relies on it.
#[inline(always)]
pub(crate) fn order_of<const N: usize, L: Layout<N>>() -> [usize; N] {
    const {
        assert!(N > 0, "a view or a loop needs at least 1 axis");
        let (mut is_named, mut at) = ([false; N], 0);
        while at < N {
            assert!(L::ORDER[at] < N && !is_named[L::ORDER[at]], "a layout must name each axis once");
            is_named[L::ORDER[at]] = true;
            at += 1;
        }
        L::ORDER
    }
}
