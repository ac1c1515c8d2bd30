//! Finding rows whose labels are probably wrong.

use serde::Serialize;

use crate::data::Dataset;
use crate::error::Error;
use crate::job::Doubt;
use crate::progress::Progress;
use crate::search::{self, Terms};
use crate::settings::Params;

/// A row whose label is contradicted by a model that did not train on it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SuspectLabel {
    /// The row's index in the data.
    #[serde(skip)]
    pub row: usize,
    /// The file that it came from.
    pub file: String,
    /// Its line there, counted from 1.
    pub line: u64,
    /// Its label or target value.
    pub given: String,
    /// The likeliest label, the estimated value, or what is most out of line in an anomaly.
    pub suggested: String,
    /// The probability that the given label is wrong, above one half. For regression, the error in
    /// robust deviations, above 6. For anomalies, the score of a model that set the row aside.
    pub score: f64,
}

/// Lists the suspect rows, most suspect first. Each row is judged by one of five models, which was
/// trained on the other four fifths. Of `params`, only the seed, the class weights and the memory apply.
/// In normal data, the suspects are the rows that training sets aside.
pub fn audit(
    data: &Dataset,
    params: &Params,
    progress: &dyn Progress,
) -> Result<Vec<SuspectLabel>, Error> {
    let terms = Terms { budget: Default::default(), ..params.terms() };
    let suspect = |Doubt { row, given, suggested, score }| {
        let (file, line) = data.origin(row);
        SuspectLabel { row, file: file.into(), line, given, suggested, score }
    };
    let mut suspects: Vec<SuspectLabel> =
        search::doubts(data, &terms, progress)?.into_iter().map(suspect).collect();
    suspects.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.row.cmp(&b.row)));
    Ok(suspects)
}
