//! Data augmentation: copies of a window as another person, mounting or day might have recorded it.

use nalgebra::{Rotation3, Vector3};
use rand::Rng;
use rand::seq::index::sample;
use tinytwin_runtime::Window;

use crate::math::random::{Random, approx_normal, stream};

/// The deviations of each change. Times are shares of the window, and the angle is about each axis.
const STRETCH: f32 = 0.06;
const WARP: f32 = 0.02;
const SHIFT: f32 = 0.03;
const GAIN: f32 = 0.1;
const DEGREES: f32 = 10.0;
/// Each window gets so many of the mixed copies, but all together get at least and at most so many.
const MIXED_EACH: usize = 10;
const LEAST_MIXED: usize = 800;
const MOST_MIXED: usize = 6000;

/// Any of these can destroy what a label means, as stretching does a machine's pitch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Augmentation {
    /// Earlier or later, by whole samples.
    Shift,
    /// Faster or slower, and unevenly so.
    Stretch,
    /// Each sensor louder or quieter.
    Gain,
    /// Three-axis sensors turned, all alike.
    Turn,
}

impl Augmentation {
    /// Those that mean something for this window.
    pub fn all(window: &Window) -> Vec<Self> {
        let turn = (!window.groups().is_empty()).then_some(Self::Turn);
        [Self::Shift, Self::Stretch, Self::Gain].into_iter().chain(turn).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Shift => "shifted in time",
            Self::Stretch => "stretched in time",
            Self::Gain => "scaled",
            Self::Turn => "turned",
        }
    }

    /// A changed copy of a window's interleaved readings.
    pub fn apply(self, window: &Window, readings: &[f32], random: &mut Random) -> Vec<f32> {
        let (length, channels) = (window.length() as f32, window.channels());
        match self {
            Self::Shift => {
                let shift = (SHIFT * length * approx_normal(random)).round();
                resampled(readings, channels, |time| time + shift)
            }
            Self::Stretch => {
                let [rate, shift, bow, wave] =
                    [STRETCH, SHIFT, WARP, WARP].map(|by| by * approx_normal(random));
                resampled(readings, channels, |time| {
                    let share = time / (length - 1.0);
                    let angle = share * std::f32::consts::PI;
                    let (bow, wave) = (bow * angle.sin(), wave * (2.0 * angle).sin());
                    time + (rate * (share - 0.5) + shift + bow + wave) * (length - 1.0)
                })
            }
            Self::Gain => {
                let mut gains: Vec<f32> =
                    (0..channels).map(|_| GAIN * approx_normal(random)).collect();
                for first in window.groups().iter().map(|&first| usize::from(first)) {
                    (gains[first + 1], gains[first + 2]) = (gains[first], gains[first]);
                }
                // A channel far from zero, like air pressure, swings about its own level.
                let origin = |c: usize| if window.sample(c, 0) == 0 { 0.0 } else { readings[c] };
                let changes = (0..channels).map(|c| (gains[c], origin(c))).cycle();
                let scaled = |(x, (gain, origin)): (&f32, (f32, f32))| x + gain * (x - origin);
                readings.iter().zip(changes).map(scaled).collect()
            }
            Self::Turn => {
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
        }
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

/// An augmented window. It is made again from its seed whenever it is needed.
pub struct WindowCopy {
    /// Its original's number.
    pub of: usize,
    pub changes: Vec<Augmentation>,
    seed: u64,
}

impl WindowCopy {
    /// `count` copies for each change alone, spread evenly over `0..originals`.
    pub fn single(
        window: &Window,
        originals: usize,
        count: usize,
        random: &mut Random,
    ) -> Vec<Self> {
        let mut copies = Vec::new();
        for change in Augmentation::all(window) {
            let turns = sample(random, originals, originals.min(count)).into_vec();
            let copy = |&of: &usize| Self { of, changes: vec![change], seed: random.random() };
            copies.extend(turns.iter().cycle().take(count).map(copy));
        }
        copies
    }

    /// Copies with all the `changes` at once, spread evenly over `rows`. There are none without changes.
    pub fn mixed(rows: &[usize], changes: &[Augmentation], random: &mut Random) -> Vec<Self> {
        let count = (MIXED_EACH * rows.len()).clamp(LEAST_MIXED, MOST_MIXED);
        let originals = (0..count).map(|at| rows[at * rows.len() / count]);
        let copy = |of| Self { of, changes: changes.to_vec(), seed: random.random() };
        originals.filter(|_| !changes.is_empty()).map(copy).collect()
    }

    pub fn readings(&self, window: &Window, original: &[f32]) -> Vec<f32> {
        let mut random = stream(self.seed, 0);
        let apply = |readings: Vec<f32>, change: &Augmentation| {
            change.apply(window, &readings, &mut random)
        };
        self.changes.iter().fold(original.to_vec(), apply)
    }
}
