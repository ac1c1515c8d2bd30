//! A window of sound, as another voice, microphone or room might have given it.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Augmentation;
use crate::data::spectrogram::{self, BANDS, Spectrum, place};
use crate::data::{Dataset, Sound, Target, classes};
use crate::math::random::{Random, approx_normal};

/// The deviations of each change. Times are shares of the window, a pitch is in bands, and the rest are in
/// doublings of power.
const STRETCH: f32 = 0.1;
const SHIFT: f32 = 0.06;
const PITCH: f32 = 0.3;
const GAIN: f32 = 3.0;
const TILT: f32 = 1.0;
const RIPPLE: f32 = 0.5;
/// A device's microphone is more often quieter than the recordings, and further away.
const USUAL_GAIN: f32 = -1.0;
/// The shares of the copies that lose up to so many neighbouring bands, that lose all above 4 kHz, and that get a
/// background so far below their peak.
const NOTCHED: (f64, usize) = (0.5, 3);
const MUFFLED: f64 = 0.05;
const NOISY: (f64, Range<f32>) = (0.3, 4.0..14.0);
/// In a window of more frames than this, it means nothing when a sound comes.
const LONG: usize = 128;
/// What a class of the user's own background may be called.
const BACKGROUNDS: [&str; 6] =
    ["none", "noise", "background", "silence", "_background_noise_", "_silence_"];

pub struct Acoustics<'a> {
    data: &'a Dataset,
    sound: &'a Sound,
    widths: Spectrum,
    /// The rows that hold nothing to tell apart.
    backgrounds: Vec<usize>,
}

impl<'a> Acoustics<'a> {
    /// `None` unless the data is sound.
    pub fn of(data: &'a Dataset) -> Option<Self> {
        let sound = data.sound.as_ref()?;
        let class = match (&data.target, data.timeline()) {
            (_, Some(timeline)) => Some(timeline.background),
            (Target::Classes { names, .. }, _) => {
                BACKGROUNDS.iter().find_map(|name| classes::find(names, name))
            }
            _ => None,
        };
        let backgrounds = (0..data.rows()).filter(|&row| Some(data.target.stratum(row)) == class);
        Some(Self { data, sound, widths: sound.widths(), backgrounds: backgrounds.collect() })
    }

    pub fn apply(&self, changes: &[Augmentation], frames: &[f32], random: &mut Random) -> Vec<f32> {
        let mut spectra = spectrogram::spectra(frames);
        for change in changes {
            match change {
                Augmentation::Stretch => spectra = self.stretched(&spectra, random),
                Augmentation::Pitch => self.transpose(&mut spectra, PITCH * approx_normal(random)),
                Augmentation::Colour => self.colour(&mut spectra, random),
                Augmentation::Noise if random.random_bool(NOISY.0) => {
                    self.disturb(&mut spectra, random)
                }
                Augmentation::Loudness => {
                    self.filter(&mut spectra, [USUAL_GAIN + GAIN * approx_normal(random); BANDS])
                }
                _ => {}
            }
        }
        spectrogram::frames(&spectra)
    }

    fn stretched(&self, spectra: &[Spectrum], random: &mut Random) -> Vec<Spectrum> {
        let (length, pace) = (spectra.len() as f32, 1.0 + STRETCH * approx_normal(random));
        let is_long = spectra.len() > LONG;
        let shift = match self.data.timeline() {
            // The windows of events lie at every offset already, and their labels depend on that.
            Some(_) => random.random_range(-2.0..2.0),
            None if is_long => length * random.random::<f32>(),
            None => length * SHIFT * approx_normal(random),
        };
        let at = |time: usize| {
            let from = (time as f32 - length / 2.0) * pace + length / 2.0 + shift;
            let from = if is_long {
                (from + length) % (length - 1.0)
            } else {
                from.clamp(0.0, length - 1.0)
            };
            let (before, share) = (from as usize, from - from as usize as f32);
            let [a, b] = [before, before + 1].map(|time| &spectra[time.min(spectra.len() - 1)]);
            std::array::from_fn(|band| a[band] + share * (b[band] - a[band]))
        };
        (0..spectra.len()).map(at).collect()
    }

    /// Moves the power of each bin `by` a part of a band.
    fn transpose(&self, spectra: &mut [Spectrum], by: f32) {
        let neighbour =
            |band: usize| if by > 0.0 { band.saturating_sub(1) } else { (band + 1).min(BANDS - 1) };
        let (sources, widths) = (std::array::from_fn::<_, BANDS, _>(neighbour), &self.widths);
        for spectrum in spectra.iter_mut().filter(|spectrum| spectrum[0] > 0.0) {
            let density: Spectrum = std::array::from_fn(|band| spectrum[band] - widths[band]);
            for (band, power) in spectrum.iter_mut().enumerate() {
                *power += by.abs() * (density[sources[band]] - density[band]);
            }
        }
    }

    fn colour(&self, spectra: &mut [Spectrum], random: &mut Random) {
        let [tilt, ripple] = [TILT, RIPPLE].map(|by| by * approx_normal(random));
        let (waves, phase) = (random.random_range(1.0..3.0), random.random_range(0.0..TAU));
        let is_muffled = self.data.schema.rate > Some(8000.0) && random.random_bool(MUFFLED);
        let gain = |band: usize| match is_muffled && self.sound.edges[band] >= 64 {
            true => f32::MIN,
            false => tilt * place(band) + ripple * (PI * waves * place(band) + phase).sin(),
        };
        self.filter(spectra, std::array::from_fn(gain));
        if random.random_bool(NOTCHED.0) {
            let count = random.random_range(1..=NOTCHED.1);
            let first = random.random_range(0..=BANDS - count);
            for spectrum in spectra {
                let level = spectrum.iter().sum::<f32>() / BANDS as f32;
                spectrum[first..first + count].fill(level);
            }
        }
    }

    /// No band sinks below the noise of rounding its samples, and digital silence stays.
    fn filter(&self, spectra: &mut [Spectrum], gains: Spectrum) {
        for spectrum in spectra {
            for (band, power) in spectrum.iter_mut().enumerate() {
                let floor = power.min(self.widths[band] - 1.0);
                *power = if *power > 0.0 { (*power + gains[band]).max(floor) } else { 0.0 };
            }
        }
    }

    fn disturb(&self, spectra: &mut [Spectrum], random: &mut Random) {
        let background = match self.backgrounds.choose(random).filter(|_| random.random()) {
            Some(&row) => spectrogram::spectra(self.data.row(row)),
            None => self.sound.noise(spectra.len(), random),
        };
        let level = spectrogram::peak(spectra) - random.random_range(NOISY.1);
        spectrogram::add(spectra, &background, level);
    }
}
