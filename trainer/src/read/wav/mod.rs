//! WAV files, in which sound and vibration are recorded.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc::{Receiver, sync_channel};

use ryf::{ByteSource, DecodeOptions, StreamBlock, WavError};

use crate::data::{DataError, Result};
use crate::read::sheet::{Case, Decoded};

/// Every depth is brought to this full scale, as a device's 16-bit samples have it.
const FULL_SCALE: f32 = 32_768.0;
const REMEDY: &str = "save it again as plain WAV, with a sound editor or `ffmpeg -i OLD NEW.wav`";

/// A file that is decoded a piece at a time, so that its size does not matter.
pub(crate) struct Wav {
    pieces: Receiver<Result<Vec<f32>, WavError>>,
    channels: usize,
    /// The samples so far, and in the whole file.
    decoded: usize,
    pub length: usize,
}

fn refused(error: WavError) -> DataError {
    DataError::new(format!("it cannot be read as WAV: {error}"), REMEDY)
}

/// The first piece, and what decodes the rest.
pub(crate) fn decode(path: &Path) -> Result<(Decoded, Wav)> {
    let open = || File::open(path).map(ByteSource::from_file).map_err(|e| DataError::io(&e));
    let (mut source, options) =
        (open()?, DecodeOptions::unbounded().with_max_sample_rate(u32::MAX));
    let header = ryf::probe_with(&mut open()?, &options).map_err(refused)?;
    let length = header.declared_frames.unwrap_or_default() as usize;
    if length == 0 && source.byte_len() > Some(header.data_pos) {
        let cause = "its header gives the sound a length of 0, as when a recorder did not close it";
        return Err(DataError::new(cause, REMEDY));
    }
    // The decoder hands over each piece and waits, until nobody takes the next.
    let (sender, pieces) = sync_channel(1);
    std::thread::spawn(move || {
        let send =
            |block: StreamBlock| sender.send(Ok(interleaved(&block))).map_err(|_| WavError::Empty);
        if let Err(error) = ryf::decode_streaming(&mut source, &options, send) {
            _ = sender.send(Err(error));
        }
    });
    let mut wav = Wav { pieces, channels: header.channels, decoded: 0, length };
    let (cases, rate) = (vec![wav.piece()?], Some(header.sample_rate.into()));
    Ok((Decoded { channels: header.channels, cases, rate, ..Decoded::default() }, wav))
}

fn interleaved(block: &StreamBlock) -> Vec<f32> {
    let sample = |at: usize| block.planar.iter().map(move |channel| channel[at] * FULL_SCALE);
    let readings = (0..block.frames).flat_map(sample);
    readings.map(|reading| if reading.is_finite() { reading } else { f32::NAN }).collect()
}

impl Wav {
    /// The next samples. There are none at the end.
    pub fn piece(&mut self) -> Result<Case> {
        let samples = self.pieces.recv().unwrap_or(Ok(Vec::new())).map_err(refused)?;
        let start = self.decoded;
        self.decoded += samples.len() / self.channels;
        Ok(Case { samples, start, ..Case::default() })
    }
}
