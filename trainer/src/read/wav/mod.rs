//! WAV files, in which sound and vibration are recorded.

use std::io::{BufReader, Read};

use hound::{SampleFormat, WavReader};

use crate::data::{DataError, Result};
use crate::read::sheet::{Case, Decoded};

/// Every depth is brought to this full scale, as a device's 16-bit samples have it.
const FULL_SCALE: f32 = 32_768.0;
/// About the readings that are decoded at once, which is far more than a window has.
const PIECE: usize = 1 << 18;

/// A file that is decoded a piece at a time, so that its size does not matter.
pub(crate) struct Wav {
    reader: WavReader<BufReader<Box<dyn Read + Send>>>,
    /// The samples so far.
    decoded: usize,
    /// Whether the file was cut off, as when a recorder loses its power.
    ended_early: bool,
}

fn refused(error: hound::Error) -> DataError {
    DataError::new(
        format!("it cannot be read as WAV: {}", error.to_string().trim_end_matches('.')),
        "save it again as plain 16-bit WAV, with a sound editor or `ffmpeg -i OLD NEW.wav`",
    )
}

/// The first piece, and what decodes the rest.
pub(crate) fn decode(input: Box<dyn Read + Send>) -> Result<(Decoded, Wav)> {
    let reader = WavReader::new(BufReader::new(input)).map_err(refused)?;
    let (spec, mut wav) = (reader.spec(), Wav { reader, decoded: 0, ended_early: false });
    let decoded = Decoded {
        channels: spec.channels.into(),
        cases: vec![wav.piece()?],
        rate: Some(spec.sample_rate.into()).filter(|&rate| rate > 0.0),
        ..Decoded::default()
    };
    Ok((decoded, wav))
}

impl Wav {
    /// The next samples. There are none at the end.
    pub fn piece(&mut self) -> Result<Case> {
        let (spec, mut samples) = (self.reader.spec(), Vec::new());
        let channels = usize::from(spec.channels);
        let count = if self.ended_early { 0 } else { PIECE.next_multiple_of(channels) };
        let read = match spec.sample_format {
            SampleFormat::Float => (self.reader.samples::<f32>().take(count))
                .try_for_each(|sample| sample.map(|sample| samples.push(sample * FULL_SCALE))),
            SampleFormat::Int => {
                let step = FULL_SCALE / (f32::from(spec.bits_per_sample) - 1.0).exp2();
                (self.reader.samples::<i32>().take(count))
                    .try_for_each(|sample| sample.map(|sample| samples.push(sample as f32 * step)))
            }
        };
        match read {
            Err(hound::Error::IoError(_)) => self.ended_early = true,
            read => read.map_err(refused)?,
        }
        samples.truncate(samples.len() - samples.len() % channels);
        samples
            .iter_mut()
            .filter(|sample| sample.is_infinite())
            .for_each(|sample| *sample = f32::NAN);
        let start = self.decoded;
        self.decoded += samples.len() / channels;
        Ok(Case { samples, start, ..Case::default() })
    }

    /// The samples in the whole file, as far as is known so far.
    pub fn length(&self) -> usize {
        if self.ended_early { self.decoded } else { self.reader.duration() as usize }
    }

    pub fn ended_early(&self) -> bool {
        self.ended_early
    }
}
