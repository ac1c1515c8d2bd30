//! Which reader takes a file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use tinytwin_runtime::internal::features::{MAX_LENGTH, MIN_LENGTH};

use super::Source;
use crate::data::{DataError, Remarks, Result, place};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::sheet::{Case, Decoded};
use crate::read::table::{Input, Opened};
use crate::read::wav::Wav;
use crate::read::{ReadOptions, archive, impulse, label_file, sensors, wav};
use crate::settings::{MAX_FEATURES, TaskKind};

/// A file's start shows whether its extension means what it seems to.
const HEAD: u64 = 1 << 16;
/// A window that is chosen holds this share of the clips whole.
const HELD_WHOLE: f64 = 0.75;
/// Padding may make a file this many times as long, or give it this many readings.
const MOST_PADDING: usize = 8;
const FEW_READINGS: usize = 1 << 20;
const PADDED: &str = "clips padded to a window with their mean";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Text,
    Wav,
    /// One of Edge Impulse's recordings, in JSON or CBOR.
    Impulse,
    /// sktime's `.ts`, or relational ARFF.
    Archive,
    /// One recording, as a table for each sensor.
    Sensors(Vec<PathBuf>),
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
            "txt" if says("@problemname") => Self::Archive,
            "arff" if says(" relational") => Self::Archive,
            _ => Self::Text,
        }
    }
}

impl Source {
    /// Whether each recording is meant as one example, whatever its length.
    pub(super) fn holds_clips(&self) -> bool {
        matches!(self.form, Form::Wav | Form::Archive) && self.label_file.is_none()
    }

    /// The path of a form that standard input cannot have.
    pub(super) fn place(&self) -> &Path {
        self.path.as_deref().unwrap_or("".as_ref())
    }
}

/// Opens a source, whose bytes come from `input` if it is a table. `None` for an empty file among several.
pub(crate) fn open<'a>(
    source: &Source,
    input: Input<'a>,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Option<Opened<'a>>> {
    let Some(mut opened) = unlabelled(source, input, options, remarks)? else { return Ok(None) };
    if let Some(path) =
        source.label_file.as_ref().filter(|_| options.require_labels || !options.ignore_labels)
    {
        // The labels' times are looked up in a first pass.
        let input = Input { bytes: source.open()?, is_alone: true, least_columns: 0 };
        let whole = ReadOptions { task: TaskKind::Events, ..options.clone() };
        let first = unlabelled(source, input, &whole, &mut Remarks::default())?;
        let spans = first.map(|first| label_file::spans(path, first, options.windows.rate));
        opened.label(spans.transpose()?.unwrap_or_default())?;
    }
    Ok(Some(opened))
}

fn unlabelled<'a>(
    source: &Source,
    input: Input<'a>,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Option<Opened<'a>>> {
    match decode(source, options, remarks)? {
        Some((decoded, wav)) => Opened::decoded(&source.name, decoded, wav).map(Some),
        None => Opened::text(&source.name, input, &options.files, remarks),
    }
}

/// `None` for a table.
fn decode(
    source: &Source,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Option<(Decoded, Option<Wav>)>> {
    let (name, whole) = (|| source.name.clone(), |decoded| (decoded, None));
    let is_clip = source.holds_clips() && options.task != TaskKind::Events;
    let window = options.windows.window.filter(|_| is_clip);
    let hearing = options.hearing.as_ref().map(|hearing| (hearing, window.unwrap_or(0)));
    let decoded = match &source.form {
        Form::Text => return Ok(None),
        Form::Wav => wav::decode(source.place(), hearing).map(|(first, rest)| (first, Some(rest))),
        Form::Impulse => impulse::decode(source.open()?).map(whole),
        Form::Archive => archive::decode(source.open()?).map(whole),
        Form::Sensors(paths) => sensors::join(paths, &options.files, remarks).map(whole),
    };
    let (mut decoded, wav) = decoded.map_err(|error| error.in_file(&source.name))?;
    let is_empty = decoded.cases.iter().all(|case| case.samples.is_empty());
    remarks.add("files passed over as empty", is_empty.into(), name);
    if let Some(spans) = &source.spans {
        decoded.has_labels = true;
        decoded.cases.iter_mut().for_each(|case| case.labels.clone_from(spans));
    }
    // A piece of a long WAV file is no short clip.
    let is_short = |window: usize| wav.as_ref().is_none_or(|wav| wav.header.length < window);
    if let Some(((hearing, window), Wav { header, .. })) = hearing.zip(wav.as_ref()) {
        let length = header.length as f64 * hearing.rate.map_or(1.0, |rate| rate / header.rate);
        remarks.add(PADDED, (!is_empty && length < window as f64).into(), name);
    } else if let Some(window) = window.filter(|&window| is_short(window)) {
        let recorded: usize = decoded.cases.iter().map(|case| case.samples.len()).sum();
        if decoded.cases.len() * window * decoded.channels
            > (MOST_PADDING * recorded).max(FEW_READINGS)
        {
            let usual = recorded / decoded.channels / decoded.cases.len();
            let cause = format!(
                "its clips have about {usual} samples, so windows of {window} would be nearly all padding"
            );
            let remedy = message!("train with a shorter {}", Setting::WINDOW);
            return Err(DataError::new(cause, remedy).in_file(&source.name));
        }
        for case in &mut decoded.cases {
            let is_padded = case.pad(decoded.channels, window);
            let here = || case.lines.first().map_or(name().into(), |&line| place((&name(), line)));
            remarks.add(PADDED, is_padded.into(), here);
        }
    }
    Ok(Some((decoded, wav)))
}

/// The options for sound; or with a window that suits the clips, if all the files hold clips and none was asked for.
pub(crate) fn windowed(
    sources: &[Source],
    options: &ReadOptions,
) -> Result<Option<(ReadOptions, Diagnostic)>> {
    if let Some(heard) = super::sound::options(sources, options)? {
        return Ok(Some(heard));
    }
    let is_open = options.windows.window.is_none() && options.task != TaskKind::Events;
    if !is_open || !sources.iter().all(|source| source.holds_clips()) {
        return Ok(None);
    }
    let (mut lengths, mut most) = (Vec::new(), MAX_LENGTH);
    for source in sources {
        let (Decoded { cases, channels, .. }, wav) =
            decode(source, options, &mut Remarks::default())?.unwrap_or_default();
        let length = |case: &Case| {
            wav.as_ref().map_or(case.samples.len() / channels, |wav| wav.header.length)
        };
        lengths.extend(cases.iter().map(length));
        most = most.min(MAX_FEATURES / channels);
    }
    lengths.retain(|&length| length > 0);
    lengths.sort_unstable();
    let Some(&usual) = lengths.get((HELD_WHOLE * lengths.len() as f64) as usize) else {
        return Ok(None);
    };
    let window = usual.min(most).max(MIN_LENGTH);
    let (shortest, longest) = (lengths[0], lengths[lengths.len() - 1]);
    let range =
        if shortest == longest { longest.to_string() } else { format!("{shortest} to {longest}") };
    let other = message!("the window is {window}; {} sets another", Setting::WINDOW);
    let notice = Diagnostic::note(match [shortest, longest] == [window; 2] {
        true => message!("each clip of {window} samples is one window"),
        false => message!("the clips have {range} samples, and {}", other),
    });
    let mut options = options.clone();
    options.windows.window = Some(window);
    options.windows.hop.get_or_insert(window);
    Ok(Some((options, notice)))
}

/// The options with the task of regression, if a file says that its labels are numbers to estimate.
pub(crate) fn with_stated_task(sources: &[Source], options: &ReadOptions) -> Result<ReadOptions> {
    let archive = sources.first().filter(|source| source.form == Form::Archive);
    let archive = archive.filter(|_| options.task == TaskKind::Classification);
    let decoded =
        archive.map(|source| decode(source, options, &mut Remarks::default())).transpose()?;
    let has_targets = decoded.flatten().is_some_and(|decoded| decoded.0.has_targets);
    Ok(ReadOptions {
        task: if has_targets { TaskKind::Regression } else { options.task },
        ..options.clone()
    })
}
