//! Features of a signal's spectrum, from a 16-bit fast Fourier transform.

use super::fixed::{ONE, log, sine};

/// The most bits by which a quiet signal is raised before the transform.
const MAX_GAIN: u32 = 9;
/// Added to a band's energy: the square of a sixteenth of a sample step.
const FLOOR: u64 = 1 << 8;

/// The points in the transform: enough for a bin in each band of the catalogue.
pub fn size(length: usize) -> usize {
    length.next_power_of_two().max(32)
}

/// Fills `points` with the signal's spectrum, and returns the gain that it was raised by.
pub(super) fn take(signal: &[i16], mean: i32, points: &mut [[i16; 2]]) -> Option<u32> {
    let gain = load(signal, mean, points)?;
    transform(points)?;
    Some(gain)
}

fn power(&[re, im]: &[i16; 2]) -> u32 {
    (i32::from(re).pow(2) + i32::from(im).pow(2)) as u32
}

/// The logarithm of the mean bin, weighted by power.
pub(super) fn centroid(bins: &[[i16; 2]]) -> i32 {
    // Summed from the top, `above` is added once for each bin below: Σ bin × power.
    let (total, moment) = bins.iter().rev().fold((0, 0), |(above, moment), bin| {
        let above = above + u64::from(power(bin));
        (above, moment + above)
    });
    log(moment + 1) - log(total + 1)
}

/// The logarithm of the bins' power, with the `gain` taken out.
pub(super) fn energy(bins: &[[i16; 2]], gain: u32) -> i32 {
    let energy = u64::from(bins.iter().map(power).sum::<u32>());
    log((energy << (2 * (MAX_GAIN - gain))) + FLOOR)
}

/// Stores (x − mean) × 2^gain / 2, padded with zeros, in bit-reversed order. The gain, which is
/// returned, is the largest that keeps the values within ±2¹⁴.
fn load(signal: &[i16], mean: i32, points: &mut [[i16; 2]]) -> Option<u32> {
    let deviations = signal.iter().map(|&value| i32::from(value) - mean);
    let peak = deviations.clone().fold(0, |peak, value| value.unsigned_abs().max(peak));
    let gain = (0..MAX_GAIN).take_while(|&gain| peak << gain < ONE as u32).count() as u32;
    points.fill([0; 2]);
    let mut reversed = 0;
    for value in deviations {
        *points.get_mut(reversed)? = [((value << gain) >> 1) as i16, 0];
        let mut bit = points.len() / 2;
        while reversed & bit != 0 {
            (reversed, bit) = (reversed ^ bit, bit / 2);
        }
        reversed |= bit;
    }
    Some(gain)
}

/// Radix 2, by decimation in time. Each stage halves its results, so that none outgrows the input
/// and, by Parseval's theorem, all the bins' powers together stay near 2²⁸ at most.
fn transform(points: &mut [[i16; 2]]) -> Option<()> {
    let (mut half, mut step) = (1, 2 * ONE);
    while half < points.len() {
        for offset in 0..half {
            let from_top = ONE - offset as i32 * step;
            let (cos, sin) = (sine(from_top), sine(ONE - from_top.abs()));
            let mut at = offset;
            while at < points.len() {
                let [a_re, a_im] = points.get(at)?.map(i32::from);
                let [b_re, b_im] = points.get(at + half)?.map(i32::from);
                let (re, im) = (b_re * cos + b_im * sin, b_im * cos - b_re * sin);
                let halved = |a: i32, turned: i32| ((a * ONE + turned + ONE) >> 15) as i16;
                *points.get_mut(at)? = [halved(a_re, re), halved(a_im, im)];
                *points.get_mut(at + half)? = [halved(a_re, -re), halved(a_im, -im)];
                at += 2 * half;
            }
        }
        (half, step) = (half * 2, step / 2);
    }
    Some(())
}
