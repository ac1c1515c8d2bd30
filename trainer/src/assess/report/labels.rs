//! Rows whose labels deserve a second look.

use askama::Template;
use tinytwin_runtime::Prediction;

use super::numbers::{Count, Digits, Percent};
use super::paths::Shared;
use crate::assess::SuspectLabel;
use crate::data::{Batch, Truth};
use crate::error::Error;
use crate::metrics::Metrics;
use crate::model::Model;
use crate::settings::TaskKind;

/// A table of this many rows is about as tall as a chart.
const LISTED: usize = 12;

/// What [`audit`](crate::assess::audit) found in the training data.
#[derive(Template)]
#[template(path = "suspects.html")]
pub(super) struct Suspects<'a> {
    task: TaskKind,
    /// Each with its file, the label that is suggested, and its score as a share.
    listed: Vec<(&'a SuspectLabel, String, String, Percent)>,
    /// How many there are, if not all are listed.
    all: Option<Count>,
}

impl<'a> Suspects<'a> {
    pub fn new(
        task: TaskKind,
        suspects: &'a [SuspectLabel],
        digits: Option<Digits>,
        shared: &Shared,
    ) -> Self {
        let line = |suspect: &'a SuspectLabel| {
            let estimate = digits.zip(suspect.suggested.parse().ok());
            let suggested =
                estimate.map_or(suspect.suggested.clone(), |(digits, value)| digits.value(value));
            (suspect, shared.without(&suspect.file), suggested, Percent::whole(suspect.score))
        };
        let all = (suspects.len() > LISTED).then(|| suspects.len().into());
        Self { task, listed: suspects.iter().take(LISTED).map(line).collect(), all }
    }
}

/// The [`Mistakes`] that an evaluation met.
#[derive(Template)]
#[template(path = "disagreements.html")]
pub(super) struct Disagreements<'a> {
    listed: Listed<'a>,
    is_empty: bool,
}

/// For each mistake: its row, the label, the answer and its weight.
enum Listed<'a> {
    Classes(Vec<(Count, &'a str, &'a str, Percent)>),
    Values(Vec<(Count, String, String, String)>),
}

impl<'a> Disagreements<'a> {
    pub fn new(mistakes: &Mistakes, performance: &'a Metrics) -> Self {
        let firmest = mistakes.firmest.iter();
        let listed = match performance {
            Metrics::Classes(confusion) => {
                let name = |class: f32| confusion.classes()[class as usize].as_str();
                let line = |m: &Mistake| {
                    (Count(m.row), name(m.given), name(m.predicted), Percent::whole(m.weight))
                };
                Listed::Classes(firmest.map(line).collect())
            }
            Metrics::Values(residuals) => {
                let digits = Digits::of(residuals);
                let number = |value: f32| digits.value(value.into());
                let line = |m: &Mistake| {
                    (Count(m.row), number(m.given), number(m.predicted), digits.value(m.weight))
                };
                Listed::Values(firmest.map(line).collect())
            }
            Metrics::Events(_) | Metrics::Anomalies(_) => Listed::Values(Vec::new()),
        };
        Self { listed, is_empty: mistakes.firmest.is_empty() }
    }
}

#[derive(Clone, Debug)]
struct Mistake {
    /// Counted from 1 through all the files, as the lines that `predict` prints are.
    row: u64,
    /// A value, or a class's index.
    given: f32,
    predicted: f32,
    /// The model's confidence, or the size of a regression's error.
    weight: f64,
}

/// The rows on which a finished model most firmly disagrees with the label.
#[derive(Clone, Debug, Default)]
pub(super) struct Mistakes {
    rows: u64,
    firmest: Vec<Mistake>,
}

impl Mistakes {
    pub fn add_batch(&mut self, model: &Model, batch: &Batch) -> Result<(), Error> {
        let truths = match &batch.truth {
            Some(Truth::Classes(labels)) => labels.iter().copied().map(f32::from).collect(),
            Some(Truth::Values(values)) => values.clone(),
            None => Vec::new(),
        };
        let answers = model.predict(&batch.values, |answer| match answer.value() {
            Some(value) => (value, None),
            None => (answer.class as f32, Some(answer.confidence())),
        })?;
        for ((row, given), &(predicted, confidence)) in (self.rows + 1..).zip(truths).zip(&answers)
        {
            let weight = match confidence {
                Some(confidence) => f64::from(confidence) / f64::from(Prediction::CERTAIN),
                None => (f64::from(predicted) - f64::from(given)).abs(),
            };
            if given != predicted {
                self.firmest.push(Mistake { row, given, predicted, weight });
            }
        }
        self.firmest.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.firmest.truncate(LISTED);
        self.rows += answers.len() as u64;
        Ok(())
    }
}
