//! What a tally says of itself. Text, JSON and the report each render this, whatever the task.

use serde::Serialize;
use serde_json::Value;

use super::Confusion;
use super::figure::{Figure, by_key};

/// It serialises as the figures of `eval --json`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary<'a> {
    /// How many were scored.
    #[serde(skip)]
    pub count: u64,
    /// What they are, if not the model's rows or windows.
    #[serde(skip)]
    pub counted: Option<&'static str>,
    /// The chief figures in one line.
    #[serde(skip)]
    pub headline: String,
    /// The figure that sizes are compared by, and that training says what to expect of.
    #[serde(skip)]
    pub main: Figure,
    #[serde(skip)]
    pub standard_error: f64,
    /// In the order in which the report explains them.
    #[serde(flatten, serialize_with = "by_key")]
    pub figures: Vec<Figure>,
    /// The figures that need a sample rate. Only an evaluation's JSON has them.
    #[serde(skip)]
    pub timed: Vec<Figure>,
    /// The keys that only JSON has.
    #[serde(flatten)]
    pub details: Value,
    #[serde(skip)]
    pub classes: Vec<Row<'a>>,
    /// Sentences that follow the table of classes on a terminal.
    #[serde(skip)]
    pub remarks: Vec<String>,
    /// What each of `classes` was taken for, where every input has one answer.
    #[serde(skip)]
    pub confusion: Option<&'a Confusion>,
    /// The decimals that a regression's targets were written with.
    #[serde(skip)]
    pub decimals: Option<usize>,
    /// The worst first. Empty unless the data was read with groups.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Row<'a>>,
}

impl Summary<'_> {
    /// With nothing but the main figure.
    pub(super) fn new(count: u64, main: Figure, standard_error: f64) -> Self {
        Self {
            count,
            counted: None,
            headline: main.to_string(),
            main,
            standard_error,
            figures: Vec::new(),
            timed: Vec::new(),
            details: Value::Null,
            classes: Vec::new(),
            remarks: Vec::new(),
            confusion: None,
            decimals: None,
            groups: Vec::new(),
        }
    }
}

/// A class or a group in a table. All the rows of a table have the same figures.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Row<'a> {
    pub name: &'a str,
    /// First the count that the others rest on, and last the one that sums them up.
    #[serde(flatten, serialize_with = "by_key")]
    pub figures: Vec<Figure>,
}

/// The standard error of a share of `count` cases. One more case of each kind (Laplace's rule) keeps
/// a perfect score from looking certain.
pub(super) fn share_error(share: f64, count: u64) -> f64 {
    let count = count as f64;
    let smoothed = (share * count + 1.0) / (count + 2.0);
    (smoothed * (1.0 - smoothed) / count).sqrt()
}
