//! A few heavy and unequal items: tours are drawn, improved and measured. The size is the tours.

use trimtab::{Min, Sum, forall, indexed, reduce};
use trimtab_corpus::{drive, random, serial_work};

const MOST: usize = 64;
const TOWNS: usize = 48;

type Tour = [(f32, f32); TOWNS];

fn distance(a: (f32, f32), b: (f32, f32)) -> f32 {
    ((a.0 - b.0).powi(2) + (a.1 - b.1).powi(2)).sqrt()
}

/// Reverses each stretch whose ends cross.
fn untangle(tour: &mut Tour) {
    for i in 1..TOWNS - 1 {
        for j in i + 1..TOWNS - 1 {
            let now = distance(tour[i - 1], tour[i]) + distance(tour[j], tour[j + 1]);
            if distance(tour[i - 1], tour[j]) + distance(tour[i], tour[j + 1]) < now {
                tour[i..=j].reverse();
            }
        }
    }
}

fn main() {
    let towns = random(TOWNS + MOST, |draw| (draw.f32(), draw.f32()));
    let mut tours = vec![[(0.0, 0.0); TOWNS]; MOST];
    drive(2..=MOST, |n| {
        let tours = &mut tours[..n];
        forall(indexed(&mut *tours), |(index, tour)| {
            tour.copy_from_slice(&towns[index..][..TOWNS]);
            tour.sort_by(|a, b| a.0.total_cmp(&b.0));
        });
        forall(&mut *tours, untangle);
        serial_work(30);
        // Later tours get more attempts.
        forall(indexed(&mut *tours), |(index, tour)| {
            for _ in 0..=24 * index / n {
                tour.rotate_left(7);
                untangle(tour);
            }
        });
        let shortest = reduce(&*tours, Min, |tour| tour.windows(2).map(|leg| distance(leg[0], leg[1])).sum::<f32>());
        let spread = |tour: &Tour| tour.iter().flat_map(|&a| tour.map(|b| distance(a, b))).sum::<f32>();
        u64::from(shortest.to_bits()) << 32 | u64::from(reduce(&*tours, Sum, spread).to_bits())
    });
}
