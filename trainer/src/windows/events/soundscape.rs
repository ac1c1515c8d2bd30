//! Making streams of clips of sound, as a room would have them: between pauses, over a background, and among other
//! words, half words and made-up ones.

use std::ops::Range;

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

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
/// A background lasts for so many clips, and mostly lies so many doublings below their peaks. Its clatter may reach them.
const CLIPS_PER_BACKGROUND: usize = 3;
const BELOW: Range<f32> = 4.5..14.5;
/// Each also gets a knock of so many frames. It starts so many doublings below those peaks, and fades by so many in all.
const KNOCK: [Range<f32>; 3] = [2.0..20.0, -1.0..6.0, 4.0..14.0];
/// The share of the backgrounds that are the user's own, if there are some.
const OWN: f64 = 0.7;
/// The share of the events that also come cut short, with at most so much of them left.
const HALVED: (f64, Range<f32>) = (0.08, 0.25..0.45);
/// The share that also lend their start or their end to a made-up word, which changes over at about its middle. A room has
/// words that no recording does, and those that fool a model are the ones that sound partly like a keyword.
const CROSSED: (f64, Range<f32>) = (0.4, 0.35..0.65);
/// A room has more other words than keywords, so each comes up to so many times.
const MOST_REPEATS: usize = 3;

fn spectra(values: &[f32], frames: &Range<usize>) -> Vec<Spectrum> {
    spectrogram::spectra(&values[frames.start * Sound::CHANNELS..frames.end * Sound::CHANNELS])
}

/// The strength that this `share` of the frames stay below.
fn usual(spectra: &[Spectrum], share: f64) -> f32 {
    quantile(&mut Vec::from_iter(spectra.iter().map(|each| strength(each).into())), share) as f32
}

/// The loud frames around the peak.
fn loud_part(spectra: &[Spectrum]) -> Range<usize> {
    let strengths = Vec::from_iter(spectra.iter().map(strength));
    let top =
        (0..strengths.len()).max_by(|&a, &b| strengths[a].total_cmp(&strengths[b])).unwrap_or(0);
    let quiet = usual(spectra, 0.1);
    let least = (strengths[top] - DEPTH).max(quiet + RISE * (strengths[top] - quiet));
    let loud =
        Vec::from_iter((0..strengths.len()).filter(|&at| strengths[at] >= least || at == top));
    let run = loud.chunk_by(|a, b| b - a <= CLOSURE).find(|run| run.contains(&top));
    run.map_or(0..spectra.len(), |run| run[0]..run[run.len() - 1] + 1)
}

/// Narrows a clip's event to its loud part.
pub fn trim(clip: &mut Recording, values: &[f32]) {
    clip.events[0].samples = loud_part(&spectra(values, &clip.samples));
}

/// What a stream is joined from.
#[derive(Clone)]
struct Clip {
    spectra: Vec<Spectrum>,
    event: Option<Span>,
    /// The row at which it was recorded.
    origin: usize,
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
        let clip = |of: &Recording| Clip {
            spectra: spectra(self.values, &of.samples),
            event: of.events.first().cloned(),
            origin: of.samples.start,
        };
        let (recorded, mut clips) = (Vec::from_iter(recorded.iter().map(clip)), Vec::new());
        for clip in &recorded {
            clips.extend(vec![clip.clone(); if clip.event.is_none() { repeats } else { 1 }]);
            clips.extend(self.halved(clip));
            clips.extend(self.crossed(clip, &recorded));
        }
        clips.shuffle(&mut self.random);
        let (start, mut events) = (self.len(), Vec::new());
        let runs = clips.len().div_ceil(CLIPS_PER_BACKGROUND);
        for (run, clips) in clips.chunks(CLIPS_PER_BACKGROUND).enumerate() {
            // The first word needs windows that end before it, and the last some that start after it.
            let (mut heard, mut peaks) =
                (vec![[0.0; BANDS]; if run == 0 { self.window } else { 0 }], 0.0);
            for (at, clip) in clips.iter().enumerate() {
                self.sources.push((self.len() + if at > 0 { heard.len() } else { 0 }, clip.origin));
                let pause = self.window as f32 * self.random.random_range(PAUSE);
                heard.resize(heard.len() + pause as usize, [0.0; BANDS]);
                let first = self.len() - start + heard.len();
                let moved = |of: &Span| Span {
                    samples: first + of.samples.start..first + of.samples.end,
                    ..*of
                };
                events.extend(clip.event.iter().map(moved));
                peaks += peak(&clip.spectra);
                heard.extend(&clip.spectra);
            }
            heard.resize(heard.len() + if run + 1 == runs { self.window } else { 0 }, [0.0; BANDS]);
            self.disturb(&mut heard, peaks / clips.len() as f32);
            self.values.extend(spectrogram::frames(&heard));
        }
        Recording { name: name(group), samples: start..self.len(), events, group }
    }

    /// Now and then, a clip without most of its event.
    fn halved(&mut self, clip: &Clip) -> Option<Clip> {
        let event = &clip.event.as_ref().filter(|_| self.random.random_bool(HALVED.0))?.samples;
        let kept = (event.len() as f32 * self.random.random_range(HALVED.1)) as usize;
        let spectra = match self.random.random() {
            true => &clip.spectra[..event.start + kept],
            false => &clip.spectra[event.end - kept..],
        };
        (kept > 0).then(|| Clip { spectra: spectra.into(), event: None, ..*clip })
    }

    /// Now and then, half of a clip's event and the other half of one of the `others` that is of another kind.
    fn crossed(&mut self, clip: &Clip, others: &[Clip]) -> Option<Clip> {
        let class = clip.event.as_ref().filter(|_| self.random.random_bool(CROSSED.0))?.class;
        let differs = |other: &&Clip| other.event.as_ref().is_none_or(|event| event.class != class);
        let mut pair = [clip, others.iter().filter(differs).choose(&mut self.random)?];
        pair.shuffle(&mut self.random);
        let [end, start] = pair.map(|clip| {
            let part = loud_part(&clip.spectra);
            part.start + (part.len() as f32 * self.random.random_range(CROSSED.1)).ceil() as usize
        });
        let [first, second] = pair.map(|clip| &clip.spectra[..]);
        let gain = peak(first) - peak(second);
        let rest = second[start..].iter().map(|spectrum| spectrum.map(|band| band + gain));
        Some(Clip {
            spectra: first[..end].iter().copied().chain(rest).collect(),
            event: None,
            ..*clip
        })
    }

    /// Lays a background and a knock under sounds that peak at this `level`.
    fn disturb(&mut self, heard: &mut [Spectrum], level: f32) {
        let background = self.background(heard.len());
        let clatter = peak(&background) - usual(&background, 0.5);
        spectrogram::add(
            heard,
            &background,
            level + (clatter - self.random.random_range(BELOW)).min(0.0),
        );
        let [frames, below, fade] = KNOCK.map(|range| self.random.random_range(range));
        let mut knock = self.sound.noise(frames as usize, &mut self.random);
        for (at, spectrum) in knock.iter_mut().enumerate() {
            *spectrum = spectrum.map(|band| band - fade * at as f32 / frames);
        }
        let start = self.random.random_range(..heard.len());
        let end = heard.len().min(start + knock.len());
        spectrogram::add(&mut heard[start..end], &knock, level - below);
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
