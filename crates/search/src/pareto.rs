//! Comparing by several costs at once.

/// The indices, rising, of the rows that no other row dominates. Lower costs are better, and equal rows are all kept.
/// A row that holds a NaN is left out.
pub fn pareto_front(costs: &[Vec<f64>]) -> Vec<usize> {
    let mut front: Vec<usize> = Vec::new();
    for (index, row) in costs.iter().enumerate() {
        if !row.iter().any(|cost| cost.is_nan()) && !front.iter().any(|&kept| dominates(&costs[kept], row)) {
            front.retain(|&kept| !dominates(row, &costs[kept]));
            front.push(index);
        }
    }
    front
}

/// Whether `a` is nowhere worse than `b`, and somewhere better.
pub(crate) fn dominates(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a <= b) && a.iter().zip(b).any(|(a, b)| a < b)
}

/// The indices of the `count` best rows: whole fronts while they fit, then the least crowded of the next.
pub(crate) fn best_spread(costs: &[Vec<f64>], count: usize) -> Vec<usize> {
    let mut chosen = Vec::new();
    let mut rest: Vec<usize> = (0..costs.len()).collect();
    while chosen.len() < count {
        let rows: Vec<_> = rest.iter().map(|&index| costs[index].clone()).collect();
        let mut front: Vec<usize> = pareto_front(&rows).into_iter().map(|at| rest[at]).collect();
        if front.is_empty() {
            break;
        }
        rest.retain(|index| front.binary_search(index).is_err());
        while chosen.len() + front.len() > count {
            front.remove(most_crowded(costs, &front));
        }
        chosen.append(&mut front);
    }
    chosen
}

/// The place in the front of the row whose neighbours are nearest. The ends of each cost are never crowded.
fn most_crowded(costs: &[Vec<f64>], front: &[usize]) -> usize {
    let mut room = vec![0.0; front.len()];
    for (objective, _) in costs[front[0]].iter().enumerate() {
        let mut sorted: Vec<(f64, usize)> = front.iter().map(|&index| costs[index][objective]).zip(0..).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (first, last) = (sorted[0], sorted[sorted.len() - 1]);
        let span = last.0 - first.0;
        if span > 0.0 && span.is_finite() {
            sorted.windows(3).for_each(|three| room[three[1].1] += (three[2].0 - three[0].0) / span);
            (room[first.1], room[last.1]) = (f64::INFINITY, f64::INFINITY);
        }
    }
    (0..front.len()).min_by(|&a, &b| room[a].total_cmp(&room[b])).unwrap_or(0)
}
