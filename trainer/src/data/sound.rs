//! Sound as training has it: frames of mel bands, which the runtime makes of the samples.

use tinytwin_runtime::internal::features::SAMPLE_LIMIT;
use tinytwin_runtime::internal::features::bands::{Bands, FRAME, MOST_CHANNELS};
use tinytwin_runtime::internal::format::Convert;

use super::{Chunk, DataError, Framing, Result, split};
use crate::diagnostic::{Setting, message};
use crate::settings::MAX_FEATURES;

/// The bins that the bands cover. Those below hold a microphone's offset, and those above its filter's slope.
const BINS: [f64; 2] = [2.0, 121.0];

/// How samples become frames.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sound {
    /// A sample is a reading times 2 to this power.
    pub shift: i8,
    /// A model's `M` section.
    pub edges: Vec<u8>,
}

impl Sound {
    /// The level and 19 bands, which the filters take in whole groups of four.
    pub const CHANNELS: usize = 20;
    /// Samples a second. Little that tells sounds apart lies above half of it.
    pub const USUAL_RATE: f64 = 16_000.0;
    /// The shift for 16-bit readings.
    pub const FULL_SCALE: i8 = -1;
    /// The samples in the longest window.
    pub const LONGEST: usize = MAX_FEATURES / Self::CHANNELS * FRAME;

    /// With bands that are evenly spaced in mel.
    pub fn new(rate: Option<f64>, shift: i8) -> Self {
        // The mel scale is the logarithm of the frequency plus 700 Hz.
        let knee = 700.0 * FRAME as f64 / rate.unwrap_or(Self::USUAL_RATE);
        let [low, high] = BINS.map(|bin| bin + knee);
        let edge = |before: &mut u8, at: usize| {
            let share = at as f64 / (Self::CHANNELS - 1) as f64;
            *before = ((low * (high / low).powf(share) - knee).round() as u8).max(*before + 1);
            Some(*before)
        };
        Self { shift, edges: (0..Self::CHANNELS).scan(0, edge).collect() }
    }

    /// On a scale that holds twice the largest of some `readings`, but no coarser than 16 bits need.
    pub fn covering(readings: &[f32], rate: Option<f64>) -> Self {
        let reach = readings.iter().fold(0.0, |most: f32, reading| most.max(reading.abs()));
        let shift = (SAMPLE_LIMIT as f32 / 2.0 / reach).log2().floor() as i8;
        Self::new(rate, if reach <= 32_768.0 { shift.max(Self::FULL_SCALE) } else { shift })
    }

    /// Windows of the whole frames in so many samples.
    pub fn framing(length: usize, hop: usize) -> Result<Framing> {
        if !(2 * FRAME..Self::LONGEST + FRAME).contains(&length) {
            let (least, most) = (2 * FRAME, Self::LONGEST);
            return Err(DataError::new(
                format!("a window of sound cannot have {length} samples"),
                message!("pass a {} from {least} to {most}", Setting::WINDOW),
            ));
        }
        Framing::new(length / FRAME, (hop / FRAME).max(1), Self::CHANNELS)
    }

    /// The channels of each whole frame of some `readings`, interleaved.
    pub fn frames(&self, readings: &[f32]) -> Vec<f32> {
        let bands = Bands::new(&self.edges).expect("the edges rise");
        let of = |readings: &[f32; FRAME]| {
            let samples = readings.map(|reading| reading.to_sample(self.shift) as i16);
            let mut channels = [0; MOST_CHANNELS];
            bands.measure(&mut bytemuck::cast(samples), &mut channels);
            channels.into_iter().take(bands.channels()).map(f32::from)
        };
        readings.as_chunks().0.iter().flat_map(of).collect()
    }

    /// A row for each whole frame of each recording, with the label of the sample in its middle.
    pub fn framed(&self, mut chunk: Chunk) -> Chunk {
        let mut ends = [chunk.origins.file_changes(), chunk.group_changes()].concat();
        ends.extend(chunk.breaks.iter().chain(&chunk.gaps));
        ends.sort_unstable();
        let (mut rows, mut values) = (Vec::new(), Vec::new());
        for run in split(0..chunk.rows(), &ends) {
            rows.extend((0..run.len() / FRAME).map(|frame| run.start + frame * FRAME + FRAME / 2));
            values.extend(self.frames(&chunk.values[run]));
        }
        chunk.relabel_from(&rows);
        for row in chunk.breaks.iter_mut().chain(&mut chunk.gaps) {
            *row = rows.partition_point(|kept| kept < row);
        }
        chunk.breaks.dedup();
        Chunk { channels: self.edges.len(), values, ..chunk }
    }
}
