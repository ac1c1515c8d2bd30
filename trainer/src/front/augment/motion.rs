//! A window of a sensor's samples, as another person, mounting or day might have recorded it.

use nalgebra::{Rotation3, Vector3};
use tinytwin_runtime::Window;

use super::Augmentation;
use crate::math::random::{Random, approx_normal};

/// The deviations of each change. Times are shares of the window, and the angle is about each axis.
const STRETCH: f32 = 0.06;
const WARP: f32 = 0.02;
const SHIFT: f32 = 0.03;
const GAIN: f32 = 0.1;
const DEGREES: f32 = 10.0;

/// A changed copy of a window's interleaved readings.
pub fn apply(
    change: Augmentation,
    window: &Window,
    readings: &[f32],
    random: &mut Random,
) -> Vec<f32> {
    let (length, channels) = (window.length() as f32, window.channels());
    match change {
        Augmentation::Shift => {
            let shift = (SHIFT * length * approx_normal(random)).round();
            resampled(readings, channels, |time| time + shift)
        }
        Augmentation::Stretch => {
            let [rate, shift, bow, wave] =
                [STRETCH, SHIFT, WARP, WARP].map(|by| by * approx_normal(random));
            resampled(readings, channels, |time| {
                let share = time / (length - 1.0);
                let angle = share * std::f32::consts::PI;
                let (bow, wave) = (bow * angle.sin(), wave * (2.0 * angle).sin());
                time + (rate * (share - 0.5) + shift + bow + wave) * (length - 1.0)
            })
        }
        Augmentation::Gain => {
            let mut gains: Vec<f32> = (0..channels).map(|_| GAIN * approx_normal(random)).collect();
            for first in window.groups().iter().map(|&first| usize::from(first)) {
                (gains[first + 1], gains[first + 2]) = (gains[first], gains[first]);
            }
            // A channel far from zero, like air pressure, swings about its own level.
            let origin = |c: usize| if window.sample(c, 0) == 0 { 0.0 } else { readings[c] };
            let changes = (0..channels).map(|c| (gains[c], origin(c))).cycle();
            let scaled = |(x, (gain, origin)): (&f32, (f32, f32))| x + gain * (x - origin);
            readings.iter().zip(changes).map(scaled).collect()
        }
        Augmentation::Turn => {
            let angles = Vector3::from_fn(|_, _| DEGREES.to_radians() * approx_normal(random));
            let turn = Rotation3::new(angles);
            let mut copy = readings.to_vec();
            for sample in copy.chunks_mut(channels) {
                for &first in window.groups() {
                    let axes = &mut sample[first.into()..][..3];
                    let turned = turn * Vector3::from_column_slice(axes);
                    axes.copy_from_slice(turned.as_slice());
                }
            }
            copy
        }
        _ => readings.into(),
    }
}

/// Each sample from the time that `source` gives, along straight lines. The ends are held.
fn resampled(readings: &[f32], channels: usize, source: impl Fn(f32) -> f32) -> Vec<f32> {
    let last = readings.len() / channels - 1;
    let sample = |time: usize| {
        let from = source(time as f32).clamp(0.0, last as f32);
        let [before, after] =
            [from.floor(), from.ceil()].map(|at| &readings[at as usize * channels..][..channels]);
        before.iter().zip(after).map(move |(a, b)| a * (1.0 - from.fract()) + b * from.fract())
    };
    (0..=last).flat_map(sample).collect()
}
