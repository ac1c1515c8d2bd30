//! Frames of sound as the logarithm of each band's power, in which sounds can be scaled and added.

use rand::Rng;
use tinytwin_runtime::internal::features::bands::OCTAVE;

use super::Sound;
use crate::math::random::{Random, approx_normal};

pub(crate) const BANDS: usize = Sound::CHANNELS - 1;
/// Made-up noise slopes by so many doublings from the middle of the spectrum to its ends, with this deviation.
const SLOPE: [f32; 2] = [-2.0, 2.5];
/// How far the power of one bin of noise strays from frame to frame, in doublings either way.
const FLICKER: f32 = 2.8;

/// Each band's power, in doublings above the least that a frame can show. Digital silence is 0.
pub(crate) type Spectrum = [f32; BANDS];

/// Of interleaved frames.
pub(crate) fn spectra(frames: &[f32]) -> Vec<Spectrum> {
    let of = |[level, bands @ ..]: &[f32; Sound::CHANNELS]| {
        bands.map(|band| (level + band) / OCTAVE as f32)
    };
    frames.as_chunks().0.iter().map(of).collect()
}

/// The reverse, in whole numbers.
pub(crate) fn frames(spectra: &[Spectrum]) -> Vec<f32> {
    // A frame cannot show more, and it keeps the sums within 16 bits.
    const LOUDEST: f32 = 38.0;
    let mut frames = Vec::with_capacity(spectra.len() * Sound::CHANNELS);
    for spectrum in spectra {
        let bands = spectrum.map(|band| (band.clamp(0.0, LOUDEST) * OCTAVE as f32) as i32);
        let level = bands.iter().sum::<i32>() / BANDS as i32;
        frames.push(level as f32);
        frames.extend(bands.map(|band| (band - level) as f32));
    }
    frames
}

/// Its strongest band.
pub(crate) fn strength(spectrum: &Spectrum) -> f32 {
    spectrum.iter().fold(0.0, |most, &band| if band > most { band } else { most })
}

pub(crate) fn peak(spectra: &[Spectrum]) -> f32 {
    spectra.iter().map(strength).fold(0.0, f32::max)
}

/// Adds the power of a `background`, scaled so that its peak is `level`. It is repeated if it is shorter.
pub(crate) fn add(spectra: &mut [Spectrum], background: &[Spectrum], level: f32) {
    let gain = level - peak(background);
    for (spectrum, other) in spectra.iter_mut().zip(background.iter().cycle()) {
        for (band, other) in spectrum.iter_mut().zip(other.map(|other| other + gain)) {
            // log₂(1 + 2^−gap), to within a tenth.
            let nearness = (1.0 - (*band - other).abs() / 4.5).max(0.0);
            *band = band.max(other) + nearness * nearness;
        }
    }
}

/// How a band lies in the spectrum, from −1 to 1.
pub(crate) fn place(band: usize) -> f32 {
    2.0 * band as f32 / (BANDS - 1) as f32 - 1.0
}

impl Sound {
    /// What each band's many bins add to the power of one.
    pub fn widths(&self) -> Spectrum {
        std::array::from_fn(|band| f32::from(self.edges[band + 1] - self.edges[band]).log2())
    }

    /// So many frames of steady noise, of a random colour.
    pub fn noise(&self, frames: usize, random: &mut Random) -> Vec<Spectrum> {
        const LEVEL: f32 = 20.0;
        let (widths, slope) = (self.widths(), SLOPE[0] + SLOPE[1] * approx_normal(random));
        let flickers = widths.map(|width| FLICKER * (-width / 2.0).exp2());
        let mut band = |band: usize| {
            LEVEL
                + widths[band]
                + slope * place(band)
                + flickers[band] * (2.0 * random.random::<f32>() - 1.0)
        };
        (0..frames).map(|_| std::array::from_fn(&mut band)).collect()
    }
}
