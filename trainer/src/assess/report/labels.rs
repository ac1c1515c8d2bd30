//! Rows whose labels deserve a second look.

use askama::Template;
use tinytwin_runtime::Prediction;

use super::Context;
use super::numbers::{Count, Percent};
use crate::data::{Batch, Truth};
use crate::error::Error;
use crate::model::Model;
use crate::search::objective::SuspectLabel;
use crate::settings::TaskKind;

/// A table of this many rows is about as tall as a chart.
const MAX_LISTED: usize = 12;

/// What [`audit`](crate::task::audit) found in the training data.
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
    pub fn new(page: &Context, suspects: &'a [SuspectLabel]) -> Self {
        let Context { model, summary, digits, folder, .. } = page;
        let line = |suspect: &'a SuspectLabel| {
            let estimate = summary.decimals.and(suspect.suggested.parse().ok());
            let suggested = estimate.map_or(suspect.suggested.clone(), |value| digits.value(value));
            (suspect, folder.removed_from(&suspect.file), suggested, Percent::whole(suspect.score))
        };
        let all = (suspects.len() > MAX_LISTED).then(|| suspects.len().into());
        let listed = suspects.iter().take(MAX_LISTED).map(line).collect();
        Self { task: model.task(), listed, all }
    }
}

/// The [`Mistakes`] that an evaluation met.
#[derive(Template)]
#[template(path = "disagreements.html")]
pub(super) struct Disagreements {
    /// For each mistake: its row, the label, the answer and its weight.
    lines: Vec<(Count, String, String, String)>,
    has_classes: bool,
}

impl Disagreements {
    pub fn new(Context { summary, digits, .. }: &Context, mistakes: &Mistakes) -> Self {
        let has_classes = summary.confusion.is_some();
        let label = |label: f32| match has_classes {
            true => summary.classes[label as usize].name.into(),
            false => digits.value(label.into()),
        };
        let weight = |weight| match has_classes {
            true => Percent::whole(weight).to_string(),
            false => digits.value(weight),
        };
        let line =
            |m: &Mistake| (Count(m.row), label(m.given), label(m.predicted), weight(m.weight));
        Self { lines: mistakes.worst.iter().map(line).collect(), has_classes }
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
    worst: Vec<Mistake>,
}

impl Mistakes {
    pub fn add_batch(&mut self, model: &Model, batch: &Batch) -> Result<(), Error> {
        let truths = match &batch.truth {
            Some(Truth::Classes(labels)) => labels.iter().copied().map(f32::from).collect(),
            Some(Truth::Values(values)) => values.clone(),
            None => Vec::new(),
        };
        let answers = model.predict(&batch.values, |answer| {
            let answer = answer.best_guess();
            answer
                .value()
                .map_or((answer.class as f32, Some(answer.confidence())), |value| (value, None))
        })?;
        for ((row, given), &(predicted, confidence)) in (self.rows + 1..).zip(truths).zip(&answers)
        {
            let weight = match confidence {
                Some(confidence) => f64::from(confidence) / f64::from(Prediction::CERTAIN),
                None => (f64::from(predicted) - f64::from(given)).abs(),
            };
            if given != predicted {
                self.worst.push(Mistake { row, given, predicted, weight });
            }
        }
        self.worst.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.worst.truncate(MAX_LISTED);
        self.rows += answers.len() as u64;
        Ok(())
    }
}
