//! Files that are not a row of cells on each line. Each is decoded whole, and then read as a table is.

mod archive;
pub(super) mod impulse;
pub(super) mod sensors;
mod wav;

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use tinytwin_runtime::internal::features::{MAX_LENGTH, MIN_LENGTH};

use super::ReadOptions;
use super::names::Names;
use super::sheet::Sheet;
use super::source::Source;
use crate::data::error::{Remarks, place};
use crate::data::{DataError, MAX_FEATURES};
use crate::diagnostic::Diagnostic;

/// A file's start shows whether its extension means what it seems to.
const HEAD: u64 = 1 << 16;
/// A window that is chosen holds this share of the clips whole.
const HELD_WHOLE: f64 = 0.75;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    Text,
    Wav,
    /// One of Edge Impulse's recordings, in JSON or CBOR.
    Impulse,
    /// sktime's `.ts`, or relational ARFF.
    Archive,
    /// One recording, as a table for each sensor.
    Sensors(Vec<PathBuf>),
}

/// The label of some samples.
pub(super) type Span = (Range<usize>, String);

/// One recording.
#[derive(Default)]
pub(super) struct Case {
    /// Interleaved, with NaN for a missing reading.
    samples: Vec<f32>,
    /// The line that holds it all, or each sample's. With none, samples are numbered from 1.
    lines: Vec<u64>,
    labels: Vec<Span>,
}

#[derive(Default)]
pub(super) struct Decoded {
    pub channels: usize,
    /// The channels', or none.
    names: Vec<String>,
    cases: Vec<Case>,
    /// Whether a column of labels follows the channels.
    pub has_labels: bool,
    label_name: Option<String>,
    /// In samples a second, if the file says.
    pub rate: Option<f64>,
    /// Or else each sample's time in seconds, if that is known.
    pub times: Vec<f64>,
}

impl Form {
    pub fn of(path: &Path) -> Self {
        let says = |word: &str| {
            let mut head = Vec::new();
            let read = File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head));
            read.is_ok() && String::from_utf8_lossy(&head).to_lowercase().contains(word)
        };
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "wav" => Self::Wav,
            "cbor" => Self::Impulse,
            "json" if says("\"payload\"") => Self::Impulse,
            "ts" if says("@data") => Self::Archive,
            "arff" if says(" relational") => Self::Archive,
            _ => Self::Text,
        }
    }

    /// Whether each recording is meant as one example, whatever its length.
    fn holds_clips(&self) -> bool {
        matches!(self, Self::Wav | Self::Archive)
    }
}

/// `None` for a table.
pub(super) fn decode(
    source: &Source,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Option<Decoded>, DataError> {
    let decoded = match &source.form {
        Form::Text => return Ok(None),
        Form::Wav => wav::decode(source.open()?, || {
            remarks
                .add("files that end too soon, read as far as they go", 1, || source.name.clone())
        }),
        Form::Impulse => impulse::decode(source.open()?),
        Form::Archive => archive::decode(source.open()?),
        Form::Sensors(paths) => sensors::join(paths, options, remarks),
    };
    let mut decoded = decoded.map_err(|error| error.in_file(&source.name))?;
    let is_empty = decoded.cases.iter().all(|case| case.samples.is_empty());
    remarks.add("files passed over as empty", is_empty.into(), || source.name.clone());
    if let Some(spans) = &source.spans {
        decoded.has_labels = true;
        decoded.cases.iter_mut().for_each(|case| case.labels.clone_from(spans));
    }
    if let Some(window) = options.window.filter(|_| source.form.holds_clips() && !options.events) {
        for case in &mut decoded.cases {
            let is_padded = case.pad(decoded.channels, window.min(MAX_LENGTH));
            let here =
                || case.lines.first().map_or(source.name.clone(), |&at| place((&source.name, at)));
            remarks.add("clips padded to a window with their mean", is_padded.into(), here);
        }
    }
    Ok(Some(decoded))
}

/// The options with a window that suits the clips, if all the files hold clips and none was asked for.
pub(super) fn windowed(
    sources: &[Source],
    options: &ReadOptions,
) -> Result<Option<(ReadOptions, Diagnostic)>, DataError> {
    let is_open = options.window.is_none() && !options.events;
    if !is_open || !sources.iter().all(|source| source.form.holds_clips()) {
        return Ok(None);
    }
    let (mut lengths, mut most) = (Vec::new(), MAX_LENGTH);
    for source in sources {
        let Decoded { cases, channels, .. } =
            decode(source, options, &mut Remarks::default())?.unwrap_or_default();
        lengths.extend(cases.iter().map(|case| case.samples.len() / channels));
        most = most.min(MAX_FEATURES / channels);
    }
    lengths.retain(|&length| length > 0);
    lengths.sort_unstable();
    let Some(&usual) = lengths.get((HELD_WHOLE * lengths.len() as f64) as usize) else {
        return Ok(None);
    };
    let (window, range) =
        (usual.min(most).max(MIN_LENGTH), [lengths[0], lengths[lengths.len() - 1]]);
    let notice = Diagnostic::note(match range {
        _ if range == [window; 2] => format!("each clip of {window} samples is one window"),
        [least, most] if least == most => {
            format!(
                "the clips have {most} samples, and the window is {window}; --window sets another"
            )
        }
        [least, most] => format!(
            "the clips have {least} to {most} samples, and the window is {window}; --window sets another"
        ),
    });
    let hop = options.hop.or(Some(window));
    Ok(Some((ReadOptions { window: Some(window), hop, ..options.clone() }, notice)))
}

impl Case {
    /// Tells whether it was too short. The mean is silence, for a sensor with an offset too.
    fn pad(&mut self, channels: usize, length: usize) -> bool {
        let missing = length.saturating_sub(self.samples.len() / channels);
        let mean = |channel: usize| {
            let present = self.samples[channel..].iter().step_by(channels).filter(|v| !v.is_nan());
            (present.clone().map(|&v| f64::from(v)).sum::<f64>() / present.count() as f64) as f32
        };
        let is_short = missing > 0 && !self.samples.is_empty();
        if is_short {
            self.samples.extend(Vec::from_iter((0..channels).map(mean)).repeat(missing));
        }
        is_short
    }
}

impl Decoded {
    pub fn columns(&self) -> Names {
        let label = self.has_labels.then(|| self.label_name.clone().unwrap_or("label".into()));
        match self.names.is_empty() {
            true => Names::unnamed(self.channels + usize::from(self.has_labels)),
            false => Names::new(self.names.iter().cloned().chain(label).collect()),
        }
    }

    /// Adds its samples to `sheet`, which has each of its columns where `order` says.
    pub fn fill(&self, sheet: &mut Sheet, file: usize, order: &[usize]) {
        for case in &self.cases {
            if sheet.rows > 0 {
                sheet.mark_break(sheet.rows);
            }
            let mut spans = case.labels.iter().peekable();
            for (at, sample) in case.samples.chunks(self.channels).enumerate() {
                let start = sheet.values.len();
                sheet.values.resize(start + sheet.width(), 0.0);
                for (&reading, &column) in sample.iter().zip(order) {
                    if reading.is_nan() || sheet.columns[column].is_spelled() {
                        sheet.put(column, &reading.to_string(), None);
                    }
                    sheet.values[start + column] = reading;
                }
                if self.has_labels {
                    while spans.next_if(|span| span.0.end <= at).is_some() {}
                    let span = spans.peek().filter(|span| span.0.contains(&at));
                    sheet.put(order[self.channels], span.map_or("", |span| &span.1), None);
                }
                let line = case.lines.get(at).or(case.lines.last());
                sheet.origins.push((file, line.copied().unwrap_or(at as u64 + 1)));
                sheet.rows += 1;
            }
        }
        sheet.times.clone_from(&self.times);
    }
}
