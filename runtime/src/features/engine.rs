//! Computing one feature after another, with the work that neighbours share done once.

use super::{Feature, Kind, Part, Samples, Source, loops, spectrum, statistics};

pub(super) struct Engine<'a> {
    samples: &'a dyn Samples,
    /// As long as the window. The current signal is at its start.
    buffer: &'a mut [i16],
    /// For a spectrum, or a second signal.
    spare: &'a mut [i16],
    source: Source,
    /// Above any feature's until a signal is loaded.
    level: u8,
    /// What is known of the current signal: 16 times its mean, and the gain of its spectrum.
    fine_mean: Option<i32>,
    gain: Option<u32>,
}

impl<'a> Engine<'a> {
    #[inline(always)]
    pub fn new(samples: &'a dyn Samples, length: usize, scratch: &'a mut [i32]) -> Option<Self> {
        let halves: &mut [i16] = bytemuck::try_cast_slice_mut(scratch).ok()?;
        // The spare part starts at a whole word.
        let (buffer, spare) = halves.split_at_mut_checked(length.next_multiple_of(2))?;
        let (buffer, source) = (buffer.get_mut(..length)?, Source::Channel(0));
        Some(Self { samples, buffer, spare, source, level: u8::MAX, fine_mean: None, gain: None })
    }

    /// The signal that `feature` is taken of, which becomes the current one.
    #[inline(always)]
    pub fn reach(&mut self, feature: &Feature) -> Option<&[i16]> {
        let is_other_source = self.source != feature.source;
        if is_other_source || self.level != feature.level {
            if is_other_source || self.level > feature.level {
                self.samples.load(feature.source, self.buffer);
                (self.source, self.level) = (feature.source, 0);
            }
            halve(self.buffer, self.level..feature.level)?;
            (self.level, self.fine_mean, self.gain) = (feature.level, None, None);
        }
        self.buffer.get(..self.buffer.len() >> (self.level & super::MAX_LEVEL))
    }

    /// Takes a feature of the current signal, other than a filter. `None` if the scratch space is
    /// too short.
    #[inline(always)]
    pub fn measure(&mut self, feature: &Feature) -> Option<i32> {
        let signal = self.buffer.get(..self.buffer.len() >> (self.level & super::MAX_LEVEL))?;
        let mut whole_mean =
            || *self.fine_mean.get_or_insert_with(|| statistics::fine_mean(signal));
        Some(match feature.kind {
            Kind::Centroid | Kind::Band => {
                let points =
                    self.spare.as_chunks_mut().0.get_mut(..spectrum::size(signal.len()))?;
                let gain = match self.gain {
                    Some(gain) => gain,
                    None => *self.gain.insert(spectrum::take(signal, whole_mean() >> 4, points)?),
                };
                let bins = points.get(1..=points.len() / 2)?;
                match feature.kind {
                    Kind::Band => spectrum::energy(bins.get(feature.bins())?, gain),
                    _ => spectrum::centroid(bins),
                }
            }
            Kind::Correlation => {
                let other = self.spare.get_mut(..self.buffer.len())?;
                self.samples.load(Source::Channel(feature.other()), other);
                self.gain = None;
                halve(other, 0..self.level)?;
                statistics::correlation(signal, other.get(..signal.len())?)
            }
            kind => {
                let part = signal.get(feature.part().of(signal.len()))?;
                let mut mean = || {
                    if feature.part() == Part::WHOLE {
                        whole_mean()
                    } else {
                        statistics::fine_mean(part)
                    }
                };
                match kind {
                    Kind::Mean => mean(),
                    Kind::Deviation => statistics::log_energy(part, mean() >> 4),
                    Kind::Rms => statistics::log_energy(part, 0),
                    Kind::Minimum => loops::minimum(part),
                    Kind::Maximum => loops::maximum(part),
                    Kind::Change => statistics::change(part),
                    Kind::Crossings => loops::crossings(part, mean() >> 4) as i32,
                    _ if part.is_empty() => 0,
                    _ => mean() - whole_mean(),
                }
            }
        })
    }
}

/// Takes the signal at the start of `buffer` through some levels of the pyramid. Each averages pairs.
#[inline(never)]
fn halve(buffer: &mut [i16], levels: core::ops::Range<u8>) -> Option<()> {
    for level in levels {
        loops::halve(buffer.get_mut(..buffer.len() >> (level & super::MAX_LEVEL))?);
    }
    Some(())
}
