//! WAV files, in which sound and vibration are recorded.

mod hearing;

use std::fs::File;
use std::path::Path;
use std::sync::mpsc::{Receiver, sync_channel};

pub(crate) use hearing::Hearing;
use hearing::Listener;
use ryf::{ByteSource, DecodeOptions, StreamBlock, WavError};

use crate::data::{DataError, Result};
use crate::read::sheet::{Case, Decoded};

/// Every depth is brought to this full scale, as a device's 16-bit samples have it.
const FULL_SCALE: f32 = 32_768.0;
const REMEDY: &str = "save it again as plain WAV, with a sound editor or `ffmpeg -i OLD NEW.wav`";

/// What a file says of itself.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub channels: usize,
    pub rate: f64,
    /// In samples.
    pub length: usize,
}

/// A file that is decoded a piece at a time, so that its size does not matter.
pub(crate) struct Wav {
    pub header: Header,
    pieces: Receiver<Result<Vec<f32>, WavError>>,
    listener: Option<Listener>,
    /// The readings in a row, and the rows so far.
    width: usize,
    rows: usize,
}

fn refused(error: WavError) -> DataError {
    DataError::new(format!("it cannot be read as WAV: {error}"), REMEDY)
}

fn open(path: &Path) -> Result<(ByteSource<'static>, DecodeOptions)> {
    let source = File::open(path).map(ByteSource::from_file).map_err(|e| DataError::io(&e))?;
    Ok((source, DecodeOptions::unbounded().with_max_sample_rate(u32::MAX)))
}

pub(crate) fn header(path: &Path) -> Result<Header> {
    let (mut source, options) = open(path)?;
    let header = ryf::probe_with(&mut source, &options).map_err(refused)?;
    let length = header.declared_frames.unwrap_or_default() as usize;
    if length == 0 && source.byte_len() > Some(header.data_pos) {
        let cause = "its header gives the sound a length of 0, as when a recorder did not close it";
        return Err(DataError::new(cause, REMEDY));
    }
    Ok(Header { channels: header.channels, rate: header.sample_rate.into(), length })
}

/// The first piece, and what decodes the rest. With a `hearing`, a clip is padded to so many samples.
pub(crate) fn decode(path: &Path, hearing: Option<(&Hearing, usize)>) -> Result<(Decoded, Wav)> {
    let (header, (mut source, options)) = (header(path)?, open(path)?);
    // The decoder hands over each piece and waits, until nobody takes the next.
    let (sender, pieces) = sync_channel(1);
    std::thread::spawn(move || {
        let send =
            |block: StreamBlock| sender.send(Ok(interleaved(&block))).map_err(|_| WavError::Empty);
        if let Err(error) = ryf::decode_streaming(&mut source, &options, send) {
            _ = sender.send(Err(error));
        }
    });
    let listener = hearing.map(|(hearing, least)| Listener::new(hearing, header, least));
    let listener = listener.transpose()?;
    let (width, rate) = listener.as_ref().map_or((header.channels, header.rate), Listener::rows);
    let mut wav = Wav { header, pieces, listener, width, rows: 0 };
    let (cases, step) = (vec![wav.piece()?], hearing.map(|_| header.rate / rate));
    Ok((Decoded { channels: width, cases, rate: Some(rate), step, ..Decoded::default() }, wav))
}

fn interleaved(block: &StreamBlock) -> Vec<f32> {
    let sample = |at: usize| block.planar.iter().map(move |channel| channel[at] * FULL_SCALE);
    let readings = (0..block.frames).flat_map(sample);
    readings.map(|reading| if reading.is_finite() { reading } else { f32::NAN }).collect()
}

impl Wav {
    /// The next rows. There are none at the end.
    pub fn piece(&mut self) -> Result<Case> {
        let samples = loop {
            let samples = self.pieces.recv().unwrap_or(Ok(Vec::new())).map_err(refused)?;
            let Some(listener) = &mut self.listener else { break samples };
            let heard = listener.take(&samples);
            if samples.is_empty() || !heard.is_empty() {
                break heard;
            }
        };
        let start = self.rows;
        self.rows += samples.len() / self.width;
        Ok(Case { samples, start, ..Case::default() })
    }
}
