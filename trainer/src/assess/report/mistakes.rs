//! Each mistake of a model of events, and each alarm and fault of an anomaly model, with its file and time.

use askama::Template;
use askama::filters::{Escaper, Html};

use super::Context;
use super::names::Where;
use super::numbers::Count;
use crate::assess::recordings::{Excerpt, of_excerpts};
use crate::assess::windowing::channel_names;
use crate::diagnostic::text::{duration, quoted};
use crate::metrics::{Detections, Episode, Episodes, Mistake, Outcome};

/// So many lines are in sight, and the rest fold away.
const IN_SIGHT: usize = 12;

#[derive(Template)]
#[template(path = "mistakes.html")]
pub(super) struct Mistakes<'a> {
    heading: &'static str,
    caption: &'static str,
    last_column: &'static str,
    lines: Vec<Line<'a>>,
    all: Count,
    /// How many are drawn, and the page that does so as an attribute's value.
    plots: Option<(usize, String)>,
}

struct Line<'a> {
    place: Where,
    kind: &'static str,
    class: Option<&'a str>,
    detail: String,
}

impl<'a> Mistakes<'a> {
    pub fn of_events(page: &Context, detections: &'a Detections, excerpts: &[Excerpt]) -> Self {
        let place = |mistake: &Mistake| Where::of_sample(page, &mistake.file, mistake.sample);
        let detail = |mistake: &Mistake| match (&mistake.instead, mistake.is_miss) {
            (Some(other), true) => format!("taken for {}", quoted(other)),
            (Some(other), false) if *other == mistake.class => {
                "a second answer to one event".into()
            }
            (Some(other), false) => format!("it was {}", quoted(other)),
            (None, true) => "no answer".into(),
            (None, false) => "no event is labelled there".into(),
        };
        let line = |mistake: &'a Mistake| Line {
            place: place(mistake),
            kind: mistake.kind(),
            class: Some(&mistake.class),
            detail: detail(mistake),
        };
        let words = |Excerpt { mistake, .. }: &Excerpt| {
            let Where { file, within } = place(mistake);
            [
                format!("{file}, {within}"),
                format!("{}: {}", quoted(&mistake.class), detail(mistake)),
            ]
        };
        let plots = || {
            let about = (&channel_names(page.model)[..], &detections.names[..], page.rate);
            let mut escaped = String::new();
            Html.write_escaped_str(&mut escaped, &of_excerpts(excerpts, about, words).ok()?)
                .ok()?;
            Some((excerpts.len(), escaped))
        };
        let all = detections.total().missed + detections.total().false_alarms;
        Self {
            heading: "Mistakes",
            caption: match all {
                0 => "No event was missed, and there was no false alarm.",
                _ => {
                    "A miss has the time of its event's end, and a false alarm that of the answer."
                }
            },
            last_column: "how",
            lines: detections.mistakes.iter().map(line).collect(),
            all: Count(all),
            plots: (!excerpts.is_empty()).then(plots).flatten(),
        }
    }

    /// The missed faults come first.
    pub fn of_anomalies(page: &Context, episodes: &'a Episodes) -> Self {
        let line = |episode: &'a Episode| {
            let Episode { outcome, label, place, cause, delay, alarms, answers } = episode;
            let (kind, class) = match outcome {
                Outcome::Caught => ("caught", Some(&**label)),
                Outcome::Missed => ("missed", Some(&**label)),
                Outcome::FalseAlarm => ("false alarm", None),
            };
            let late = (*delay > 0 && page.about.window.is_some()).then(|| {
                format!(" The alarm rose {} into the fault.", duration(*delay, page.rate))
            });
            let detail = match (outcome, answers) {
                (Outcome::Missed, _) => "No score passed the threshold.".into(),
                (_, 1) => cause.clone(),
                (Outcome::FalseAlarm, _) => format!("{cause}. It lasted for {answers} answers."),
                _ => format!(
                    "{cause}.{} {alarms} of its {answers} answers were alarms.",
                    late.unwrap_or_default()
                ),
            };
            Line { place: Where::of(page, place), kind, class, detail }
        };
        let mut listed = Vec::from_iter(episodes.listed());
        listed.sort_by_key(|episode| episode.outcome != Outcome::Missed);
        let all = [Outcome::Caught, Outcome::Missed, Outcome::FalseAlarm]
            .map(|each| episodes.count(each));
        Self {
            heading: "Alarms and faults",
            caption: match listed.len() {
                0 => "No alarm rose, and nothing is labelled as a fault.",
                _ => {
                    "When each alarm first rose, and what was most out of line then. A fault is a run of one label."
                }
            },
            last_column: "cause",
            lines: listed.into_iter().map(line).collect(),
            all: Count(all.iter().sum()),
            plots: None,
        }
    }

    fn parts(&self) -> impl Iterator<Item = &[Line<'a>]> {
        let (first, rest) = self.lines.split_at(self.lines.len().min(IN_SIGHT));
        [first, rest].into_iter().filter(|part| !part.is_empty())
    }
}
