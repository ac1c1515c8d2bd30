//! From labelled samples to the windows and the timeline that a model of events learns from.

pub(crate) mod background;
mod recordings;
mod soundscape;
mod splice;
mod window;

use std::ops::Range;
use std::sync::Arc;

use tinytwin_runtime::internal::features::bands::FRAME;

use self::soundscape::Soundscape;
use self::splice::Splicer;
use crate::data::{
    Chunk, DataError, Dataset, Framing, Grouping, Origins, Recording, Result, Sound, Span, Target,
    Timeline, is_uniform,
};
use crate::diagnostic::text::quoted;
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::settings::WindowOptions;

/// A window shows an event if it holds the first share of it, or is that full of it. With less than the second share
/// of every event, it shows the background. Windows between the two are not learnt from.
const OVERLAPS: [f64; 2] = [0.6, 0.3];
/// Half of a word is often another word.
const SOUND_OVERLAPS: [f64; 2] = [0.85, 0.5];

/// Cuts a chunk that has all its readings. Its breaks may divide captures, and a row may be unlabelled. The rows
/// of `sound` are its frames. `channels` are their names, if they have any.
pub(crate) fn cut(
    mut chunk: Chunk,
    (channels, rate): (&[String], Option<f64>),
    sound: Option<&Sound>,
    wanted: &WindowOptions,
    notices: &mut Vec<Diagnostic>,
) -> Result<Dataset> {
    let (files, group_changes) = (chunk.files(), chunk.group_changes());
    let Target::Classes { mut names, mut labels } = chunk.target else {
        return Err(DataError::new("events need labels, not values", "give each row a class"));
    };
    let parts = recordings::bounds(&files, &chunk.breaks, &group_changes, &labels);
    let are_cut = parts.iter().all(|rows| is_uniform(&labels[rows.clone()]));
    let background =
        background::settle(&mut names, &mut labels, wanted.background.as_deref(), are_cut)?;
    let recording = |rows: Range<usize>| {
        let group = chunk.groups.as_ref().map_or(0, |groups| groups.codes[rows.start]);
        let mut recording = Recording::new(chunk.origins.get(rows.start).0, rows.start, group);
        recording.extend(&labels[rows], background, true);
        recording
    };
    let recordings: Vec<Recording> = parts.into_iter().map(recording).collect();
    let is_made_up = labels.iter().all(|&label| usize::from(label) != background);

    // A capture is all event, and a device would see it between stretches of something else.
    let is_capture = |recording: &Recording| {
        recording.events.first().is_some_and(|event| event.samples.len() == recording.samples.len())
    };
    let (mut captures, mut recordings): (Vec<_>, Vec<_>) =
        recordings.into_iter().partition(is_capture);
    if sound.is_some() {
        captures.iter_mut().for_each(|capture| soundscape::trim(capture, &chunk.values));
    }
    let (frame, overlaps) = if sound.is_some() { (FRAME, SOUND_OVERLAPS) } else { (1, OVERLAPS) };
    let events = Vec::from_iter(captures.iter().chain(&recordings).flat_map(|of| &of.events));
    let framing = window::choose(&events, &names, (chunk.channels, frame, rate), wanted, notices)?;
    // So would it a capture of the background, if that is too short to learn from by itself.
    let least = framing.length * if sound.is_some() { 2 } else { 1 };
    let is_short = |of: &mut Recording| of.events.is_empty() && of.samples.len() < least;
    captures.extend(recordings.extract_if(.., is_short));
    let recorded = labels.len();
    let streams = splice::share_out(captures, chunk.groups.is_some());
    let (spliced, sources) = match sound {
        Some(sound) => {
            Soundscape::new(&mut chunk.values, sound, framing, &recordings).join(streams)
        }
        None => Splicer::new(&mut chunk.values, framing, channels, &recordings).join(streams),
    };
    let grouping = match chunk.groups {
        Some(groups) => Grouping::Named(groups.names),
        None => {
            let divided = recordings::divide(&mut recordings, framing.length);
            if spliced.is_empty() { divided } else { Grouping::Recordings }
        }
    };
    recordings.extend(spliced);

    let (mut starts, mut labels, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    let mut origins = Origins::new(chunk.origins.files.clone());
    recordings.sort_by_key(|recording| recording.samples.start);
    for recording in &recordings {
        for (start, label) in labelled_windows(recording, framing, background, overlaps) {
            let start = recording.samples.start + start;
            let capture = sources[..sources.partition_point(|source| source.0 <= start)].last();
            let row = capture.filter(|_| start >= recorded).map_or(start, |source| source.1);
            origins.push(chunk.origins.locate(row));
            starts.push(start);
            labels.push(label as u16);
            groups.push(recording.group);
        }
    }
    if let Some(lost) = (0..names.len()).find(|&class| !labels.contains(&(class as u16))) {
        let (length, lost) = (framing.length * frame, quoted(&names[lost]));
        return Err(DataError::new(
            format!("no window of {length} samples shows {lost} clearly"),
            message!("pass a shorter {}, or record for longer around the events", Setting::WINDOW),
        ));
    }
    let timeline = Timeline { background, recordings, is_made_up, is_spliced: !sources.is_empty() };
    Ok(Dataset {
        groups: Some(groups),
        grouping,
        origins,
        timeline: Some(Arc::new(timeline)),
        ..Dataset::of_windows(chunk.values, framing, starts, Target::Classes { names, labels })
    })
}

/// The first sample and the class of each window that has a clear one. Events are few, so their
/// windows are taken at every half hop, however seldom the device answers.
fn labelled_windows(
    recording: &Recording,
    framing: Framing,
    background: usize,
    [shown, unclear]: [f64; 2],
) -> Vec<(usize, usize)> {
    let (events, fine) = (
        &recording.events,
        Framing {
            hop: framing.hop.min(framing.length.div_ceil(window::HOPS)).div_ceil(2),
            ..framing
        },
    );
    let label = |(at, window): (usize, Range<usize>)| {
        let overlap = |Span { class, samples }: &Span| {
            let shared = samples.end.min(window.end) - samples.start.max(window.start);
            (shared as f64 / samples.len().min(framing.length) as f64, *class)
        };
        let later = &events[events.partition_point(|event| event.samples.end <= window.start)..];
        let touched = later.iter().take_while(|event| event.samples.start < window.end);
        match touched.map(overlap).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((share, class)) if share >= shown => Some((window.start, class)),
            Some((share, _)) if share >= unclear => None,
            near => (near.is_some() || at % 2 == 0).then_some((window.start, background)),
        }
    };
    fine.windows(&(0..recording.samples.len())).enumerate().filter_map(label).collect()
}
