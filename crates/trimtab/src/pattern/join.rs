//! Two closures, side by side where that pays.

use std::sync::{Mutex, PoisonError};

use crate::launch::{Call, Launch};
use crate::scope::{Deeper, is_quiet};
use crate::source::IntoSource;

/// Joins that are nested deeper than this are tuned as one.
const DEEPEST: u32 = 63;
/// Those deeper than this are serial. A parallel one takes about 2 KB of stack, and a serial one next to none.
const MOST_NESTED: u32 = 256;

/// Calls `a` and `b`, on two threads if they are long enough and one is free. Each depth of a recursion is tuned
/// apart, so it needs no cut-off. Below 256 levels it is serial.
///
/// ```
/// fn sum(values: &[u64]) -> u64 {
///     if let [only] = values {
///         return *only;
///     }
///     let (left, right) = values.split_at(values.len() / 2);
///     let (left, right) = trimtab::join(|| sum(left), || sum(right));
///     left + right
/// }
/// assert_eq!(sum(&[1, 2, 3, 4, 5]), 15);
/// ```
///
/// The two may run one after the other, so neither may wait for the other.
///
/// # Panics
/// If either does, once neither is running. The other may then never have begun.
#[inline]
#[track_caller]
pub fn join<A, B, RA, RB>(a: A, b: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    if is_quiet() { (a(), b()) } else { consider(a, b) }
}

#[inline(never)]
#[track_caller]
fn consider<A, B, RA, RB>(a: A, b: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    let deeper = Deeper::new();
    let code = consider::<A, B, RA, RB> as fn(_, _) -> _ as usize;
    let call = Call::new(code.wrapping_add((deeper.depth.min(DEEPEST) as usize) << 24), 2);
    let is_serial = deeper.depth >= MOST_NESTED || call.is_serial(&(0..2).into_source());
    let mut launch = (!is_serial).then(|| call.launch(None));
    let results = match launch.as_mut().filter(|launch| launch.threads() > 1) {
        Some(launch) => side_by_side(launch, a, b),
        None => {
            deeper.quieten();
            (a(), b())
        }
    };
    if let Some(launch) = &mut launch {
        launch.end();
    }
    results
}

/// A closure, and then its result.
struct Task<F, R>(Mutex<(Option<F>, Option<R>)>);

impl<F: FnOnce() -> R, R> Task<F, R> {
    fn new(closure: F) -> Self {
        Task(Mutex::new((Some(closure), None)))
    }

    fn run(&self) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        state.1 = state.0.take().map(|closure| closure());
    }

    fn result(self) -> R {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).1.expect("a launch runs every unit")
    }
}

#[inline(never)]
fn side_by_side<A, B, RA, RB>(launch: &mut Launch, a: A, b: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    let (a, b) = (Task::new(a), Task::new(b));
    launch.run(2, 1, &|units| {
        units.for_each(|unit| if unit == 0 { a.run() } else { b.run() });
        true
    });
    (a.result(), b.result())
}
