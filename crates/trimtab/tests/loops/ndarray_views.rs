//! Views from and to those of `ndarray`.

use ndarray::{Array2, Array3, ArrayView2, ArrayView3, ArrayViewMut2, s};
use trimtab::*;

use crate::policies::under_every_policy;

#[test]
fn a_loop_writes_to_just_the_sliced_part_of_an_array() {
    let is_inside = |i, j| i % 2 == 1 && (2..9).contains(&j);
    let expected = Array2::from_shape_fn((9, 11), |(i, j)| if is_inside(i, j) { 100 * (i / 2) + j - 1 } else { 0 });
    under_every_policy(|policy| {
        let mut array = Array2::zeros((9, 11));
        let view: ViewMut<usize, 2> = array.slice_mut(s![1..;2, 2..9]).try_into().unwrap();
        forall(indexed(view), |([i, j], x)| *x += 100 * i + j + 1);
        assert_eq!(array, expected, "{policy:?}");
    });
}

#[test]
fn permuted_axes_and_windows_survive_the_round_trip() {
    let array = Array3::from_shape_fn((3, 4, 5), |(i, j, k)| 100 * i + 10 * j + k);
    let permuted = array.view().permuted_axes([2, 0, 1]);
    let view: View<_, 3, Permuted<1, 2, 0>> = permuted.try_into().unwrap();
    assert!(collect(view, |&x| x).iter().eq(&array));
    assert_eq!(ArrayView3::from(view.window([1..4, 0..2, 2..4])), permuted.slice(s![1..4, 0..2, 2..4]));
}

#[test]
fn strides_that_do_not_fit_are_refused_unless_they_are_never_used() {
    let array = Array2::<u8>::zeros((4, 6));
    let error = |array: ArrayView2<u8>| View::<_, 2>::try_from(array).err().map(|error| error.to_string());
    assert_eq!(error(array.t()).unwrap(), "axis 1 has a stride of 6, and this layout needs it to be 1");
    assert_eq!(error(array.slice(s![..;-1, ..])).unwrap(), "axis 0 has a stride of -6, and no axis may run backwards");
    assert_eq!([error(array.slice(s![.., ..;6])), error(array.slice(s![..0, ..;2]))], [None, None]);
}

#[test]
fn an_empty_view_keeps_its_shape() {
    assert_eq!(ArrayView2::from(View::<u8, 2>::new(&[], [0, 5])).dim(), (0, 5));
    assert_eq!(ArrayViewMut2::from(ViewMut::<u8, 2>::new(&mut [], [0, 5])).dim(), (0, 5));
}

#[test]
fn an_empty_mutable_view_converts() {
    assert_eq!(ArrayViewMut2::from(ViewMut::<u8, 2>::new(&mut [], [5, 0])).dim(), (5, 0));
}
