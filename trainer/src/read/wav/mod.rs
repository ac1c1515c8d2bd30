//! WAV files, in which sound and vibration are recorded.

use std::io::{BufReader, Read};

use hound::{SampleFormat, WavReader};

use crate::data::{DataError, Result};
use crate::read::sheet::{Case, Decoded};

/// Every depth is brought to this full scale, as a device's 16-bit samples have it.
const FULL_SCALE: f32 = 32_768.0;

/// Calls `ended_early` if the file was cut off, as when a recorder loses its power.
pub fn decode(input: impl Read, ended_early: impl FnOnce()) -> Result<Decoded> {
    let refused = |error: hound::Error| {
        DataError::new(
            format!("it cannot be read as WAV: {}", error.to_string().trim_end_matches('.')),
            "save it again as plain 16-bit WAV, with a sound editor or `ffmpeg -i OLD NEW.wav`",
        )
    };
    let mut reader = WavReader::new(BufReader::new(input)).map_err(refused)?;
    let spec = reader.spec();
    let mut samples = Vec::new();
    // The header's length is not trusted with an allocation.
    let read = match spec.sample_format {
        SampleFormat::Float => reader
            .samples::<f32>()
            .try_for_each(|sample| sample.map(|sample| samples.push(sample * FULL_SCALE))),
        SampleFormat::Int => {
            let step = FULL_SCALE / (f32::from(spec.bits_per_sample) - 1.0).exp2();
            reader
                .samples::<i32>()
                .try_for_each(|sample| sample.map(|sample| samples.push(sample as f32 * step)))
        }
    };
    match read {
        Err(hound::Error::IoError(_)) => ended_early(),
        read => read.map_err(refused)?,
    }
    samples.truncate(samples.len() - samples.len() % usize::from(spec.channels));
    samples.iter_mut().filter(|sample| sample.is_infinite()).for_each(|sample| *sample = f32::NAN);
    Ok(Decoded {
        channels: spec.channels.into(),
        cases: vec![Case { samples, ..Case::default() }],
        rate: Some(spec.sample_rate.into()).filter(|&rate| rate > 0.0),
        ..Decoded::default()
    })
}
