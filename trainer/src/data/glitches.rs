//! Telling glitches from rare events.
//!
//! Both lie beyond a wide gap from a channel's other readings. An event goes with a label or, where there
//! are no classes, varies as a signal does. A glitch does neither, and must not set the channel's scale.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Chunk, Remarks, Target};

const GLITCHES: &str = "readings taken as missing, as they are glitches far from all others";

/// A gap of this many times the range so far ends the ordinary readings. Nearer ones cost the rest three
/// of their fifteen bits at most.
const WIDE_GAP: f64 = 8.0;
/// The range starts without this share of the different readings at each end. A value that stands for
/// an error is then one among them, however often it comes.
const TRIMMED: f64 = 0.1;
/// The readings that it starts from, and the fewest different ones that show a range at all.
const SAMPLE: usize = 4000;
const LEAST_LEVELS: usize = 5;
/// Far readings go with a label if this share of its examples have one, and another label's have this
/// many times fewer.
const TYPICAL_SHARE: f64 = 0.25;
const CONTRAST: f64 = 4.0;
/// What happens fewer times than this may have happened once.
const RECURRING: usize = 3;
/// Far readings that are more than this share of all are a state of the sensor, and no accident.
const MOST_GLITCHES: f64 = 0.2;
/// A regression's targets stand for this many classes, each of a run of them in order of size.
const TARGET_BANDS: usize = 10;

/// About the samples of an example, before its window is known.
pub(crate) const USUAL_SPAN: usize = 64;

/// The places of the glitches among the chunk's values, in order. An example is about `span` rows long.
pub(crate) fn find(chunk: &Chunk, span: usize) -> Vec<usize> {
    let of = |channel| Channel { chunk, channel, span }.glitches();
    let mut cells: Vec<_> = (0..chunk.channels).into_par_iter().flat_map_iter(of).collect();
    cells.sort_unstable();
    cells
}

/// Makes each glitch a missing reading.
pub(crate) fn remove(chunk: &mut Chunk, span: usize, remarks: &mut Remarks) {
    let cells = find(chunk, span);
    cells.iter().for_each(|&cell| chunk.values[cell] = f32::NAN);
    let rows = cells.iter().map(|cell| cell / chunk.channels).dedup();
    remarks.add(GLITCHES, cells.len(), || chunk.origins.first_run(rows));
}

struct Channel<'a> {
    chunk: &'a Chunk,
    channel: usize,
    span: usize,
}

impl Channel<'_> {
    /// Their places among the chunk's values.
    fn glitches(&self) -> Vec<usize> {
        let (chunk, step) = (self.chunk, (self.chunk.rows() / SAMPLE) | 1);
        let Some(core) = core(chunk.channel(self.channel).step_by(step)) else { return Vec::new() };
        let mut far = self.beyond_gap(core.clone());
        if far.is_empty() || far.len() as f64 > MOST_GLITCHES * chunk.rows() as f64 {
            return Vec::new();
        }
        // A glitch may lie further out than the events do.
        let events = self.events(&far);
        let readings = || events.iter().map(|&row| self.reading(row));
        let wider =
            self::core(readings()).or(readings().minmax().into_option().map(|(a, b)| a..=b));
        if let Some(wider) = wider {
            far = self.beyond_gap(core.start().min(*wider.start())..=core.end().max(*wider.end()));
        }
        far.into_iter().map(|row| row * chunk.channels + self.channel).collect()
    }

    fn reading(&self, row: usize) -> f32 {
        self.chunk.row(row)[self.channel]
    }

    /// The rows that a range does not reach when it grows from `core`, across any gap that is not wide.
    fn beyond_gap(&self, core: RangeInclusive<f32>) -> Vec<usize> {
        let readings = || self.chunk.channel(self.channel).map(f64::from);
        let (mut low, mut high) = (f64::from(*core.start()), f64::from(*core.end()));
        loop {
            let reach = low - WIDE_GAP * (high - low)..=high + WIDE_GAP * (high - low);
            let near = readings().filter(|reading| reach.contains(reading));
            let grown = near.fold((low, high), |(low, high), x| (low.min(x), high.max(x)));
            if grown == (low, high) {
                return readings().positions(|x| x < low || x > high).collect();
            }
            (low, high) = grown;
        }
    }

    /// Those of the `far` rows that are events.
    fn events(&self, far: &[usize]) -> Vec<usize> {
        let label = labels(&self.chunk.target);
        let examples = |rows: &mut dyn Iterator<Item = usize>| {
            let all = BTreeSet::from_iter(rows.map(|row| (label(row), row / self.span)).dedup());
            BTreeMap::from_iter(all.iter().map(|(label, _)| *label).counts())
        };
        let (all, hit) =
            (examples(&mut (0..self.chunk.rows())), examples(&mut far.iter().copied()));
        let hits = |label: &usize| hit.get(label).copied().unwrap_or(0);
        let share = |label: &usize| hits(label) as f64 / all[label] as f64;
        let least = all.keys().map(share).fold(1.0, f64::min);
        let goes_with = |label: &usize| {
            hits(label) >= RECURRING.min(all[label])
                && share(label) >= TYPICAL_SHARE.max(CONTRAST * least)
        };
        let has_classes = matches!(self.chunk.target, Target::Classes { .. });
        let are_signal = !has_classes && self.vary_as_a_signal(far);
        far.iter().copied().filter(|&row| are_signal || goes_with(&label(row))).collect()
    }

    /// Whether the readings differ, and either keep together as a state's do or ring as knocks do.
    fn vary_as_a_signal(&self, far: &[usize]) -> bool {
        let Some(core) = core(far.iter().map(|&row| self.reading(row))) else { return false };
        let is_state = core.end() - core.start() < core.start().abs().min(core.end().abs()) / 2.0;
        let bursts = far.chunk_by(|a, b| b - a <= 2).count();
        is_state || bursts >= RECURRING && far.len() >= 2 * bursts
    }
}

/// The middle of the different `readings`, if there are enough of them.
fn core(readings: impl Iterator<Item = f32>) -> Option<RangeInclusive<f32>> {
    let mut levels = Vec::from_iter(readings.filter(|reading| !reading.is_nan()));
    levels.sort_unstable_by(f32::total_cmp);
    levels.dedup();
    let trimmed = (TRIMMED * levels.len() as f64).ceil() as usize;
    (levels.len() >= LEAST_LEVELS).then(|| levels[trimmed]..=levels[levels.len() - 1 - trimmed])
}

/// Gives each row's class, or the band of its target.
fn labels(target: &Target) -> impl Fn(usize) -> usize {
    let values = if let Target::Values(values) = target { &values[..] } else { &[] };
    let sorted = values.iter().copied().sorted_unstable_by(f32::total_cmp);
    let edges = Vec::from_iter(sorted.step_by(values.len().div_ceil(TARGET_BANDS).max(1)));
    move |row| match values.get(row) {
        Some(value) => edges.partition_point(|edge| edge <= value),
        None => target.stratum(row),
    }
}
