//! A model's events, matched with the true ones.

use std::iter::zip;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::figure::Prominence::Plain;
use super::figure::{Figure, Kind, Quantity, by_key};
use super::summary::{Measured, Row, Summary, group_table, share_error};
use super::{Clusters, MOST_LISTED, Site};
use crate::data::timeline::Span;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::text::{counted, duration, listed, noun, quoted, significant};
use crate::math::statistics::most_expected;

/// An announcement: its sample and its class.
pub(crate) type Call = (usize, usize);

/// For each call, the event that it answers: one of its class that is not yet answered, has begun, and
/// ended no more than a `window` ago. Events and calls must be in order of time.
pub(crate) fn matches(events: &[Span], calls: &[Call], window: usize) -> Vec<Option<usize>> {
    let (mut answered, mut oldest) = (vec![false; events.len()], 0);
    let answer = |&(sample, class): &Call| {
        oldest += events[oldest..].partition_point(|event| event.samples.end + window <= sample);
        let mut begun = (oldest..events.len()).take_while(|&at| events[at].samples.start <= sample);
        let found = begun.find(|&at| events[at].class == class && !answered[at])?;
        answered[found] = true;
        Some(found)
    };
    calls.iter().map(answer).collect()
}

/// One recording, with what happened in it and what the model said.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Track {
    pub name: String,
    pub samples: usize,
    pub events: Vec<Span>,
    pub calls: Vec<Call>,
}

/// An event that was missed, or an answer that was a false alarm.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Mistake {
    pub file: String,
    /// The answer's, or the event's last.
    pub sample: usize,
    pub class: String,
    pub is_miss: bool,
    /// What was happening at a false alarm, or was answered during a miss.
    pub instead: Option<String>,
}

impl Mistake {
    pub fn kind(&self) -> &'static str {
        if self.is_miss { "missed" } else { "false alarm" }
    }
}

impl Track {
    /// In the order of time. `names` are the classes'.
    pub fn mistakes(&self, names: &[String], window: usize) -> Vec<Mistake> {
        let Self { name, events, calls, .. } = self;
        let (matched, mut is_missed) = (matches(events, calls, window), vec![true; events.len()]);
        matched.iter().flatten().for_each(|&event| is_missed[event] = false);
        let wrong = zip(calls, &matched)
            .filter(|(_, event)| event.is_none())
            .map(|(call, _)| *call)
            .collect_vec();
        let mistake = |sample, class: usize, is_miss, instead: Option<usize>| {
            let instead = instead.map(|class| names[class].clone());
            Mistake { file: name.clone(), sample, class: names[class].clone(), is_miss, instead }
        };
        let false_alarm = |&(sample, class): &Call| {
            let begun =
                events[..events.partition_point(|event| event.samples.start <= sample)].last();
            let during = begun.filter(|event| sample < event.samples.end + window);
            mistake(sample, class, false, during.map(|event| event.class))
        };
        let miss = |(Span { class, samples }, _): (&Span, bool)| {
            let later = wrong.get(wrong.partition_point(|call| call.0 < samples.start));
            let during = later.filter(|call| call.0 < samples.end + window);
            mistake(samples.end - 1, *class, true, during.map(|call| call.1))
        };
        let misses = zip(events, is_missed).filter(|(_, is_missed)| *is_missed).map(miss);
        misses.merge_by(wrong.iter().map(false_alarm), |a, b| a.sample <= b.sample).collect()
    }
}

/// How well a model finds events.
///
/// An answer is right if it names an event that has not been answered yet, between that event's first
/// sample and one window after its last. Every other answer is a false alarm.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detections {
    /// The model's classes, then any labels that it never saw.
    pub(crate) names: Vec<String>,
    counts: Vec<EventCounts>,
    background: usize,
    window: usize,
    /// The samples in the recordings.
    pub(crate) samples: u64,
    /// For each right answer, the samples since its event's last.
    delays: Vec<i64>,
    /// The missed events whose recording ends before the answer is due.
    cut_short: u64,
    /// The events in recordings that have no background at all.
    packed: u64,
    errors: Clusters,
    recordings: usize,
    /// The first of them. Only an evaluation's have a place in a file.
    pub(crate) mistakes: Vec<Mistake>,
    /// The model's own threshold, and what it and others would give, the lowest first.
    pub(crate) threshold: u16,
    pub(crate) trade_offs: Vec<(u16, EventCounts)>,
}

impl Detections {
    pub(crate) fn new(classes: &[String], background: usize, window: usize) -> Self {
        let (names, counts) = (classes.to_vec(), vec![EventCounts::default(); classes.len()]);
        Self { names, counts, background, window, ..Self::default() }
    }

    /// Counts a recording. `group` gives that of each of its samples.
    pub(crate) fn add<'a>(&mut self, track: &Track, group: impl Fn(usize) -> Option<&'a str>) {
        let matched = matches(&track.events, &track.calls, self.window);
        let (mut missed, source) = (vec![true; track.events.len()], self.recordings);
        let site = |place| Site { group: group(place), source, place };
        for (&(sample, class), event) in track.calls.iter().zip(matched) {
            self.counts[class].right += u64::from(event.is_some());
            self.counts[class].false_alarms += u64::from(event.is_none());
            // F1 is the share of the answers and the events that have a partner.
            self.errors.add(
                site(event.map_or(sample, |event| track.events[event].samples.start)),
                f64::from(event.is_none()),
            );
            if let Some(event) = event {
                missed[event] = false;
                self.delays.push(sample as i64 + 1 - track.events[event].samples.end as i64);
            }
        }
        for (event, missed) in track.events.iter().zip(missed) {
            self.errors.add(site(event.samples.start), f64::from(missed));
            if missed {
                self.counts[event.class].missed += 1;
                self.cut_short += u64::from(event.samples.end + self.window > track.samples);
            }
        }
        let eventful: usize = track.events.iter().map(|event| event.samples.len()).sum();
        self.packed += if eventful == track.samples { track.events.len() as u64 } else { 0 };
        self.samples += track.samples as u64;
        self.recordings += 1;
    }

    /// Lists a recording's mistakes, as far as there is room.
    pub(crate) fn list_mistakes(&mut self, track: &Track) {
        let room = MOST_LISTED - self.mistakes.len();
        self.mistakes.extend(track.mistakes(&self.names, self.window).into_iter().take(room));
    }

    /// Each kind of event with its own counts.
    pub fn classes(&self) -> impl Iterator<Item = (&str, EventCounts)> {
        let all = self.names.iter().map(String::as_str).zip(self.counts.iter().copied());
        all.enumerate().filter(|&(class, _)| class != self.background).map(|(_, kind)| kind)
    }

    /// The counts of all kinds together.
    pub fn total(&self) -> EventCounts {
        let mut total = EventCounts::default();
        self.classes().for_each(|(_, counts)| total += counts);
        total
    }

    /// The false alarms among some `counts` for each hour of the recordings, at a `rate` in samples a second.
    pub(crate) fn per_hour(&self, counts: EventCounts, rate: f64) -> f64 {
        counts.false_alarms as f64 * 3600.0 * rate / self.samples as f64
    }

    /// The median and the longest wait from an event's last sample to its answer, in samples. It is
    /// negative for an answer that comes sooner. `None` if no answer was right.
    pub fn delays(&self) -> Option<[i64; 2]> {
        let delays = self.delays.iter().copied().sorted_unstable().collect_vec();
        Some([*delays.get(delays.len() / 2)?, *delays.last()?])
    }

    /// [`Self::delays`] in words.
    pub(crate) fn delays_in_words(&self, rate: Option<f64>) -> Option<[String; 2]> {
        let words = |samples: i64| {
            let side = if samples < 0 { "before" } else { "after" };
            format!("{} {side}", duration(samples.unsigned_abs() as usize, rate))
        };
        Some(self.delays()?.map(words))
    }

    /// The most false alarms an hour that these recordings leave likely.
    fn most_per_hour(&self, rate: f64) -> f64 {
        most_expected(self.total().false_alarms) * 3600.0 * rate / self.samples as f64
    }

    fn findings(&self, rate: Option<f64>) -> Vec<[String; 2]> {
        let total = self.total();
        let (events, false_alarms) = (total.events() as usize, total.false_alarms as usize);
        let hourly = rate.map(|rate| {
            let [seen, most] = [self.per_hour(total, rate), self.most_per_hour(rate)]
                .map(|each| significant(each, 2));
            match false_alarms {
                0 => format!(", which shows only that there are fewer than about {most} an hour"),
                _ => format!(": {seen} an hour, and perhaps up to {most}"),
            }
        });
        let (during, hourly) = (duration(self.samples as usize, rate), hourly.unwrap_or_default());
        let misses =
            [format!("{} of {events}", total.missed), format!("{} missed", noun(events, "event"))];
        let alarms = [
            false_alarms.to_string(),
            format!("{} in {during}{hourly}", noun(false_alarms, "false alarm")),
        ];
        (events > 0).then_some(misses).into_iter().chain([alarms]).collect()
    }

    pub(super) fn summary(&self, rate: Option<f64>) -> Summary<'_> {
        let (total, samples, delays) = (self.total(), self.samples, self.delays());
        let [_, _, _, precision, recall, main] = total.figures();
        let (findings, has_events) = (self.findings(rate), total.events() > 0);
        let hourly = rate.map(|rate| Quantity::PerHour(self.per_hour(total, rate)));
        let most_hourly = rate.map(|rate| Quantity::PerHour(self.most_per_hour(rate)));
        let trade_off = |&(threshold, counts): &(u16, EventCounts)| {
            let hourly = rate.map(|rate| self.per_hour(counts, rate));
            json!({"threshold": threshold, "missed": counts.missed, "false_alarms": counts.false_alarms, "false_alarms_per_hour": hourly})
        };
        let delay = self.delays_in_words(rate).map(|[usual, most]| {
            format!("An answer typically comes {usual} its event's end, and at the latest {most}")
        });
        // With no events, the shares can only be 0.
        let explained = |figure: Figure, meaning| {
            figure.explained(Plain, if has_events { meaning } else { "" })
        };
        let class = |(name, counts): (&str, EventCounts)| {
            let mut figures = by_key(&counts.figures());
            figures.insert("right".into(), counts.right.into());
            (name.to_owned(), figures)
        };
        let row = |(name, counts): (_, EventCounts)| Row { name, figures: counts.figures().into() };
        let group = |cases, error: f64| {
            let cases = Figure { key: None, ..Figure::count("", "events and answers", cases) };
            [cases, Figure::share("f1", "F1", 1.0 - error)]
        };
        Summary {
            count: total.events(),
            counted: Some("events"),
            headline: match total.false_alarms as usize {
                _ if has_events => format!("{main} ({precision}, {recall})"),
                0 => "no false alarms".into(),
                count => counted(count, "false alarm"),
            },
            main: main.clone(),
            standard_error: share_error(total.f1(), total.events()),
            measured: Vec::from_iter(
                has_events.then_some(Measured { kind: Kind::F1, errors: &self.errors }),
            ),
            floor: Kind::F1.at(has_events.then(|| 1.0 - total.f1())),
            figures: vec![
                explained(recall, "of the events were found (recall)"),
                explained(precision, "of the answers were right (precision)"),
                explained(main, "F1, which joins those two in one figure"),
            ],
            timed: vec![
                Figure::new("false_alarms_per_hour", "", hourly),
                Figure::new("false_alarms_per_hour_max", "", most_hourly),
            ],
            details: json!({
                "events": total.events(),
                "right": total.right,
                "missed": total.missed,
                "false_alarms": total.false_alarms,
                "samples": samples,
                "delay_samples": delays.map(|[usual, _]| usual),
                "delay_samples_max": delays.map(|[_, most]| most),
                "classes": Value::from_iter(self.classes().map(class)),
                "threshold": self.threshold,
                "thresholds": Value::from_iter(self.trade_offs.iter().map(trade_off)),
            }),
            classes: self.classes().map(row).collect(),
            remarks: findings.iter().map(|finding| finding.join(" ")).chain(delay).collect(),
            findings,
            groups: group_table(&self.errors, group),
            ..Summary::default()
        }
    }

    pub(super) fn caveats(&self, known: usize) -> Vec<Diagnostic> {
        let (names, mut caveats) = (&self.names, Vec::new());
        if names.len() > known {
            let unknown = listed(names[known..].iter().map(|name| quoted(name)), 5);
            let background = quoted(&names[self.background]);
            caveats.push(format!("the model does not know {unknown}, so those rows count as missed events; if they are the background, label them {background}"));
        }
        if self.packed > 0 {
            let events = counted(self.packed as usize, "event");
            caveats.push(format!("the figures mean little, because a device never sees captures with no background between them ({events} here); evaluate on an uncut recording"));
        } else if self.cut_short > 0 {
            let events = counted(self.cut_short as usize, "missed event");
            caveats.push(format!(
                "a file ends within a window of {events}, when a device might yet have answered"
            ));
        }
        caveats.into_iter().map(Diagnostic::warning).collect()
    }
}

/// What became of some events and answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventCounts {
    /// The events that were answered rightly.
    pub right: u64,
    /// The events that were not.
    pub missed: u64,
    /// The answers that were not right.
    pub false_alarms: u64,
}

impl std::ops::AddAssign for EventCounts {
    fn add_assign(&mut self, more: Self) {
        self.right += more.right;
        self.missed += more.missed;
        self.false_alarms += more.false_alarms;
    }
}

impl EventCounts {
    /// Of one recording, as [`matches`] pairs them.
    pub(crate) fn of(events: &[Span], calls: &[Call], window: usize) -> Self {
        let right = matches(events, calls, window).iter().flatten().count() as u64;
        Self {
            right,
            missed: events.len() as u64 - right,
            false_alarms: calls.len() as u64 - right,
        }
    }

    /// The events that happened.
    pub fn events(self) -> u64 {
        self.right + self.missed
    }

    /// The share of the answers that were right; 0 if there were none.
    pub fn precision(self) -> f64 {
        self.right as f64 / (self.right + self.false_alarms).max(1) as f64
    }

    /// The share of the events that were found; 0 if there were none.
    pub fn recall(self) -> f64 {
        self.right as f64 / self.events().max(1) as f64
    }

    /// Twice the right answers, over the answers and the events together.
    pub fn f1(self) -> f64 {
        2.0 * self.right as f64 / (2 * self.right + self.missed + self.false_alarms).max(1) as f64
    }

    /// The columns of a table. The shares are undefined where nothing happened and nothing was said.
    fn figures(self) -> [Figure; 6] {
        let defined = |share: f64| (self != Self::default()).then_some(share);
        [
            Figure::count("events", "events", self.events()),
            Figure::count("missed", "missed", self.missed),
            Figure::count("false_alarms", "false alarms", self.false_alarms),
            Figure::share("precision", "precision", defined(self.precision())),
            Figure::share("recall", "recall", defined(self.recall())),
            Figure::share("f1", "F1", defined(self.f1())),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_right_once_from_the_first_sample_to_a_window_after_the_last() {
        let events = [(1, 10..20), (2, 22..30), (1, 100..110)]
            .map(|(class, samples)| Span { class, samples });
        let matched = |calls: &[Call]| matches(&events, calls, 8);
        assert_eq!(matched(&[(9, 1), (10, 1), (11, 1), (21, 2)]), [None, Some(0), None, None]);
        assert_eq!(matched(&[(25, 2), (27, 1), (118, 1)]), [Some(1), Some(0), None]);
        assert_eq!(matched(&[(28, 1), (117, 1)]), [None, Some(2)]);
    }
}
