//! Finding rows whose labels are probably wrong.

use serde::Serialize;

use crate::data::{Dataset, Target};
use crate::math::statistics::robust_deviation;
use crate::search::verdict::Answer;
use crate::search::{Problem, compact};
use crate::{Error, Params, Progress};

/// A target is suspect this many robust deviations from its estimate. Real errors have heavy tails.
const OUTLIER_DEVIATIONS: f64 = 6.0;

/// A row whose label is contradicted by a model that did not train on it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// The row's index in the data.
    #[serde(skip)]
    pub row: usize,
    /// The file that it came from.
    pub file: String,
    /// Its line there, counted from 1.
    pub line: u64,
    /// Its label or target value.
    pub given: String,
    /// The likeliest label, or the estimated value.
    pub suggested: String,
    /// The probability that the given label is wrong, above one half. For regression, the error in
    /// robust deviations, above 6.
    pub score: f64,
}

/// Lists the suspect rows, most suspect first. Each row is judged by one of five models, which was
/// trained on the other four fifths. Of `params`, only the seed, the class weights and the memory apply.
pub fn audit(
    data: &Dataset,
    params: &Params,
    progress: &dyn Progress,
) -> Result<Vec<Suspect>, Error> {
    let params = Params {
        seed: params.seed,
        balanced: params.balanced,
        max_memory: params.max_memory,
        ..Params::default()
    };
    let windows = data.framing.map(|framing| crate::front::tabulate(data, framing)).transpose()?;
    let problem =
        Problem::new(windows.as_ref().map_or(data, |(table, _)| table), &params, 0, progress)?;
    let verdict = compact::cross_validate(&problem)?;
    let suspect = |answer: &Answer, given: String, suggested: String, score: f64| {
        let (file, line) = data.origin(answer.row);
        Suspect { row: answer.row, file: file.into(), line, given, suggested, score }
    };
    let mut suspects: Vec<Suspect> = match &data.target {
        Target::Classes { names, labels } => {
            let doubted = |answer: &Answer| {
                let label = usize::from(labels[answer.row]);
                let doubt = verdict.softmax.doubt(&answer.scores, label);
                (answer.class != label && doubt > 0.5).then(|| {
                    suspect(answer, names[label].clone(), names[answer.class].clone(), doubt)
                })
            };
            verdict.answers.iter().filter_map(doubted).collect()
        }
        Target::Values(values) => {
            let error =
                |answer: &Answer| f64::from(answer.scores[0]) - f64::from(values[answer.row]);
            let deviation = robust_deviation(verdict.answers.iter().map(error)).max(1e-30);
            let outlying = |answer: &Answer| {
                let score = error(answer).abs() / deviation;
                (score > OUTLIER_DEVIATIONS).then(|| {
                    suspect(
                        answer,
                        values[answer.row].to_string(),
                        answer.scores[0].to_string(),
                        score,
                    )
                })
            };
            verdict.answers.iter().filter_map(outlying).collect()
        }
    };
    suspects.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.row.cmp(&b.row)));
    Ok(suspects)
}
