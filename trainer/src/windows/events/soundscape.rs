//! Making streams of clips of sound, as a room would have them: between pauses, over a background, and among other
//! words and half words.

use std::ops::Range;

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::splice::{Spliced, Streams, name, there_and_back};
use crate::data::spectrogram::{self, BANDS, Spectrum, peak, strength};
use crate::data::{Framing, Recording, Sound, Span};
use crate::math::random::{Random, stream};
use crate::math::statistics::quantile;

/// The sound in a clip is what lies within so many doublings of its peak, and this share of the way up from its quiet.
const DEPTH: f32 = 8.0;
const RISE: f32 = 0.35;
/// It goes on across so many quiet frames, as a word does across the closure of a "p".
const CLOSURE: usize = 10;
/// A pause lasts this share of a window.
const PAUSE: Range<f32> = 0.1..0.9;
/// A background lasts for so many clips, and lies so many doublings below their peaks.
const CLIPS_PER_BACKGROUND: usize = 3;
const BELOW: Range<f32> = 3.0..13.0;
/// The share of the backgrounds that are the user's own, if there are some.
const OWN: f64 = 0.7;
/// The share of the events that also come cut short, with at most so much of them left.
const HALVED: (f64, Range<f32>) = (0.08, 0.25..0.45);
/// A room has more other words than keywords, so each comes up to so many times.
const MOST_REPEATS: usize = 3;

fn spectra(values: &[f32], frames: &Range<usize>) -> Vec<Spectrum> {
    spectrogram::spectra(&values[frames.start * Sound::CHANNELS..frames.end * Sound::CHANNELS])
}

/// Narrows a clip's event to the loud part around its peak.
pub fn trim(clip: &mut Recording, values: &[f32]) {
    let strengths = Vec::from_iter(spectra(values, &clip.samples).iter().map(strength));
    let top =
        (0..strengths.len()).max_by(|&a, &b| strengths[a].total_cmp(&strengths[b])).unwrap_or(0);
    let quiet =
        quantile(&mut Vec::from_iter(strengths.iter().map(|&each| f64::from(each))), 0.1) as f32;
    let least = (strengths[top] - DEPTH).max(quiet + RISE * (strengths[top] - quiet));
    let loud =
        Vec::from_iter((0..strengths.len()).filter(|&at| strengths[at] >= least || at == top));
    let mut runs = loud.chunk_by(|a, b| b - a <= CLOSURE);
    if let Some(run) = runs.find(|run| run.contains(&top)) {
        clip.events[0].samples = run[0]..run[run.len() - 1] + 1;
    }
}

pub struct Soundscape<'a> {
    /// The frames, which the streams are added to.
    values: &'a mut Vec<f32>,
    sound: &'a Sound,
    window: usize,
    /// The recordings in which nothing happens.
    backgrounds: Vec<Range<usize>>,
    sources: Vec<(usize, usize)>,
    random: Random,
}

impl<'a> Soundscape<'a> {
    pub fn new(
        values: &'a mut Vec<f32>,
        sound: &'a Sound,
        framing: Framing,
        others: &[Recording],
    ) -> Self {
        let quiet = others.iter().filter(|other| other.events.is_empty());
        let backgrounds = quiet.map(|other| other.samples.clone()).collect();
        Self {
            values,
            sound,
            window: framing.length,
            backgrounds,
            sources: Vec::new(),
            random: stream(0, 0),
        }
    }

    pub fn join(mut self, streams: Streams) -> Spliced {
        let (all, others) =
            (streams.values().flatten(), |clip: &&Recording| clip.events.is_empty());
        let (count, others) = (all.clone().count(), all.filter(others).count());
        let repeats = ((count - others) / (2 * others).max(1)).clamp(1, MOST_REPEATS);
        let joined = streams.into_iter().map(|(group, clips)| self.stream(group, &clips, repeats));
        (joined.collect(), self.sources)
    }

    fn stream(&mut self, group: u32, recorded: &[Recording], repeats: usize) -> Recording {
        let mut clips = Vec::new();
        for clip in recorded {
            clips.extend(vec![clip.clone(); if clip.events.is_empty() { repeats } else { 1 }]);
            clips.extend(self.halved(clip));
        }
        clips.shuffle(&mut self.random);
        let (start, mut events) = (self.len(), Vec::new());
        let runs = clips.len().div_ceil(CLIPS_PER_BACKGROUND);
        for (run, clips) in clips.chunks(CLIPS_PER_BACKGROUND).enumerate() {
            // The first word needs windows that end before it, and the last some that start after it.
            let (mut heard, mut peaks) =
                (vec![[0.0; BANDS]; if run == 0 { self.window } else { 0 }], 0.0);
            for (at, clip) in clips.iter().enumerate() {
                self.sources
                    .push((self.len() + if at > 0 { heard.len() } else { 0 }, clip.samples.start));
                let pause = self.window as f32 * self.random.random_range(PAUSE);
                heard.resize(heard.len() + pause as usize, [0.0; BANDS]);
                let (first, own) =
                    (self.len() - start + heard.len(), spectra(self.values, &clip.samples));
                let moved = |of: &Span| Span {
                    samples: first + of.samples.start..first + of.samples.end,
                    ..*of
                };
                events.extend(clip.events.iter().map(moved));
                peaks += peak(&own);
                heard.extend(own);
            }
            heard.resize(heard.len() + if run + 1 == runs { self.window } else { 0 }, [0.0; BANDS]);
            let (background, below) =
                (self.background(heard.len()), self.random.random_range(BELOW));
            spectrogram::add(&mut heard, &background, peaks / clips.len() as f32 - below);
            self.values.extend(spectrogram::frames(&heard));
        }
        Recording { name: name(group), samples: start..self.len(), events, group }
    }

    /// Now and then, a clip without most of its event.
    fn halved(&mut self, clip: &Recording) -> Option<Recording> {
        let event = &clip.events.first().filter(|_| self.random.random_bool(HALVED.0))?.samples;
        let kept = (event.len() as f32 * self.random.random_range(HALVED.1)) as usize;
        let samples = match self.random.random() {
            true => clip.samples.start..clip.samples.start + event.start + kept,
            false => clip.samples.start + event.end - kept..clip.samples.end,
        };
        (kept > 0).then(|| Recording { samples, events: Vec::new(), ..clip.clone() })
    }

    fn background(&mut self, frames: usize) -> Vec<Spectrum> {
        let own =
            self.backgrounds.choose(&mut self.random).filter(|_| self.random.random_bool(OWN));
        let Some(run) = own else { return self.sound.noise(frames, &mut self.random) };
        let from = self.random.random_range(..run.len());
        let time = |at: usize| run.start + there_and_back(from + at, run.len());
        (0..frames).map(time).flat_map(|time| spectra(self.values, &(time..time + 1))).collect()
    }

    fn len(&self) -> usize {
        self.values.len() / Sound::CHANNELS
    }
}
