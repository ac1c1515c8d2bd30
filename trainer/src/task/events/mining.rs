//! Hard-negative mining: finding the background that a first classifier takes for events.

use rayon::prelude::*;

use super::Events;
use crate::error::Error;
use crate::front;
use crate::model::predict_each;
use crate::search::Trained;

/// The first fit sees this many windows of the background for each of an event, and at least so many.
/// The second sees up to as many hard ones again.
const BACKGROUND_PER_EVENT: usize = 2;
const LEAST_BACKGROUND: usize = 1000;
/// A window of the background is hard if it gets a lower probability than this.
const UNSURE: u16 = u16::MAX / 10 * 9;

impl Events<'_> {
    /// Fits every window of an event and a sample of the background, and then again with the hard negatives.
    pub(super) fn fit_classifier(&self) -> Result<Trained, Error> {
        let (data, background) = (self.run.data, self.timeline.background);
        let (mut unseen, events): (Vec<usize>, Vec<usize>) =
            (0..data.rows()).partition(|&row| data.target.stratum(row) == background);
        let allowed = (BACKGROUND_PER_EVENT * events.len()).max(LEAST_BACKGROUND);
        let mut rows = [self.run.thin(&unseen, allowed), events].concat();
        rows.sort_unstable();
        let first = front::fit(self.run, &self.goal(), None, &rows)?;
        unseen.retain(|row| rows.binary_search(row).is_err());
        let hard = self.hard_negatives(&unseen, &first)?;
        if hard.is_empty() {
            return Ok(first);
        }
        rows.extend(hard.into_iter().take(allowed));
        rows.sort_unstable();
        front::fit(self.run, &self.goal(), None, &rows)
    }

    /// The hard ones among the background's `rows`, the hardest first. Each is judged by a model that did
    /// not train on its recording, where there is one.
    fn hard_negatives(&self, rows: &[usize], first: &Trained) -> Result<Vec<usize>, Error> {
        let (data, background) = (self.run.data, self.timeline.background);
        let groups = data.groups.as_ref().expect("windows have groups");
        let whole = first.pipeline.untested()?.of_frames();
        let folds = &first.fold_models;
        let judge = |row: usize| {
            folds
                .iter()
                .position(|fold| fold.held_out.contains(&groups[row]))
                .unwrap_or(folds.len())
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
}
