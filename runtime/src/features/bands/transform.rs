//! The spectrum of a frame of real samples, by a 16-bit transform of half as many complex points.

use super::point::Point;
use super::{FRAME, Frame, POINTS};
use crate::features::loops;
use crate::hint::{opaque, rolled};

/// The most bits by which a quiet frame is raised.
const MAX_GAIN: i32 = 12;
const ONE: i32 = i16::MAX as i32;

/// [`ONE`] × cos(2π n / 256), to the nearest. A quarter turn on, that is minus the sine.
static COSINES: [i16; FRAME] = {
    let (mut table, mut at) = ([0; FRAME], 0);
    while at < FRAME {
        let angle = core::f64::consts::TAU * at as f64 / FRAME as f64;
        let (mut sum, mut term, mut order) = (0.0, ONE as f64, 0.0);
        while order < 50.0 {
            (sum, order) = (sum + term, order + 2.0);
            term *= -angle * angle / (order * (order - 1.0));
        }
        (table[at], at) = ((sum + if sum < 0.0 { -0.5 } else { 0.5 }) as i16, at + 1);
    }
    table
};

#[inline(always)]
fn cosine(at: usize) -> i16 {
    COSINES[at % FRAME]
}

/// exp(−2πi `at` / 256)
#[inline(always)]
fn twiddle(at: usize) -> [i16; 2] {
    [cosine(at), cosine(at + FRAME / 4)]
}

/// Centres the samples, raises them as far as they stay within ±2¹⁴, and applies Hann's window. Returns that gain.
#[inline(always)]
pub(super) fn taper(frame: &mut Frame) -> i32 {
    let samples = frame.as_flattened();
    let most = loops::maximum(samples);
    let (centre, mut gain) = ((most + loops::minimum(samples)) >> 1, 0);
    while gain < MAX_GAIN && (most - centre) << gain < 1 << 13 {
        rolled();
        gain = opaque(gain as usize + 1) as i32;
    }
    let tapered = |sample: i16, cosine: i16| {
        (((i32::from(sample) - centre) * (ONE - i32::from(cosine))) >> (16 - gain)) as i16
    };
    for ([a, b], &[first, second]) in frame.iter_mut().zip(COSINES.as_chunks().0) {
        rolled();
        (*a, *b) = (tapered(*a, first), tapered(*b, second));
    }
    gain
}

/// Three stages of radix 4 and one of radix 2, by decimation in frequency, so the results lie in bit-reversed
/// order. Each sum is halved, and so no point grows.
#[inline(never)]
pub(super) fn transform(points: &mut Frame) {
    let (mut span, mut step) = (opaque(POINTS / 4), 2);
    while span > 0 {
        for first in 0..span {
            let turn = |times: usize| Point::of(twiddle(times * first * step));
            let (once, twice, thrice, mut at) = (turn(1), turn(2), turn(3), first);
            while at < POINTS {
                rolled();
                let place = |quarter: usize| (at + quarter * span) % POINTS;
                let (a, c) = (Point::of(points[place(0)]), Point::of(points[place(2)]));
                let (even, even_gap) = (a.mean(c), a.half_gap(c));
                let (b, d) = (Point::of(points[place(1)]), Point::of(points[place(3)]));
                let (odd, odd_gap) = (b.mean(d), b.half_gap(d));
                points[place(0)] = even.mean(odd).parts();
                points[place(1)] = even.half_gap(odd).times(twice).parts();
                points[place(2)] = even_gap.mean_minus_i(odd_gap).times(once).parts();
                points[place(3)] = even_gap.mean_plus_i(odd_gap).times(thrice).parts();
                at += 4 * span;
            }
        }
        (span, step) = (span / 4, step * 4);
    }
    for [first, second] in points.as_chunks_mut().0 {
        rolled();
        let (a, b) = (Point::of(*first), Point::of(*second));
        (*first, *second) = (a.mean(b).parts(), a.half_gap(b).parts());
    }
}

/// The power in a `bin` of the real samples, from the `places` of that point and of its mirror image. By
/// Parseval's theorem, all the bins together stay below 2³⁰.
#[inline(always)]
pub(super) fn power(points: &Frame, bin: usize, places: [usize; 2]) -> u32 {
    let wide = |[re, im]: [i16; 2]| (i32::from(re), i32::from(im));
    let (a, b) = (wide(points[places[0] % POINTS]), wide(points[places[1] % POINTS]));
    let (gap, turn) = ((a.0 - b.0, a.1 + b.1), wide(twiddle(bin % POINTS)));
    let re = a.0 + b.0 + ((gap.1 * turn.0 + gap.0 * turn.1) >> 15);
    let im = a.1 - b.1 + ((gap.1 * turn.1 - gap.0 * turn.0) >> 15);
    (re.wrapping_mul(re) as u32).wrapping_add(im.wrapping_mul(im) as u32)
}
