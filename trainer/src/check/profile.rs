//! The few numbers by which one channel of a take is judged.

use std::ops::Range;

use crate::data::Chunk;

/// Readings pile up at a limit if it has this many times as many as the next level. Even a sine wave
/// with no noise has under 2.5 times as many.
const PILE_UP: usize = 5;
/// The next level is within this share of the range. Otherwise the channel is a switch.
const NEAR_LEVEL: f32 = 0.2;
/// The signal meets a limit at least this often, and for this many samples in all.
const LEAST_VISITS: usize = 3;
const LEAST_CLIPPED: usize = 10;
/// Far readings that are more than this share of a take are its ordinary ones.
const MOST_GLITCHES: f64 = 0.2;

#[derive(Default)]
pub(super) struct Profile {
    /// The readings that are not missing.
    pub count: usize,
    pub mean: f64,
    pub deviation: f64,
    /// The readings that differ from the one before.
    pub changes: usize,
    /// The longest run of one value.
    pub hold: Range<usize>,
    /// The value at which it is clipped, and the share of the readings that lie at its limits.
    pub limit: f32,
    pub clipped: f64,
}

impl Profile {
    /// It leaves out the `glitches`, which are places among the chunk's values.
    pub fn of(chunk: &Chunk, rows: Range<usize>, channel: usize, glitches: &[usize]) -> Self {
        let cell = |row: usize| row * chunk.channels + channel;
        let before = |row: usize| glitches.partition_point(|&glitch| glitch < cell(row));
        let own = glitches[before(rows.start)..before(rows.end)].iter();
        let mut own = Vec::from_iter(own.filter(|&glitch| glitch % chunk.channels == channel));
        if own.len() as f64 > MOST_GLITCHES * rows.len() as f64 {
            own.clear();
        }
        let readings = rows.map(|row| (row, chunk.values[cell(row)]));
        let readings =
            readings.filter(|&(row, x)| !x.is_nan() && own.binary_search(&&cell(row)).is_err());
        let Some((mut start, first)) = readings.clone().next() else { return Self::default() };

        let (mut profile, mut last, mut squares) = (Self::default(), first, 0.0);
        let (mut top, mut bottom) = (Extreme::NONE, Extreme::NONE);
        for (row, reading) in readings {
            if reading != last {
                (start, last, profile.changes) = (row, reading, profile.changes + 1);
            }
            if row + 1 - start > profile.hold.len() {
                profile.hold = start..row + 1;
            }
            top.add(reading, start == row);
            bottom.add(-reading, start == row);
            // Sums about the first reading keep their precision under a large offset.
            let offset = f64::from(reading) - f64::from(first);
            (profile.mean, squares) = (profile.mean + offset, squares + offset * offset);
            profile.count += 1;
        }
        let (count, range) = (profile.count as f64, top.level.0 + bottom.level.0);
        profile.deviation = (squares / count - (profile.mean / count).powi(2)).max(0.0).sqrt();
        profile.mean = f64::from(first) + profile.mean / count;
        let (above, below) = (top.clipped(range), bottom.clipped(range));
        profile.limit = if above >= below { top.level.0 } else { -bottom.level.0 };
        profile.clipped = (above + below) as f64 / count;
        profile
    }

    /// The root of the mean square.
    pub fn size(&self) -> f64 {
        self.mean.hypot(self.deviation)
    }

    /// The share of its readings that change, outside the longest run.
    pub fn liveliness(&self) -> f64 {
        self.changes as f64 / (self.count.saturating_sub(self.hold.len()) + 1) as f64
    }
}

/// The highest value and the next, each with its count.
struct Extreme {
    level: (f32, usize),
    next: (f32, usize),
    visits: usize,
}

impl Extreme {
    const NONE: Self =
        Self { level: (f32::NEG_INFINITY, 0), next: (f32::NEG_INFINITY, 0), visits: 0 };

    fn add(&mut self, reading: f32, is_new: bool) {
        if reading > self.level.0 {
            *self = Self { level: (reading, 1), next: self.level, visits: 1 };
        } else if reading == self.level.0 {
            (self.level.1, self.visits) = (self.level.1 + 1, self.visits + usize::from(is_new));
        } else if reading > self.next.0 {
            self.next = (reading, 1);
        } else if reading == self.next.0 {
            self.next.1 += 1;
        }
    }

    /// The readings that pile up here. Many quantities rest at zero, which is no limit of a sensor.
    fn clipped(&self, range: f32) -> usize {
        let ((level, count), (next, beside)) = (self.level, self.next);
        let piles_up = count >= LEAST_CLIPPED.max(PILE_UP * beside) && self.visits >= LEAST_VISITS;
        if piles_up && level != 0.0 && level - next < NEAR_LEVEL * range { count } else { 0 }
    }
}
