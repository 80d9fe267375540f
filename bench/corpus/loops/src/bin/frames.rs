//! Launches a millisecond apart, with serial work between: a frame is shaded and metered. The size is its pixels.

use trimtab::{Sum, forall, reduce};
use trimtab_corpus::{drive, random, sample, serial_work};

const LEAST: usize = 400;
const MOST: usize = LEAST << 11;

fn main() {
    let scene = random(MOST, |draw| draw.f32());
    let (mut shaded, mut shown) = (vec![1.0; MOST], vec![1u8; MOST]);
    drive(LEAST..=MOST, |n| {
        let (shaded, shown) = (&mut shaded[..n], &mut shown[..n]);
        serial_work(1000);
        forall((&mut *shaded, &scene[..n]), |(shaded, light)| *shaded = light.powf(0.45));
        serial_work(1000);
        let gain = 128.0 * n as f32 / reduce(&*shaded, Sum, |&light| light);
        forall((&mut *shown, &*shaded), move |(shown, light)| *shown = (light * gain) as u8);
        sample(shown) ^ u64::from(gain.to_bits())
    });
}
