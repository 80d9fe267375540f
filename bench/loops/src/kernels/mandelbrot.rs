//! Escape times over the upper half of the Mandelbrot set, so the first rows cost most. The size is in pixels.

use rayon::prelude::*;

use super::{Answer, Kernel, Resizable};
use crate::peers::Splitter;

const MAX_STEPS: u8 = 32;

pub struct Mandelbrot {
    pixels: usize,
    width: usize,
    pixel_side: f64,
}

impl Mandelbrot {
    #[inline]
    fn escape_time(&self, pixel: usize) -> u8 {
        let re = (pixel % self.width) as f64 * self.pixel_side - 2.0;
        let im = (pixel / self.width) as f64 * self.pixel_side;
        let (mut x, mut y, mut steps) = (0.0, 0.0, 0);
        while steps < MAX_STEPS && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
            steps += 1;
        }
        steps
    }

    fn part(&self, first: usize, image: &mut [u8]) {
        for (i, pixel) in image.iter_mut().enumerate() {
            *pixel = self.escape_time(first + i);
        }
    }
}

impl Kernel for Mandelbrot {
    type Value = u8;

    fn new(pixels: usize) -> Mandelbrot {
        let width = (2 * pixels).isqrt();
        Mandelbrot { pixels, width, pixel_side: 3.0 / width as f64 }
    }

    fn output_len(&self) -> usize {
        self.pixels
    }

    fn items(&self) -> usize {
        self.pixels
    }

    fn serial(&self, image: &mut [u8]) -> Answer {
        self.part(0, image);
        Answer::NONE
    }

    fn rayon(&self, image: &mut [u8], min_len: usize) -> Answer {
        image.par_iter_mut().enumerate().with_min_len(min_len).for_each(|(i, pixel)| *pixel = self.escape_time(i));
        Answer::NONE
    }

    fn split(&self, image: &mut [u8], splitter: &mut impl Splitter) -> Answer {
        splitter.for_parts(image, 1, |first, image| self.part(first, image));
        Answer::NONE
    }

    fn trimtab(&self, image: &mut [u8]) -> Answer {
        trimtab::forall(trimtab::indexed(image), |(i, pixel)| *pixel = self.escape_time(i));
        Answer::NONE
    }
}

impl Resizable for Mandelbrot {
    fn trimtab_at(&self, size: usize, image: &mut [u8]) -> Answer {
        Mandelbrot::new(size).trimtab(&mut image[..size])
    }
}
