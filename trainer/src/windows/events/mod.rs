//! From labelled samples to the windows and the timeline that a model of events learns from.

mod background;
mod splice;
mod stretches;

use std::ops::Range;
use std::sync::Arc;

use splice::Splicer;

use crate::data::origins::Origins;
use crate::data::timeline::{Recording, Span, Timeline};
use crate::data::{DataError, Dataset, Framing, Grouping, MAX_FEATURES, Target};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::text::{counted, quoted};

/// A window shows an event if it holds this share of it, or is that full of it. With less than the
/// second share of every event, it shows the background. Those between are not learnt from.
const SHOWN: (f64, f64) = (0.6, 0.3);
/// A window that is chosen has this many hops, and is a multiple of twice that.
const HOPS: usize = 8;
const LONGEST_CHOSEN: usize = 1024;
/// Events that typically last longer than this many windows are refused.
const MOST_WINDOWS: usize = 8;

/// What the user has fixed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted<'a> {
    pub background: Option<&'a str>,
    pub window: Option<usize>,
    pub hop: Option<usize>,
}

impl Dataset {
    /// Takes the rows as consecutive samples, in which each run of a label other than `background` is
    /// one event. An open `window` or `hop` is chosen from the events' lengths.
    ///
    /// ```
    /// use tinytwin::{TaskKind, data::Dataset};
    /// let labels = Vec::from_iter((0..900).map(|t| if t % 90 >= 58 { "knock" } else { "none" }));
    /// let data = Dataset::from_classes(1, vec![0.0; 900], &labels)?.events("none", None, None)?;
    /// assert_eq!((data.task(), data.framing().unwrap().length), (TaskKind::Events, 32));
    /// # Ok::<(), tinytwin::data::DataError>(())
    /// ```
    pub fn events(
        self,
        background: &str,
        window: Option<usize>,
        hop: Option<usize>,
    ) -> Result<Self, DataError> {
        if self.framing.is_some() {
            return Err(DataError::new("the rows are windows already", "cut the samples once"));
        }
        let (files, wanted) = (self.files(), Wanted { background: Some(background), window, hop });
        self.cut_events(&files, &[], wanted, &mut Vec::new())
    }

    /// The same for each of the `files`, in which `blanks` may divide captures. A row may be unlabelled.
    pub(crate) fn cut_events(
        mut self,
        files: &[Range<usize>],
        blanks: &[usize],
        wanted: Wanted,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Self, DataError> {
        let Target::Classes { mut names, mut labels } =
            std::mem::replace(&mut self.target, Target::Values(Vec::new()))
        else {
            return Err(DataError::new("events need labels, not values", "give each row a class"));
        };
        let parts = stretches::parts(files, blanks, &labels, self.groups.as_deref());
        let are_cut =
            parts.iter().all(|rows| labels[rows.clone()].iter().all(|&l| l == labels[rows.start]));
        let background = background::settle(&mut names, &mut labels, wanted.background, are_cut)?;
        let recording = |rows: Range<usize>| Recording {
            name: self.origin(rows.start).0.into(),
            events: Span::all(&labels[rows.clone()], background),
            group: self.groups.as_ref().map_or(0, |groups| groups[rows.start]),
            samples: rows,
        };
        let recordings: Vec<Recording> = parts.into_iter().map(recording).collect();
        let framing = framing(&recordings, &names, self.features, wanted, notices)?;
        let is_made_up = labels.iter().all(|&label| usize::from(label) != background);

        // A capture is all event, and a device would see it between stretches of something else.
        let (captures, mut recordings): (Vec<_>, Vec<_>) =
            recordings.into_iter().partition(|recording| {
                recording
                    .events
                    .first()
                    .is_some_and(|event| event.samples.len() == recording.samples.len())
            });
        let (recorded, is_named) = (labels.len(), self.groups.is_some());
        let mut splicer = Splicer::new(&mut self.values, framing, &recordings);
        let spliced = splicer.join(captures, is_named);
        let sources = splicer.sources;
        if !is_named {
            self.grouping = stretches::divide(&mut recordings, framing.length);
            self.grouping = if spliced.is_empty() { self.grouping } else { Grouping::Recordings };
        }
        recordings.extend(spliced);

        let (mut starts, mut labels, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        let mut origins = Origins::new(self.origins.files.clone());
        recordings.sort_by_key(|recording| recording.samples.start);
        for recording in &recordings {
            for (start, label) in shown(recording, framing, background) {
                let start = recording.samples.start + start;
                let capture = sources[..sources.partition_point(|source| source.0 <= start)].last();
                origins.push(self.origins.locate(
                    capture.filter(|_| start >= recorded).map_or(start, |source| source.1),
                ));
                starts.push(start * framing.channels);
                labels.push(label as u16);
                groups.push(recording.group);
            }
        }
        if let Some(lost) = (0..names.len()).find(|&class| !labels.contains(&(class as u16))) {
            let cause = format!(
                "no window of {} samples shows {} clearly",
                framing.length,
                quoted(&names[lost])
            );
            return Err(DataError::new(
                cause,
                "pass a shorter --window, or record for longer around the events",
            ));
        }
        Ok(Self {
            features: framing.readings(),
            starts: Some(starts),
            target: Target::Classes { names, labels },
            groups: Some(groups),
            medians: Vec::new(),
            filled: 0,
            origins,
            framing: Some(framing),
            timeline: Some(Arc::new(Timeline {
                background,
                recordings,
                is_made_up,
                is_spliced: !sources.is_empty(),
            })),
            ..self
        })
    }
}

/// The window that was asked for, or one about as long as the typical event.
fn framing(
    recordings: &[Recording],
    names: &[String],
    channels: usize,
    wanted: Wanted,
    notices: &mut Vec<Diagnostic>,
) -> Result<Framing, DataError> {
    let typical = |class: Option<usize>| {
        let events = recordings.iter().flat_map(|recording| &recording.events);
        let of_class = events.filter(|event| class.is_none_or(|class| class == event.class));
        let mut lengths: Vec<usize> = of_class.map(|event| event.samples.len()).collect();
        lengths.sort_unstable();
        lengths.get(lengths.len() / 2).copied()
    };
    let Some(usual) = typical(None) else {
        let cause = format!("there are no events: every row is labelled {}", quoted(&names[0]));
        return Err(DataError::new(
            cause,
            "label the rows of each event, or add a file of captures for each kind",
        ));
    };
    let most = LONGEST_CHOSEN.min(MAX_FEATURES / channels);

    let length =
        wanted.window.unwrap_or(((usual + HOPS) / (2 * HOPS) * 2 * HOPS).max(2 * HOPS).min(most));
    let framing = Framing::new(length, wanted.hop.unwrap_or(length.div_ceil(HOPS)), channels)?;
    let hop = framing.hop;
    if hop > length {
        let cause =
            format!("a hop of {hop} samples would pass over events between windows of {length}");
        return Err(DataError::new(cause, "pass a shorter --hop, or leave it out"));
    }
    let longest = (0..names.len()).filter_map(|class| Some((typical(Some(class))?, class))).max();
    if let Some((samples, class)) = longest.filter(|longest| longest.0 > MOST_WINDOWS * length) {
        return Err(DataError::new(
            format!(
                "{} typically lasts {samples} samples, which is much longer than the window of {length}",
                quoted(&names[class])
            ),
            "pass a longer --window; if it is the background, name it with --background; for states that last, leave out --task events",
        ));
    }
    if wanted.window.is_none() {
        notices.push(Diagnostic::note(format!(
            "events typically last {}, so the window is {length} and the hop {hop}; --window and --hop set others",
            counted(usual, "sample")
        )));
    }
    Ok(framing)
}

/// The first sample and the class of each window that has a clear one. Events are few, so their
/// windows are taken at every half hop.
fn shown(recording: &Recording, framing: Framing, background: usize) -> Vec<(usize, usize)> {
    let (events, fine) = (&recording.events, Framing { hop: framing.hop.div_ceil(2), ..framing });

    let label = |(at, window): (usize, Range<usize>)| {
        let later = &events[events.partition_point(|event| event.samples.end <= window.start)..];
        let touched = later.iter().take_while(|event| event.samples.start < window.end).map(
            |Span { class, samples }| {
                let shared = samples.end.min(window.end) - samples.start.max(window.start);
                (shared as f64 / samples.len().min(framing.length) as f64, *class)
            },
        );
        match touched.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((share, class)) if share >= SHOWN.0 => Some((window.start, class)),
            Some((share, _)) if share >= SHOWN.1 => None,
            near => (near.is_some() || at % 2 == 0).then_some((window.start, background)),
        }
    };
    fine.windows(&(0..recording.samples.len())).enumerate().filter_map(label).collect()
}
