//! Stencils, gathers and a histogram in bursts: a map is smoothed, lit and surveyed. The size is its rows.

use trimtab::{Fold, Max, chunks, chunks_mut, forall, indexed, reduce};
use trimtab_corpus::{below, drive, random, sample, serial_work};

const LEAST: usize = 2;
const MOST: usize = LEAST << 12;
const WIDTH: usize = 56;

fn main() {
    let (heights, probes) = (random((MOST + 2) * WIDTH, |draw| draw.f64()), random(MOST * 8, |draw| draw.u32(..)));
    let (mut smooth, mut light) = (vec![1.0; MOST * WIDTH], vec![1.0; MOST * WIDTH]);
    drive(LEAST..=MOST, |rows| {
        let (smooth, light) = (&mut smooth[..rows * WIDTH], &mut light[..rows * WIDTH]);
        forall(indexed(chunks_mut(smooth, WIDTH)), |(row, smooth)| {
            let [above, own, under] = [0, 1, 2].map(|offset| &heights[(row + offset) * WIDTH..][..WIDTH]);
            for j in 1..WIDTH - 1 {
                smooth[j] = 0.2 * (above[j] + under[j] + own[j - 1] + own[j] + own[j + 1]);
            }
        });
        forall((chunks_mut(light, WIDTH), chunks(smooth, WIDTH)), |(light, smooth)| {
            for (light, pair) in light.iter_mut().zip(smooth.windows(2)) {
                *light = (pair[1] - pair[0]).atan();
            }
        });
        serial_work(2);
        let brightest = reduce(&probes[..rows * 8], Max, |&probe| light[below(probe, light.len())]);
        let add = |bins: &mut [u32; 32], later: [u32; 32]| bins.iter_mut().zip(later).for_each(|(bin, n)| *bin += n);
        let histogram = Fold::new(|| [0; 32], |bins: &mut [u32; 32], bin: usize| bins[bin % 32] += 1, add);
        sample(&reduce(&*smooth, histogram, |height| (height * 32.0) as usize)) ^ brightest.to_bits()
    });
}
