//! What to expect of a model on new data, and what would make it better.

mod range;

use std::fmt;

use super::{Answer, Cut, Fold, HeldOutScores, Problem, cluster, searching};
use crate::data::Dataset;
use crate::diagnostic::text::{listed, quoted};
use crate::diagnostic::{Message, Setting, message};
pub use crate::metrics::figure::Kind as Figure;
use crate::metrics::{Confusion, Metrics, Tally};
pub use range::{ErrorSample, Interval};

/// A gain of this many standard errors is taken as real.
const EVIDENT: f64 = 1.5;
/// A pair of classes is named if it has this many mistakes, and this share of them all. Fewer may be chance.
const CONFUSED_ROWS: u64 = 3;
const CONFUSED_SHARE: f64 = 0.1;
const MOST_PAIRS: usize = 3;
/// A class is named beside the figure if it is found this much less often than the figure says.
const FAR_BELOW: f64 = 0.15;

/// What to expect on new data. It prints as a sentence.
///
/// The figures come from held-out rows, each scored by hyperparameters that it did not help to choose. They
/// have no more digits than those rows support.
#[derive(Clone, Debug, PartialEq)]
pub struct AccuracyEstimate {
    /// A classifier's accuracy or the F1 of events, from 0 to 1; a regression's mean absolute error; or
    /// the share of normal input that is called an anomaly.
    pub expected: f64,
    /// That figure lies between these about nine times in ten, on as much new data again.
    pub interval: [f64; 2],
    /// The class that is found least often, with the share of it that is, if that is far below the rest.
    pub worst_class: Option<(String, f64)>,
    /// The classes that validation could hold out no example of.
    pub unvalidated: Vec<String>,
    /// What was held out, such as "whole files".
    pub held_out: String,
    /// What the figures therefore do not cover, as a sentence.
    pub caveat: Message,
    /// What to do next, as sentences.
    pub advice: Vec<String>,
    figure: Figure,
    texts: [String; 2],
}

impl AccuracyEstimate {
    /// From a sample of errors, whose mean is too low by `bias`.
    pub(crate) fn new(
        data: &Dataset,
        sample: &ErrorSample,
        bias: f64,
        advice: Vec<String>,
    ) -> Self {
        let Interval { expected, ends: interval, texts } = sample.interval(bias);
        Self {
            expected,
            interval,
            worst_class: None,
            unvalidated: Vec::new(),
            held_out: data.grouping.held_out(),
            caveat: caveat(data),
            advice,
            figure: sample.figure,
            texts,
        }
    }

    /// Adds what the figure hides, from each class's name and its counts of examples: found, and held out.
    pub(crate) fn with_classes<'a>(
        self,
        classes: impl Iterator<Item = (&'a str, u64, u64)>,
    ) -> Self {
        let (judged, unjudged): (Vec<_>, Vec<_>) = classes.partition(|&(_, _, all)| all > 0);
        let missed =
            judged.into_iter().filter(|&(_, found, all)| all - found >= CONFUSED_ROWS.min(all));
        let recalls = missed.map(|(name, found, all)| (name.to_owned(), found as f64 / all as f64));
        let worst = recalls.min_by(|a, b| a.1.total_cmp(&b.1));
        Self {
            worst_class: worst.filter(|(_, recall)| *recall < self.expected - FAR_BELOW),
            unvalidated: unjudged.into_iter().map(|(name, ..)| name.into()).collect(),
            ..self
        }
    }

    /// What the figure hides, as a sentence.
    pub fn exceptions(&self) -> Option<String> {
        let worst = self.worst_class.as_ref().map(|(name, recall)| {
            format!("{:.0}% of {} is missed", 100.0 * (1.0 - recall), quoted(name))
        });
        let names = listed(self.unvalidated.iter().map(|name| quoted(name)), 5);
        let unknown = (!names.is_empty())
            .then(|| format!("{names} had too few recordings or rows to be validated"));
        worst
            .into_iter()
            .chain(unknown)
            .reduce(|a, b| format!("{a}, and {b}"))
            .map(|all| format!("But {all}"))
    }

    /// The expected figure, and its range, as text.
    pub fn figures(&self) -> [String; 2] {
        self.texts.clone()
    }
}

fn caveat(data: &Dataset) -> Message {
    if data.grouping.names().is_some() {
        return "That covers new groups like these, but not a change that none of them has, such as another sensor or mounting.".into();
    }
    let groups = message!("{} or {}", Setting::GROUP, Setting::GROUP_FROM).in_python("groups");
    message!(
        "That does not cover a new person, machine or day. To measure that, name them with {}.",
        groups
    )
}

impl fmt::Display for AccuracyEstimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [expected, range] = self.figures();
        let figure = match self.figure {
            Figure::Accuracy => "an accuracy",
            Figure::F1 => "an F1",
            Figure::DetectionRate => "a detection rate",
            Figure::FalseAlarmRate => "a false alarm rate",
            Figure::MeanAbsoluteError => "a mean absolute error",
        };
        write!(f, "Expect {figure} of about {expected} on new data: {range}, nine times in ten")?;
        self.exceptions().map_or(Ok(()), |exceptions| write!(f, ". {exceptions}"))
    }
}

/// Two points of a learning curve: what the second half of the data added.
pub struct LearningCurve {
    pub cut: Cut,
    /// The share that the smaller fits trained on.
    pub share: f64,
    /// The fall in the mean error, and its standard error.
    pub gain: f64,
    pub standard_error: f64,
}

/// What validation found of the hyperparameters that were chosen.
pub struct Evidence<'a> {
    pub scores: &'a HeldOutScores,
    pub folds: &'a [Fold],
    /// The selection bias on the folds of the search.
    pub optimism: f64,
    pub curves: &'a [LearningCurve],
}

impl Evidence<'_> {
    /// Whether any rows could be held out.
    pub fn is_held_out(&self) -> bool {
        self.folds[0].train != self.folds[0].held_out
    }

    pub fn estimate<'a>(
        &self,
        problem: &Problem,
        metrics: &'a Metrics,
    ) -> Option<AccuracyEstimate> {
        if !self.is_held_out() {
            return None;
        }
        let (data, figure) = (problem.run.data, problem.objective.defaults().figure);
        let error = |answer: &Answer| (cluster(data, answer.row), problem.objective.miss(answer));
        let clusters = Tally::by_cluster(self.scores.answers.iter().map(error));
        let independent_share = data.independent_share;
        let is_grouped = data.groups.is_some();
        let sample = ErrorSample { clusters, independent_share, is_grouped, figure };
        let total = sample.total();
        let chose: usize = searching(self.folds).iter().map(|fold| fold.held_out.len()).sum();
        let optimism = self.optimism * (chose as f64 / total.cases).min(1.0);
        let mut advice = match metrics {
            Metrics::Classes(confusion) => Vec::from_iter(confusions(confusion)),
            _ => Vec::new(),
        };
        let negligible = problem.objective.negligible(self.scores);
        if total.mean() > negligible {
            advice.extend(self.curves.iter().map(|curve| curve.advice(figure, negligible)));
        }
        let gain = self.still_to_gain(problem.originals, total.mean());
        let estimate = AccuracyEstimate::new(data, &sample, optimism - gain, advice);
        let Metrics::Classes(confusion) = metrics else { return Some(estimate) };
        let counts = |(class, name): (usize, &'a String)| {
            (name.as_str(), confusion.counts()[class][class], confusion.support(class))
        };
        Some(estimate.with_classes(confusion.classes().iter().enumerate().map(counts)))
    }

    /// The model trains on more than a fold did. Errors are taken to fall as a + b / rows, and as a is never
    /// negative, b / rows is at most the whole `error`.
    fn still_to_gain(&self, originals: usize, error: f64) -> f64 {
        let Fold { train, held_out, .. } = &self.folds[0];
        let trained = train.partition_point(|&row| row < originals);
        let rest = held_out.len() as f64 / (trained + held_out.len()) as f64;
        let falling = |curve: &LearningCurve| curve.gain.max(0.0) / (curve.share.recip() - 1.0);
        rest * self.curves.first().map_or(0.0, falling).min(error)
    }
}

impl LearningCurve {
    fn advice(&self, figure: Figure, negligible: f64) -> String {
        let (gain, error) = (self.gain, self.standard_error);
        let what = if self.cut == Cut::Groups { "groups" } else { "examples" };
        let worse = if figure.is_share_right() {
            format!("accuracy was {:.1$} points lower", 100.0 * gain, usize::from(error < 0.01))
        } else {
            format!("the mean error was {} higher", format!("{gain:.1e}").parse().unwrap_or(gain))
        };
        if gain > EVIDENT * error && gain > negligible {
            format!("More {what} should help: with about half of them, {worse}.")
        } else if gain + error <= 3.0 * negligible {
            format!(
                "More {what} of the same kind will help little: half of them did about as well."
            )
        } else {
            format!("There is too little data to tell whether more {what} would help.")
        }
    }
}

fn confusions(confusion: &Confusion) -> Option<String> {
    let pairs = confusion.confused_pairs();
    let mistakes: u64 = pairs.iter().map(|pair| pair.1).sum();
    let is_common = |(_, rows): &&(_, u64)| {
        *rows >= CONFUSED_ROWS && *rows as f64 >= CONFUSED_SHARE * mistakes as f64
    };
    let words = |&(pair, rows): &([usize; 2], u64)| {
        let [a, b] = pair.map(|class| quoted(&confusion.classes()[class]));
        format!("{a} with {b} ({rows} of {mistakes} mistakes)")
    };
    let named: Vec<String> = pairs.iter().filter(is_common).take(MOST_PAIRS).map(words).collect();
    let pairs = named.join("; ");
    (!named.is_empty() && confusion.classes().len() > 2).then(|| format!(
        "The model confuses {pairs}. Check those labels, merge classes that need not be told apart, or add a sensor that tells them apart."
    ))
}
