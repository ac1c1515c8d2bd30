//! Rows whose labels deserve a second look.

use askama::Template;
use tinytwin_runtime::Prediction;

use super::Context;
use super::names::Where;
use super::numbers::{Count, Percent};
use crate::data::{Batch, Place, Truth};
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

/// The [`WorstRows`] that an evaluation met.
#[derive(Template)]
#[template(path = "disagreements.html")]
pub(super) struct Disagreements {
    /// For each mistake: its place, the label, the answer and its weight.
    lines: Vec<(Where, String, String, String)>,
    has_classes: bool,
}

impl Disagreements {
    pub fn new(page: &Context, mistakes: &WorstRows) -> Self {
        let Context { summary, digits, .. } = page;
        let has_classes = summary.confusion.is_some();
        let label = |label: f32| match has_classes {
            true => summary.classes[label as usize].name.into(),
            false => digits.value(label.into()),
        };
        let weight = |weight| match has_classes {
            true => Percent::whole(weight).to_string(),
            false => digits.value(weight),
        };
        let line = |m: &Mistake| {
            (Where::of(page, &m.place), label(m.given), label(m.predicted), weight(m.weight))
        };
        Self { lines: mistakes.worst.iter().map(line).collect(), has_classes }
    }
}

#[derive(Clone, Debug)]
struct Mistake {
    place: Place,
    /// A value, or a class's index.
    given: f32,
    predicted: f32,
    /// The model's confidence, or the size of a regression's error.
    weight: f64,
}

/// The rows on which a finished model most firmly disagrees with the label.
#[derive(Clone, Debug, Default)]
pub(super) struct WorstRows {
    worst: Vec<Mistake>,
}

impl WorstRows {
    pub fn add_batch(&mut self, model: &Model, batch: &Batch) -> Result<(), Error> {
        let truths: Vec<f32> = match &batch.truth {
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
        for (at, (given, (predicted, confidence))) in truths.into_iter().zip(answers).enumerate() {
            let weight = match confidence {
                Some(confidence) => f64::from(confidence) / f64::from(Prediction::CERTAIN),
                None => (f64::from(predicted) - f64::from(given)).abs(),
            };
            let rank = self.worst.partition_point(|other| other.weight >= weight);
            if given != predicted && rank < MAX_LISTED {
                self.worst
                    .insert(rank, Mistake { place: batch.place(at), given, predicted, weight });
                self.worst.truncate(MAX_LISTED);
            }
        }
        Ok(())
    }
}
