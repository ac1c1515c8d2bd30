//! Where recordings of events begin and end, and how they are divided for validation.

use std::ops::Range;

use crate::data::{Grouping, MIN_CAPTURE, Recording, Span, is_uniform, split};

/// Fewer recordings of a kind than this are cut, into about twice as many stretches as there are folds.
const ENOUGH: usize = 4;
const STRETCHES: usize = 10;
/// A stretch has at least this many windows' worth of samples.
const LEAST_WINDOWS: usize = 4;

/// The runs of consecutive samples: each file or, if its blank lines divide captures, each of those.
/// A change of group ends one too.
pub fn bounds(
    files: &[Range<usize>],
    blanks: &[usize],
    group_changes: &[usize],
    labels: &[u16],
) -> Vec<Range<usize>> {
    let of_file = |file: &Range<usize>| {
        let captures = split(file.clone(), blanks);
        let are_captures = captures.iter().all(|rows| is_uniform(&labels[rows.clone()]))
            && file.len() >= MIN_CAPTURE * captures.len();
        if are_captures { captures } else { vec![file.clone()] }
    };
    files.iter().flat_map(of_file).flat_map(|rows| split(rows, group_changes)).collect()
}

/// Gives each recording a group of its own, after cutting them if they are too few to validate on.
pub fn divide(recordings: &mut Vec<Recording>, window: usize) -> Grouping {
    let (eventful, quiet): (Vec<_>, Vec<_>) =
        recordings.drain(..).partition(|recording| !recording.events.is_empty());
    let before = eventful.len() + quiet.len();
    for kind in [eventful, quiet] {
        let each = if kind.len() < ENOUGH { STRETCHES.div_ceil(kind.len().max(1)) } else { 1 };
        recordings.extend(kind.into_iter().flat_map(|recording| cut(recording, each, window)));
    }
    recordings.iter_mut().zip(0..).for_each(|(recording, group)| recording.group = group);
    if recordings.len() == before { Grouping::Files } else { Grouping::PartsOfRecordings }
}

/// About `count` stretches. Each cut moves to the middle of the longest pause that is near.
fn cut(whole: Recording, count: usize, window: usize) -> Vec<Recording> {
    let len = whole.samples.len();
    let count = count.min(len / (LEAST_WINDOWS * window)).max(1);
    let ends = [0].into_iter().chain(whole.events.iter().map(|event| event.samples.end));
    let starts = whole.events.iter().map(|event| event.samples.start).chain([len]);
    let pauses: Vec<Range<usize>> = ends.zip(starts).map(|(end, start)| end..start).collect();
    let place = |index: usize| {
        let near = (4 * index - 1) * len / (4 * count)..(4 * index + 1) * len / (4 * count);
        let clipped = |pause: &Range<usize>| pause.start.max(near.start)..pause.end.min(near.end);
        let within = pauses.iter().map(clipped).filter(|pause| pause.start <= pause.end);
        within.max_by_key(Range::len).map(|pause| pause.start.midpoint(pause.end))
    };
    let stretch = |part: Range<usize>| {
        let moved = |samples: &Range<usize>| samples.start - part.start..samples.end - part.start;
        let own = whole.events.iter().filter(|event| part.contains(&event.samples.start));
        let from = if count > 1 { format!(", from sample {}", part.start) } else { String::new() };
        Recording {
            name: whole.name.clone() + &from,
            samples: whole.samples.start + part.start..whole.samples.start + part.end,
            events: own.map(|event| Span { samples: moved(&event.samples), ..*event }).collect(),
            group: whole.group,
        }
    };
    split(0..len, &Vec::from_iter((1..count).filter_map(place))).into_iter().map(stretch).collect()
}
