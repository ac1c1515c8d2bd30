//! Hard-negative mining: finding the background that a first classifier takes for events.

use rayon::prelude::*;

use crate::data::Dataset;
use crate::error::Error;
use crate::model::predict_each;
use crate::search::Trained;

/// A window of the background is hard if it gets a lower probability than this.
const UNSURE: u16 = u16::MAX / 10 * 9;

/// The hard ones among the background's `rows`, the hardest first. Each is judged by a model that did
/// not train on its recording, where there is one.
pub fn hard_negatives(
    data: &Dataset,
    background: usize,
    rows: &[usize],
    first: &Trained,
) -> Result<Vec<usize>, Error> {
    let groups = data.groups.as_ref().expect("windows have groups");
    let whole = first.pipeline.untested()?;
    let folds = &first.fold_models;
    let judge = |row: usize| {
        folds.iter().position(|fold| fold.held_out.contains(&groups[row])).unwrap_or(folds.len())
    };
    let mut hard = Vec::new();
    for (at, model) in folds.iter().map(|fold| &fold.model).chain([&whole]).enumerate() {
        let rows = Vec::from_iter(rows.iter().copied().filter(|&row| judge(row) == at));
        let windows = rows.par_iter().map(|&row| data.row(row));
        let probabilities = predict_each(&model.runtime(), windows, |answer| {
            answer.probabilities().nth(background).unwrap_or(0)
        })?;
        let judged = probabilities.into_iter().zip(rows);
        hard.extend(judged.filter(|&(probability, _)| probability < UNSURE));
    }
    hard.sort_unstable();
    Ok(hard.into_iter().map(|(_, row)| row).collect())
}
