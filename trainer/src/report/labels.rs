//! Rows whose labels deserve a second look.

use std::cmp::Reverse;

use tinytwin_runtime::Prediction;

use super::html::{Page, count, name, percent};
use crate::data::{Batch, Truth};
use crate::{Error, Model};

const LISTED: usize = 12;

#[derive(Clone, Debug)]
struct Mistake {
    /// Counted from 1 through all the files, as the lines that `predict` prints are.
    row: u64,
    given: usize,
    predicted: usize,
    confidence: u16,
}

/// The rows on which a model most firmly disagrees with the label.
#[derive(Clone, Debug, Default)]
pub(super) struct Mistakes {
    rows: u64,
    firmest: Vec<Mistake>,
}

impl Mistakes {
    pub fn add_batch(&mut self, model: &Model, batch: &Batch) -> Result<(), Error> {
        if let Some(Truth::Classes(labels)) = &batch.truth {
            let answers =
                model.predict(&batch.values, |answer| (answer.class, answer.confidence()))?;
            for ((row, &given), (predicted, confidence)) in
                (self.rows + 1..).zip(labels).zip(answers)
            {
                if usize::from(given) != predicted {
                    self.firmest.push(Mistake { row, given: given.into(), predicted, confidence });
                }
            }
            self.firmest.sort_by_key(|mistake| Reverse(mistake.confidence));
            self.firmest.truncate(LISTED);
        }
        self.rows += (batch.values.len() / model.runtime().features()) as u64;
        Ok(())
    }

    pub fn draw(&self, page: &mut Page, classes: &[String]) {
        if self.firmest.is_empty() {
            return page.section("Suspect rows", "The model agrees with every label.", |_| ());
        }
        let row = |mistake: &Mistake| {
            format!(
                "<td class=n>{}<td>{}<td>{}<td class=n>{}",
                count(mistake.row),
                name(&classes[mistake.given]),
                name(&classes[mistake.predicted]),
                percent(f64::from(mistake.confidence) / f64::from(Prediction::CERTAIN))
            )
        };
        let caption = "Where the model is surest that the label is wrong. Rows count from 1, as the \
            lines of <code>predict</code> do. <code>audit</code> gives files and lines.";
        page.section("Suspect rows", caption, |page| {
            let head = "<th class=n>row<th>labelled<th>predicted<th class=n>confidence";
            page.table(head, self.firmest.iter().map(row));
        });
    }
}
