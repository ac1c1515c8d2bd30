//! A WAV file as a model of sound takes it: in one channel, at one rate, and for training in frames.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};
use tinytwin_runtime::internal::features::bands::FRAME;

use super::Header;
use crate::data::{DataError, Result, Sound};

/// The resampler gives so many samples at a time.
const BLOCK: usize = 256;
/// Its filter is as long as so many samples at the lower rate, and so is flat up to the highest band.
const TAPS: f64 = 96.0;
/// Rates that differ by more than this factor are no longer both of sound.
const MOST_FACTOR: f64 = 100.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Hearing {
    /// In samples a second. With none, each file keeps its own.
    pub rate: Option<f64>,
    /// With this, the rows are frames and not samples.
    pub sound: Option<Sound>,
}

pub(super) struct Listener {
    channels: usize,
    rate: f64,
    sound: Option<Sound>,
    resampler: Option<Async<f32>>,
    /// The samples that wait for the resampler, and those that wait for a frame's end.
    unsampled: Vec<f32>,
    unframed: Vec<f32>,
    /// The file's samples so far, and their sum.
    taken: usize,
    sum: f64,
    /// At the new rate: the resampler's delay that is still to be dropped, the samples given, and the fewest to give.
    delay: usize,
    given: usize,
    least: usize,
}

impl Listener {
    pub fn new(hearing: &Hearing, header: Header, least: usize) -> Result<Self> {
        let rate = hearing.rate.unwrap_or(header.rate);
        let ratio = rate / header.rate;
        let taps = (TAPS / ratio.min(1.0)) as usize;
        let filter = SincInterpolationParameters::new(taps, WindowFunction::Blackman2)
            .oversampling_factor((256.0 * ratio.min(1.0)) as usize)
            .interpolation(SincInterpolationType::Linear);
        let new = || {
            let is_near = (MOST_FACTOR.recip()..MOST_FACTOR).contains(&ratio);
            let made = is_near
                .then(|| Async::new_sinc(ratio, 1.0, &filter, BLOCK, 1, FixedAsync::Output).ok());
            made.flatten().ok_or_else(|| {
                let cause = format!("it is at {} Hz, which is too far from {rate} Hz", header.rate);
                DataError::new(cause, "check that it is a recording of sound")
            })
        };
        let resampler = (ratio != 1.0).then(new).transpose()?;
        Ok(Self {
            channels: header.channels,
            rate,
            sound: hearing.sound.clone(),
            delay: resampler.as_ref().map_or(0, Resampler::output_delay),
            resampler,
            unsampled: Vec::new(),
            unframed: Vec::new(),
            taken: 0,
            sum: 0.0,
            given: 0,
            least,
        })
    }

    /// The readings in each row that it gives, and the rows in a second.
    pub fn rows(&self) -> (usize, f64) {
        self.sound.as_ref().map_or((1, self.rate), |of| (of.edges.len(), self.rate / FRAME as f64))
    }

    /// The rows that some more interleaved readings complete. No readings mark the file's end.
    pub fn take(&mut self, readings: &[f32]) -> Vec<f32> {
        let mean = |sample: &[f32]| sample.iter().sum::<f32>() / sample.len() as f32;
        let finite = |reading: f32| if reading.is_finite() { reading } else { 0.0 };
        let mut samples = Vec::from_iter(readings.chunks(self.channels).map(mean).map(finite));
        self.taken += samples.len();
        self.sum += samples.iter().copied().map(f64::from).sum::<f64>();
        // The mean is silence, for a microphone with an offset too.
        let (is_end, silence) = (readings.is_empty(), (self.sum / self.taken as f64) as f32);
        samples = self.resampled(samples, is_end.then_some(silence));
        if is_end && self.taken > 0 {
            samples.resize(samples.len().max(self.least.saturating_sub(self.given)), silence);
        }
        self.given += samples.len();
        let Some(sound) = &self.sound else { return samples };
        self.unframed.extend(samples);
        let frames = sound.frames(&self.unframed);
        self.unframed.drain(..self.unframed.len() / FRAME * FRAME);
        frames
    }

    /// At the file's end, `silence` flushes out the rest.
    fn resampled(&mut self, samples: Vec<f32>, silence: Option<f32>) -> Vec<f32> {
        let Some(resampler) = &mut self.resampler else { return samples };
        self.unsampled.extend(samples);
        let due = (self.taken as f64 * resampler.resample_ratio()).round() as usize;
        let (due, mut made, mut used) = (due.saturating_sub(self.given), Vec::new(), 0);
        while made.len() < due + self.delay {
            let end = used + resampler.input_frames_next();
            match silence {
                _ if end <= self.unsampled.len() => {}
                Some(silence) => self.unsampled.resize(end, silence),
                None => break,
            }
            let input = InterleavedSlice::new(&self.unsampled[used..end], 1, end - used);
            let block = resampler.process(&input.expect("it has one channel"), None);
            made.extend(block.expect("it has all that it asked for").take_data());
            used = end;
        }
        self.unsampled.drain(..used);
        self.delay -= made.drain(..self.delay.min(made.len())).len();
        made.truncate(if silence.is_some() { due } else { usize::MAX });
        made
    }
}
