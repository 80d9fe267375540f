//! Bad input is refused before any item runs, in words that say what is wrong.

use std::panic::{AssertUnwindSafe, catch_unwind};

use trimtab::*;

#[track_caller]
fn refused<R>(expected: &str, action: impl FnOnce() -> R) {
    let panic = catch_unwind(AssertUnwindSafe(action)).err().expect("it was accepted");
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied()).unwrap();
    assert!(message.contains(expected), "{message}");
}

fn never<T>(_: T) {
    panic!("an item ran");
}

#[test]
fn zero_is_no_count() {
    refused("a loop needs at least 1 thread", || Policy::threads(0));
    refused("a chunk must have at least 1 item", || Policy::serial().chunk(0));
    refused("a tile must have at least 1 item", || Policy::serial().tile([4, 0]));
    refused("a stride must be at least 1", || strided(0..9, 0));
    refused("a window must have at least 1 element", || View::new(&[1], [1]).windows([0]));
    refused("a chunk must have at least 1 element", || chunks(&[1], 0));
    refused("a chunk must have at least 1 element", || _ = chunks_mut(&mut [1], 0));
}

#[test]
fn sources_must_agree() {
    let data = [0; 6];
    refused("one has 6 items and another 5", || forall((&data, &data, 0..5), never));
    refused("a scan of 3 items needs an output of the same length, not 2", || scan(0..3, &mut [0; 2], Sum, |i| i));
    let (wide, tall) = (View::new(&data, [2, 3]), View::new(&data, [3, 2]));
    refused("not [2, 3] with its axes in the order [0, 1] and [3, 2]", || forall((&data, wide, tall), never));
    refused("in the order [1, 0]", || forall((wide, View::with_layout(&data, [2, 3], ColumnMajor)), never));
}

#[test]
fn too_many_items_do_not_wrap_round() {
    refused("more than usize::MAX items", || forall(0..=u64::MAX, never));
    refused("more than usize::MAX items", || forall([0..usize::MAX, 0..2], never));
    refused("more than usize::MAX indices", || IndexSet::from(0..usize::MAX).with([1]));
    refused("cannot be made from 0 elements", || View::<u8, 2>::new(&[], [usize::MAX / 2 + 1, 2]));
}

#[test]
fn indices_must_be_within_bounds() {
    let view = View::new(&[0; 6], [2, 3]);
    refused("a view of shape [2, 2] cannot be made from 6 elements", || View::new(&[0; 6], [2, 2]));
    refused("the index 3 is outside axis 1 of a view, whose extent is 3", || view[[0, 3]]);
    refused("the index 2 is outside axis 0", || view.window([1..3, 0..1]));
    refused("the index 3 is outside axis 1", || forall(view.cells([0..1, 0..4]), never));
    assert_eq!((view.get([0, 3]), view.get([1, 2])), (None, Some(&0)));
    let outside = "the index 4 is outside a slice of 4 elements";
    refused(outside, || forall(Distinct::new([4, 0]).unwrap().select(&mut [0; 4]), never));
    refused(outside, || Scatter::new([4, 0, 4]).update(&mut [0; 4], |_, at| never(at)));
}

#[test]
fn a_repeat_is_found_across_segments() {
    let error = Distinct::new(IndexSet::from(0..100).with(strided(99..200, 5)).with([7])).unwrap_err();
    assert_eq!(error.to_string(), "the index 7 occurs more than once; `Scatter` allows that");
    assert_eq!(Distinct::new([1, 2, 2]).unwrap_err().index, 2);
}
