//! Any task's results in one form, which the terminal, JSON and the report each render.

use serde_json::{Value, json};

use super::figure::{Figure, Kind, by_key};
use super::{Clusters, Confusion, Tally};

#[derive(Default)]
pub(crate) struct Summary<'a> {
    /// How many were scored.
    pub count: u64,
    /// What they are, if not the model's rows or windows.
    pub counted: Option<&'static str>,
    /// The chief figures in one line.
    pub headline: String,
    /// The figure that sizes are compared by, and that training says what to expect of.
    pub main: Figure,
    pub standard_error: f64,
    /// The figures that have a range, and that two models are compared by.
    pub measured: Vec<Measured<'a>>,
    /// The share that a build can be held to.
    pub floor: Figure,
    /// Counts, each with the words that follow it. They open the report.
    pub findings: Vec<[String; 2]>,
    /// In the order in which the report explains them.
    pub figures: Vec<Figure>,
    /// The figures that need a sample rate. Only an evaluation's JSON has them.
    pub timed: Vec<Figure>,
    /// The keys that only JSON has.
    pub details: Value,
    pub classes: Vec<Row<'a>>,
    /// Sentences that follow the table of classes on a terminal.
    pub remarks: Vec<String>,
    /// What each of `classes` was taken for, where every input has one answer.
    pub confusion: Option<&'a Confusion>,
    /// The decimals that a regression's targets were written with.
    pub decimals: Option<usize>,
    /// The worst first. Empty unless the data was read with groups.
    pub groups: Vec<Row<'a>>,
}

impl Summary<'_> {
    /// The object that `eval --json` and `train --json` share.
    pub fn to_json(&self) -> Value {
        let mut all = by_key(&self.figures);
        all.extend(self.details.as_object().cloned().unwrap_or_default());
        if let Some(worst) = self.groups.first() {
            all.insert("groups".into(), self.groups.iter().map(Row::to_json).collect());
            all.insert("worst_group".into(), worst.name.into());
        }
        all.into()
    }
}

/// A class or a group in a table. All the rows of a table have the same figures.
pub(crate) struct Row<'a> {
    pub name: &'a str,
    /// First the count that the others rest on, and last the one that sums them up.
    pub figures: Vec<Figure>,
}

impl Row<'_> {
    fn to_json(&self) -> Value {
        [("name".into(), json!(self.name))].into_iter().chain(by_key(&self.figures)).collect()
    }
}

/// A row for each named group, the worst first. `figures` is given its cases and their mean error.
pub(super) fn group_table(
    errors: &Clusters,
    figures: impl Fn(u64, f64) -> [Figure; 2],
) -> Vec<Row<'_>> {
    let row = |(name, tally): (_, Tally)| Row {
        name,
        figures: figures(tally.cases as u64, tally.mean()).into(),
    };
    errors.groups().into_iter().map(row).collect()
}

/// A figure that is the mean of some errors, or one less that.
pub(crate) struct Measured<'a> {
    pub kind: Kind,
    pub errors: &'a Clusters,
}

/// The standard error of a share of `count` cases. One more case of each kind (Laplace's rule) keeps
/// a perfect score from looking certain.
pub(super) fn share_error(share: f64, count: u64) -> f64 {
    let count = count as f64;
    let smoothed = (share * count + 1.0) / (count + 2.0);
    (smoothed * (1.0 - smoothed) / count).sqrt()
}
