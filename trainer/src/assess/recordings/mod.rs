//! The page of `check`: every recording, to look at and to label. The report of events shows its mistakes on the same page.
//!
//! This writes the data into one file with the scripts beside it. `samples.js` decodes and plays a
//! recording, `labels.js` keeps its labels, `plots.js` draws it, and `page.js` joins them to the controls.

mod excerpts;

use std::collections::HashMap;
use std::ops::Range;

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

pub(super) use self::excerpts::{Excerpt, Excerpts};
use super::report::names::CommonFolder;
use crate::check::{Findings, Problem};
use crate::data::Span;

/// Up to this many readings are stored exactly, and more in a byte each.
const MOST_EXACT: usize = 4 << 20;
/// Beyond this many, samples are skipped. An hour of sound at 16 kHz has fewer.
const MOST_READINGS: usize = 64 << 20;
/// The channels that are plotted.
const MOST_CHANNELS: usize = 24;
/// A table whose label changes more often than once in so many rows has no stretches to show.
const LEAST_STRETCH: usize = 8;

const STYLES: [&str; 3] = [
    include_str!("../../../vendor/uplot/uPlot.min.css"),
    include_str!("../report/templates/theme.css"),
    include_str!("recordings.css"),
];
const SCRIPTS: [&str; 5] = [
    concat!(
        "/*\n",
        include_str!("../../../vendor/uplot/LICENSE"),
        "*/\n",
        include_str!("../../../vendor/uplot/uPlot.iife.min.js")
    ),
    include_str!("samples.js"),
    include_str!("labels.js"),
    include_str!("plots.js"),
    include_str!("page.js"),
];

#[derive(Template)]
#[template(path = "recordings.html")]
struct Page<'a> {
    /// A page within another has none.
    title: &'a str,
    notices: Vec<String>,
    /// JSON, with no `<` that could end its element.
    index: String,
    /// Each recording's, in base 64.
    samples: Vec<String>,
}

pub(crate) fn to_html(findings: &Findings, title: &str) -> askama::Result<String> {
    let (survey, chunk) = (&findings.survey, &*findings.survey.chunk);
    let folder = CommonFolder::of(chunk.origins.files.iter().map(String::as_str));
    let problems: HashMap<_, _> =
        findings.problems.iter().into_group_map_by(|problem| &problem.file);
    let is_unsuspected = |&at: &usize| {
        findings.problems.iter().all(|problem| problem.channel != Some(survey.channel_name(at)))
    };
    let channels = (0..chunk.channels)
        .sorted_by_cached_key(is_unsuspected)
        .take(MOST_CHANNELS)
        .sorted()
        .collect_vec();
    let readings = chunk.rows() * channels.len();
    let (is_exact, step) = (readings <= MOST_EXACT, readings.div_ceil(MOST_READINGS));

    let recording = |(file, rows): (usize, Range<usize>)| {
        let (name, timing) = (&chunk.origins.files[file], &survey.timings[file]);
        let within = |part: &Range<usize>| [part.start, part.end].map(|row| row - rows.start);
        let problem = |problem: &&Problem| {
            let places =
                problem.places.iter().filter(|place| **place != rows).map(within).collect_vec();
            let message = folder.removed_from(&problem.message.to_string());
            json!({ "kind": problem.kind, "channel": problem.channel, "message": message, "places": places })
        };
        let mut stretches = survey.stretches(rows.clone());
        let label = stretches.iter().map(|(_, class)| *class).all_equal_value().ok();
        let label = label
            .filter(|_| stretches.iter().map(|(rows, _)| rows.len()).sum::<usize>() == rows.len());
        let is_table = !survey.are_samples && stretches.len() * LEAST_STRETCH > rows.len();
        if is_table || label.is_some() && stretches.len() == 1 {
            stretches.clear();
        }
        let stretch = |(part, class): &(Range<usize>, usize)| {
            let [start, end] = within(part);
            json!({ "start": start, "end": end, "label": survey.classes()[*class] })
        };
        let readings =
            |channel: usize| rows.clone().step_by(step).map(move |row| chunk.row(row)[channel]);
        let encoded = channels.iter().map(|&channel| encode(readings(channel), is_exact));
        let (bytes, scales): (Vec<_>, Vec<_>) = encoded.unzip();
        let about = json!({
            "name": folder.removed_from(name),
            "first": 0,
            "rows": rows.len(),
            "rate": timing.rate,
            "label": label.map(|class| &survey.classes()[class]),
            "stretches": Value::from_iter(stretches.iter().map(stretch)),
            "canLabel": !is_table && !survey.has_window_lines,
            "isNewestFirst": timing.is_newest_first,
            "problems": Value::from_iter(problems.get(name).into_iter().flatten().map(problem)),
            "scales": (!is_exact).then_some(scales),
        });
        (about, STANDARD.encode(bytes.concat()))
    };
    let mut files = findings.files();
    files.sort_by_key(|(file, _)| !problems.contains_key(&chunk.origins.files[*file]));
    let (recordings, samples): (Vec<_>, Vec<_>) = files.into_par_iter().map(recording).unzip();
    let names = channels.iter().map(|&at| survey.channel_name(at)).collect_vec();
    let index = json!({ "channels": names, "classes": survey.classes(), "step": step, "recordings": recordings });

    let mut notices = findings
        .diagnostics
        .iter()
        .map(|said| folder.removed_from(&said.to_string()))
        .collect_vec();
    let shortened = [
        (
            channels.len() < chunk.channels,
            format!("this page shows {MOST_CHANNELS} of the {} channels", chunk.channels),
        ),
        (!is_exact, "this page rounds each reading to a byte".into()),
        (
            step > 1,
            format!("this page has one sample in {step}; check fewer files to see them all"),
        ),
    ];
    notices.extend(shortened.into_iter().filter_map(|(holds, notice)| holds.then_some(notice)));
    Page::of(title, notices, index, samples)
}

impl Page<'_> {
    fn of(
        title: &str,
        notices: Vec<String>,
        index: Value,
        samples: Vec<String>,
    ) -> askama::Result<String> {
        Page { title, notices, index: index.to_string().replace('<', "\\u003c"), samples }.render()
    }
}

/// A page on which each excerpt is a recording. `words` gives its name and its mistake, and `classes` are those of the events.
pub(super) fn of_excerpts(
    excerpts: &[Excerpt],
    (channels, classes, rate): (&[String], &[String], Option<f64>),
    words: impl Fn(&Excerpt) -> [String; 2],
) -> askama::Result<String> {
    let shown = channels.len().min(MOST_CHANNELS);
    let recording = |excerpt: &Excerpt| {
        let (Excerpt { mistake, first, values, events }, [name, message]) =
            (excerpt, words(excerpt));
        let (rows, at) = (values.len() / channels.len(), mistake.sample - first);
        let event = events.iter().find(|event| mistake.is_miss && event.samples.contains(&at));
        let place = event.map_or([at, at + 1], |event| [event.samples.start, event.samples.end]);
        let stretch = |Span { class, samples }: &Span| json!({ "start": samples.start, "end": samples.end, "label": classes[*class] });
        let about = json!({
            "name": name,
            "first": first,
            "rows": rows,
            "rate": rate,
            "label": mistake.class,
            "stretches": Value::from_iter(events.iter().map(stretch)),
            "canLabel": false,
            "problems": [{ "kind": mistake.kind(), "channel": null, "message": message, "places": [place] }],
        });
        let encoded = (0..shown)
            .flat_map(|at| encode(values[at..].iter().step_by(channels.len()).copied(), true).0);
        (about, STANDARD.encode(encoded.collect_vec()))
    };
    let (recordings, samples): (Vec<_>, Vec<_>) = excerpts.iter().map(recording).unzip();
    let index = json!({ "channels": channels[..shown], "classes": classes, "step": 1, "recordings": recordings });
    Page::of("", Vec::new(), index, samples)
}

/// One channel as `samples.js` reads it, with the centre and the reach of its bytes. A byte is the
/// square root of a reading's distance from the centre, so that quiet sound keeps its detail.
fn encode(readings: impl Iterator<Item = f32> + Clone, is_exact: bool) -> (Vec<u8>, [f32; 2]) {
    if is_exact {
        return (readings.flat_map(f32::to_le_bytes).collect(), [0.0; 2]);
    }
    let present = readings.clone().filter(|reading| !reading.is_nan()).map(f64::from);
    let centre = (present.clone().sum::<f64>() / present.count().max(1) as f64) as f32;
    let reach =
        readings.clone().map(|reading| (reading - centre).abs()).fold(f32::MIN_POSITIVE, f32::max);
    let byte = |reading: f32| {
        let share = (reading - centre) / reach;
        let level = (f32::from(i8::MAX) * share.abs().sqrt().copysign(share)).round() as i8;
        (if reading.is_nan() { i8::MIN } else { level }) as u8
    };
    (readings.map(byte).collect(), [centre, reach])
}
