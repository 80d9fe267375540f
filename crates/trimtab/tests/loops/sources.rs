//! Every pattern gives each item of every source to its body once, and keeps their order in its result.

use std::ops::Range;
use std::sync::Mutex;

use trimtab::*;

use crate::policies::{under_every_policy, with_launches};

const SIZES: [usize; 5] = [0, 1, 2, 17, 1031];

/// What one pattern made of a source's items, each turned into a key.
#[derive(Default)]
struct Walk {
    pattern: usize,
    visited: Mutex<Vec<usize>>,
    result: Option<Vec<usize>>,
}

impl Walk {
    fn over<S: IntoSource>(&mut self, len: usize, source: S, key: &(dyn Fn(S::Item) -> usize + Sync)) {
        let body = |item| {
            let key = key(item);
            self.visited.lock().unwrap().push(key);
            key
        };
        self.result = match self.pattern {
            0 => return forall(source, |item| _ = body(item)),
            1 => Some(collect(source, body)),
            2 => Some(reduce(source, Fold::new(Vec::new, Vec::push, Vec::extend), body)),
            _ => {
                let mut sums = vec![0; len + 1];
                scan(source, &mut sums[1..], Sum, body);
                Some(sums.windows(2).map(|pair| pair[1].wrapping_sub(pair[0])).collect())
            }
        };
    }
}

#[track_caller]
fn check(expected: impl IntoIterator<Item = usize>, mut run: impl FnMut(&mut Walk, usize)) {
    let expected = Vec::from_iter(expected);
    let mut sorted = expected.clone();
    sorted.sort_unstable();
    under_every_policy(|policy| {
        for pattern in 0..4 {
            let mut walk = Walk { pattern, ..Walk::default() };
            run(&mut walk, expected.len());
            let mut visited = walk.visited.into_inner().unwrap();
            visited.sort_unstable();
            assert_eq!(visited, sorted, "pattern {pattern}, {policy:?}");
            assert!(walk.result.is_none_or(|keys| keys == expected), "order of pattern {pattern}, {policy:?}");
        }
    });
}

#[test]
fn ranges_and_strided_ranges() {
    for len in SIZES {
        check(5..5 + len, |walk, n| walk.over(n, 5..5 + len, &|i| i));
        check((5..5 + len).step_by(3), |walk, n| walk.over(n, strided(5..5 + len, 3), &|i| i));
    }
}

#[test]
fn ranges_of_every_integer_type_match_their_iterators() {
    macro_rules! ranges_of {
        ($($int:ident)*) => {$(
            let (min, max, middle) = ($int::MIN, $int::MAX, $int::MIN / 2 + $int::MAX / 2);
            let ends = [(min, min + 9), (max - 9, max), (middle - 20, middle + 20), (max, max), (max, min)];
            with_launches(3, |policy| {
                for (start, end) in ends {
                    assert_eq!(collect(start..end, |i| i), Vec::from_iter(start..end), "{policy:?}");
                    assert_eq!(collect(start..=end, |i| i), Vec::from_iter(start..=end), "{policy:?}");
                }
                for stride in [max as usize / 5, max as usize, usize::MAX] {
                    let expected = Vec::from_iter((min..max).step_by(stride));
                    assert_eq!(collect(strided(min..max, stride), |i| i), expected, "{policy:?}");
                }
            });
        )*};
    }
    ranges_of!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
}

#[test]
fn ranges_may_span_a_whole_type_or_be_spent() {
    let mut spent = 3..=3u8;
    spent.next();
    with_launches(3, |_| {
        assert!(collect(0..=u8::MAX, |i| i).into_iter().eq(0..=u8::MAX));
        assert!(collect(i8::MIN..=i8::MAX, |i| i).into_iter().eq(i8::MIN..=i8::MAX));
        assert!(collect(i16::MIN..=i16::MAX, |i| i).into_iter().eq(i16::MIN..=i16::MAX));
        assert_eq!(collect(spent.clone(), |i| i), [0u8; 0]);
    });
}

#[test]
fn index_lists_sets_and_selections() {
    // The long stretch becomes a range between two lists.
    let list: Vec<usize> = [900, 7].into_iter().chain(100..170).chain([5, 899, 3]).collect();
    let mixed = IndexSet::new().with(10..30).with(4..4).with(strided(200..800, 7)).with(list.clone()).with([1]);
    let mut data: Vec<usize> = (0..901).collect();
    for (set, expected) in [
        (IndexSet::new(), vec![]),
        (IndexSet::from(list.clone()), list.clone()),
        (mixed, (10..30).chain((200..800).step_by(7)).chain(list).chain([1]).collect()),
    ] {
        assert!(set.iter().eq(expected.clone()) && set.len() == expected.len());
        check(expected.clone(), |walk, n| walk.over(n, &set, &|i| i));
        let distinct = Distinct::new(set).unwrap();
        check(expected.iter().map(|i| 1001 * i), |walk, n| {
            walk.over(n, indexed(distinct.select(&mut data)), &|(i, x)| 1000 * i + *x);
        });
    }
    let repeats = [4, 4, usize::MAX, 0, 4];
    check(repeats, |walk, n| walk.over(n, &IndexSet::from(repeats), &|i| i));
}

#[test]
fn slices_and_zips_whose_runs_end_at_different_places() {
    for len in SIZES {
        let (a, mut b) = (Vec::from_iter(0..len), Vec::from_iter(len..2 * len));
        let set = IndexSet::new().with(0..len / 3).with(Vec::from_iter(len / 3..len));
        check(0..len, |walk, n| walk.over(n, &a, &|x| *x));
        check((0..len).map(|i| key([i, i, len + i, i])), |walk, n| {
            walk.over(n, indexed((&a, &mut b, &set)), &|(i, (a, b, c))| key([i, *a, *b, c]));
        });
    }
}

#[test]
fn chunks_of_any_size() {
    for (len, size) in [(0, 3), (5, 1), (6, 3), (1031, 7), (9, usize::MAX)] {
        let (a, mut b) = (Vec::from_iter(0..len), Vec::from_iter(0..len));
        let expected = a.chunks(size).enumerate().map(|(i, c)| key([i, c[0], c.len(), c[0], c.len()]));
        check(expected, |walk, n| {
            let pairs = indexed((chunks(&a, size), chunks_mut(&mut b, size)));
            walk.over(n, pairs, &|(i, (a, b))| key([i, a[0], a.len(), b[0], b.len()]));
        });
    }
}

fn key<const N: usize>(index: [usize; N]) -> usize {
    index.into_iter().fold(0, |key, part| key.wrapping_mul(4099).wrapping_add(part))
}

/// The indices of a box, with the axes in `order` from the slowest.
fn indices<const N: usize>(ranges: &[Range<usize>; N], order: [usize; N]) -> Vec<[usize; N]> {
    order.into_iter().fold(vec![[0; N]], |outer, axis| {
        let with = |index: [usize; N], at| std::array::from_fn(|other| if other == axis { at } else { index[other] });
        outer.into_iter().flat_map(|index| ranges[axis].clone().map(move |at| with(index, at))).collect()
    })
}

fn check_box<const N: usize>(ranges: [Range<usize>; N]) {
    let expected = indices(&ranges, std::array::from_fn(|axis| axis));
    check(expected.into_iter().map(key), |walk, n| walk.over(n, ranges.clone(), &key));
}

#[test]
#[allow(clippy::single_range_in_vec_init, clippy::reversed_empty_ranges, reason = "they are the cases under test")]
fn boxes_of_rank_one_to_four() {
    check_box([3..40]);
    for ranges in [[0..0, 0..9], [0..9, 7..2], [4..5, 4..5], [0..37, 2..3], [1..30, 5..42]] {
        check_box(ranges);
    }
    check_box([1..6, 2..9, 3..14]);
    check_box([0..3, 1..4, 2..6, 3..10]);
}

fn check_views<const N: usize, L: Layout<N>>(layout: L, order: [usize; N], shape: [usize; N]) {
    // Each element holds its own index.
    let whole = shape.map(|extent| 0..extent);
    let mut data: Vec<usize> = indices(&whole, order).into_iter().map(key).collect();
    for part in [whole, shape.map(|extent| 1..extent - 1), shape.map(|extent| extent..extent)] {
        let (copy, corner) = (data.clone(), part.each_ref().map(|range| range.start));
        let view = View::with_layout(&copy, shape, layout);
        let mut writable = ViewMut::with_layout(&mut data, shape, layout);
        check(indices(&part, order).into_iter().map(key), |walk, n| {
            let both = (writable.cells(part.clone()), indexed(view.window(part.clone())));
            walk.over(n, both, &|((index, cell), (inner, element))| {
                assert_eq!(index, std::array::from_fn(|axis| corner[axis] + inner[axis]));
                assert_eq!([*cell, *element, view[index]], [key(index); 3]);
                *cell
            });
        });
    }
}

#[test]
fn views_windows_and_cells_in_each_layout() {
    check_views(RowMajor, [0, 1], [7, 19]);
    check_views(ColumnMajor, [2, 1, 0], [9, 4, 5]);
    check_views(Permuted::<1, 2, 0>, [1, 2, 0], [4, 5, 6]);
}

#[test]
fn sliding_windows_that_fit_often_once_or_never() {
    let data: Vec<usize> = indices(&[0..9, 0..7], [1, 0]).into_iter().map(key).collect();
    let view = View::with_layout(&data, [9, 7], ColumnMajor);
    for (size, corners) in [([3, 2], [0..7, 0..6]), ([9, 7], [0..1, 0..1]), ([2, 8], [0..8, 0..0])] {
        check(indices(&corners, [1, 0]).into_iter().map(key), |walk, n| {
            walk.over(n, indexed(view.windows(size)), &|([i, j], window)| {
                assert_eq!(window.shape(), size);
                assert_eq!(window[[size[0] - 1, size[1] - 1]], key([i + size[0] - 1, j + size[1] - 1]));
                window[[0, 0]]
            });
        });
    }
}
