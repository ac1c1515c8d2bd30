//! Rows whose labels deserve a second look.

use std::path::Path;

use tinytwin_runtime::Prediction;

use super::html::{Page, Text, count, name, number, percent};
use crate::data::{Batch, Truth};
use crate::{Error, Model, Suspect};

const HEADING: &str = "Suspect rows";
const LISTED: usize = 12;

/// What [`audit`](crate::audit) found in the training data.
pub(super) fn audited(page: &mut Page, suspects: &[Suspect], is_regression: bool) {
    if suspects.is_empty() {
        return page.section(HEADING, "No row looks wrongly labelled.", |_| ());
    }
    let row = |suspect: &Suspect| {
        let file = Path::new(&suspect.file).file_name().unwrap_or_default().to_string_lossy();
        format!(
            "<td><bdi title=\"{}\">{}</bdi><td class=n>{}<td>{}<td>{}<td class=n>{}",
            Text(&suspect.file),
            Text(&file),
            suspect.line,
            name(&suspect.given),
            name(&suspect.suggested),
            if is_regression { format!("{:.1}", suspect.score) } else { percent(suspect.score) }
        )
    };
    let mut caption = String::from("Labels that a model trained on the other rows contradicts.");
    if suspects.len() > LISTED {
        caption += &format!(" <code>audit</code> lists all {}.", count(suspects.len() as u64));
    }
    let score = if is_regression { "deviations" } else { "doubt" };
    page.section(HEADING, &caption, |page| {
        let head = format!("<th>file<th class=n>line<th>labelled<th>probably<th class=n>{score}");
        page.table(&head, suspects.iter().take(LISTED).map(row));
    });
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

    /// `classes` is empty for regression.
    pub fn draw(&self, page: &mut Page, classes: &[String]) {
        if self.firmest.is_empty() {
            return page.section(HEADING, "The model agrees with every label.", |_| ());
        }
        let label = |target: f32| {
            classes.get(target as usize).map_or_else(|| number(target.into()), |class| name(class))
        };
        let (measure, shown): (_, fn(f64) -> String) =
            if classes.is_empty() { ("error", number) } else { ("confidence", percent) };
        let row = |mistake: &Mistake| {
            format!(
                "<td class=n>{}<td>{}<td>{}<td class=n>{}",
                count(mistake.row),
                label(mistake.given),
                label(mistake.predicted),
                shown(mistake.weight)
            )
        };
        let caption = "Where the model disagrees most with the label. Rows count from 1, as the \
            lines of <code>predict</code> do. <code>audit</code> gives files and lines.";
        page.section(HEADING, caption, |page| {
            let head = format!("<th class=n>row<th>labelled<th>predicted<th class=n>{measure}");
            page.table(&head, self.firmest.iter().map(row));
        });
    }
}
