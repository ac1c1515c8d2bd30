//! Making streams of cut captures, by putting pieces of the background between them.

use std::collections::BTreeMap;
use std::ops::Range;

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::data::{Framing, Recording, Span, axes};
use crate::math::random::{Random, approx_normal, stream};

/// Without groups, the captures of each class are shared among this many streams, one for each fold.
const STREAMS: usize = 5;
/// A pause lasts this many half windows.
const PAUSE: Range<usize> = 3..5;
/// A capture that began on a trigger is already moving. So every other pause reaches its edges
/// within one part in this many of a window; the rest drift there, as after a change of posture.
const ABRUPT: usize = 8;
/// Made-up stillness has up to the noise of the quietest part in this many of the captures.
const QUIETEST: usize = 4;
/// Captures of sensors with three axes get a made-up movement for every so many of them.
const CAPTURES_PER_DECOY: usize = 3;
const AXES: usize = 3;

/// The captures of each stream, by its group.
pub type Streams = BTreeMap<u32, Vec<Recording>>;
/// The streams that were made; and for each capture, where the pause before it starts, and where it was recorded.
pub type Spliced = (Vec<Recording>, Vec<(usize, usize)>);

/// A stream for each group, if the captures `have_groups`, or else for each fold.
pub fn share_out(captures: Vec<Recording>, have_groups: bool) -> Streams {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for capture in captures {
        classes.entry(capture.events.first().map(|event| event.class)).or_default().push(capture);
    }
    let mut streams = Streams::new();
    for class in classes.into_values() {
        let count = class.len();
        for (at, capture) in class.into_iter().enumerate() {
            let group = if have_groups { capture.group } else { (at * STREAMS / count) as u32 };
            streams.entry(group).or_default().push(capture);
        }
    }
    streams
}

/// What a report calls a stream.
pub fn name(group: u32) -> String {
    format!("captures, joined ({})", group + 1)
}

pub struct Splicer<'a> {
    /// The samples, which the streams are added to.
    values: &'a mut Vec<f32>,
    framing: Framing,
    /// The channels of each sensor that has three axes.
    axes: Vec<Range<usize>>,
    /// The runs of background that a pause fits in.
    quiet: Vec<Range<usize>>,
    sources: Vec<(usize, usize)>,
    random: Random,
}

impl<'a> Splicer<'a> {
    pub fn new(
        values: &'a mut Vec<f32>,
        framing: Framing,
        names: &[String],
        others: &[Recording],
    ) -> Self {
        let quiet = others.iter().filter(|other| other.events.is_empty());
        let quiet = quiet.map(|other| other.samples.clone());
        let quiet = quiet.filter(|run| run.len() >= framing.length).collect();
        let axes = axes(names, framing.channels);
        Self { values, framing, axes, quiet, sources: Vec::new(), random: stream(0, 0) }
    }

    pub fn join(mut self, streams: Streams) -> Spliced {
        let noise = self.noise(streams.values().flatten());
        let joined =
            streams.into_iter().map(|(group, captures)| self.stream(group, captures, &noise));
        (joined.collect(), self.sources)
    }

    fn stream(&mut self, group: u32, mut captures: Vec<Recording>, noise: &[f32]) -> Recording {
        let count =
            if self.axes.is_empty() { 0 } else { captures.len().div_ceil(CAPTURES_PER_DECOY) };
        let decoys = Vec::from_iter((0..count).map(|_| self.decoy(&captures)));
        let origin = captures[0].samples.start;
        let recorded = captures.iter().map(|capture| capture.samples.end).max().unwrap_or(0);
        captures.extend(decoys);
        captures.shuffle(&mut self.random);
        let (start, mut events, mut last) = (self.len(), Vec::new(), captures[0].samples.start);
        for Recording { samples, events: own, .. } in &captures {
            self.sources
                .push((self.len(), if samples.start < recorded { samples.start } else { origin }));
            self.pause([last, samples.start], noise);
            let first = self.len() - start;
            events.extend(
                own.iter().map(|event| Span { samples: first..first + samples.len(), ..*event }),
            );
            let channels = self.framing.channels;
            self.values.extend_from_within(samples.start * channels..samples.end * channels);
            last = samples.end - 1;
        }
        self.pause([last, last], noise);
        Recording { name: name(group), samples: start..self.len(), events, group }
    }

    /// Adds a movement that is none of the events, but as strong and as quick: each axis swings as another
    /// did in some capture, from another moment on and either way up. On its own axis, that could well be the event.
    /// Other channels stay level.
    fn decoy(&mut self, captures: &[Recording]) -> Recording {
        let (channels, start) = (self.framing.channels, self.len());
        let base = captures.choose(&mut self.random).expect("a stream has captures");
        let length = base.samples.len();
        self.values.resize((start + length) * channels, 0.0);
        let turn = self.random.random_range(1..AXES);
        for channel in 0..channels {
            let other =
                captures.choose(&mut self.random).expect("a stream has captures").samples.clone();
            let own = self.axes.iter().find(|axes| axes.contains(&channel));
            let source = own.map_or(channel, |own| own.start + (channel - own.start + turn) % AXES);
            let size = if own.is_some() { 1.0 } else { 0.0 };
            let mean = |rows: &Range<usize>, channel: usize| {
                rows.clone().map(|time| self.sample(time)[channel] / rows.len() as f32).sum::<f32>()
            };
            let (level, centre) = (mean(&base.samples, channel), mean(&other, source));
            let (from, sign) = (
                self.random.random_range(..other.len()),
                if self.random.random() { size } else { -size },
            );
            for time in 0..length {
                let swing = self.sample(other.start + there_and_back(from + time, other.len()))
                    [source]
                    - centre;
                self.values[(start + time) * channels + channel] =
                    (level + sign * swing).clamp(f32::MIN, f32::MAX);
            }
        }
        Recording { samples: start..start + length, events: Vec::new(), ..base.clone() }
    }

    /// Adds a piece of background that leads from one sample to another without a step.
    fn pause(&mut self, ends: [usize; 2], noise: &[f32]) {
        let Framing { length, channels, .. } = self.framing;
        let len = self.random.random_range(PAUSE.start * length / 2..PAUSE.end * length / 2);
        let ends = ends.map(|sample| self.sample(sample).to_vec());
        let piece: Vec<f32> = match self.quiet.choose_weighted(&mut self.random, Range::len) {
            Ok(run) => {
                let from = self.random.random_range(..=run.len().saturating_sub(len));
                let time = |at: usize| run.start + there_and_back(from + at, run.len());
                (0..len).flat_map(|at| self.sample(time(at))).copied().collect()
            }
            Err(_) => {
                let (loudness, random) = (self.random.random::<f32>(), &mut self.random);
                let still = |c: usize| ends[0][c] + loudness * noise[c] * approx_normal(random);
                (0..len * channels).map(|at| at % channels).map(still).collect()
            }
        };
        let reach =
            if self.sources.len().is_multiple_of(2) { len } else { length.div_ceil(ABRUPT) };
        let pull = |distance: usize| (1.0 - distance as f32 / reach as f32).max(0.0);
        self.values.extend(piece.iter().enumerate().map(|(at, reading)| {
            let (time, channel) = (at / channels, at % channels);
            let before = pull(time) * ends[0][channel] - pull(time) * piece[channel];
            let after = pull(len - time) * ends[1][channel]
                - pull(len - time) * piece[piece.len() - channels + channel];
            (reading + before + after).clamp(f32::MIN, f32::MAX)
        }));
    }

    /// For each channel, a small step from one sample of a capture to the next.
    fn noise<'r>(&self, captures: impl Iterator<Item = &'r Recording> + Clone) -> Vec<f32> {
        let of = |channel: usize| {
            let times = captures.clone().flat_map(|capture| capture.samples.clone().skip(1));
            let step = |time| (self.sample(time)[channel] - self.sample(time - 1)[channel]).abs();
            let mut steps: Vec<f32> = times.map(step).collect();
            steps.sort_unstable_by(f32::total_cmp);
            steps.get(steps.len() / QUIETEST).map_or(0.0, |step| step.min(f32::MAX / 8.0))
        };
        (0..self.framing.channels).map(of).collect()
    }

    fn len(&self) -> usize {
        self.values.len() / self.framing.channels
    }

    fn sample(&self, time: usize) -> &[f32] {
        self.framing.of(self.values, &(time..time + 1))
    }
}

/// A time in a run of so many samples that is played forward and backward in turn.
pub fn there_and_back(time: usize, length: usize) -> usize {
    let time = time % (2 * length - 1);
    time.min(2 * length - 2 - time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sensors_axes_lend_each_other_their_movements() {
        let moved = |names: &[&str]| {
            // Each channel swings ten times as far as the one before it.
            let swing =
                |at: usize| (at / names.len() % 2) as f32 * 10f32.powi((at % names.len()) as i32);
            let mut values = Vec::from_iter((0..16 * names.len()).map(swing));
            let names = Vec::from_iter(names.iter().map(|&name| name.to_owned()));
            let framing = Framing::new(16, 4, names.len()).unwrap();
            let mut splicer = Splicer::new(&mut values, framing, &names, &[]);
            splicer.decoy(&[Recording { samples: 0..16, ..Recording::new("", 0, 0) }]);
            let range = |channel: usize| {
                let readings = (16..32).map(|time| splicer.sample(time)[channel]);
                readings.clone().fold(f32::MIN, f32::max) - readings.fold(f32::MAX, f32::min)
            };
            Vec::from_iter((0..names.len()).map(range))
        };
        assert_eq!(moved(&["amps", "heat", "hpa"]), [0.0; 3]);
        let ranges = moved(&["heat", "ax", "ay", "az"]);
        assert!(
            ranges == [0.0, 100.0, 1000.0, 10.0] || ranges == [0.0, 1000.0, 10.0, 100.0],
            "{ranges:?}"
        );
    }
}
