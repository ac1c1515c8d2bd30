//! What an anomaly model can watch within its budget, and how many patterns that leaves room for.

use std::sync::Arc;

use nalgebra::DMatrix;
use rayon::prelude::*;
use tinytwin_runtime::internal::format::{MAX_INT_DIMS, MAX_INT_RANK};

use super::features::rich_and_plain;
use super::quantiser::Detector;
use crate::data::Dataset;
use crate::diagnostic::Setting;
use crate::diagnostic::text::counted;
use crate::error::Error;
use crate::fit::scale::Scaler;
use crate::front::listed::Listed;
use crate::front::sampling::Sampling;
use crate::math::{View, product};
use crate::model::predict_each;
use crate::pipeline::{Pipeline, PipelineBuilder, TaskHead};
use crate::search::{FOLDS, Run};
use crate::settings::Budget;

/// Two for each fold.
pub const MIN_ROWS: usize = 2 * FOLDS;
/// The size of a model that has no budget.
const USUAL_BYTES: usize = 4096;
/// More patterns than one for this many rows only learn their noise.
const ROWS_PER_PATTERN: usize = 4;
/// A richer list of features must leave room for this many patterns, and any feature for this many.
const RANK_BEFORE_DETAIL: usize = 12;
const RANK_BEFORE_FEATURES: usize = 3;
/// Points saturate this many spreads from the median, so that no glitch outweighs a feature.
const REACH: f64 = 16.0;
/// The rows on which features are compared.
const COMPARED_ROWS: usize = 2000;

pub struct Plan {
    /// The rows in use, as the model's inputs.
    pub table: Dataset,
    /// Of the features that there is room for.
    pub scaler: Scaler,
    /// The most patterns.
    pub rank: usize,
    front: Option<Listed>,
    budget: Budget,
}

impl Plan {
    /// For some `rows` of the data. Fails if not even the smallest model fits.
    pub fn new(run: Run, rows: &[usize]) -> Result<Self, Error> {
        let (data, asked_rank, asked_features) =
            (run.data, run.params.basis.rank, run.params.inputs.features);
        if rows.len() < MIN_ROWS {
            let rows = counted(rows.len(), if data.framing().is_some() { "window" } else { "row" });
            let cause = format!(
                "{rows} cannot show what is normal; record at least {MIN_ROWS}, and hundreds if you can"
            );
            return Err(Error::Unlearnable(cause.into()));
        }
        // A rank that is asked for sets the size, unless a budget does.
        let bytes = run.params.budget.bytes.or(asked_rank.is_none().then_some(USUAL_BYTES));
        let budget = Budget { bytes, ..run.params.budget };
        let wanted = asked_rank.unwrap_or(rows.len().div_ceil(ROWS_PER_PATTERN)).min(MAX_INT_RANK);
        let most = asked_features.unwrap_or(MAX_INT_DIMS);

        let sampling = data.framing().map(|framing| Sampling::fit(data, framing)).transpose()?;
        let front =
            sampling.map(|sampling| richest_front_end(data, &sampling, budget, wanted, most));
        let values = match &front {
            Some(front) => front.tabulate(rows.len(), |at| data.row(rows[at])),
            None => rows.iter().flat_map(|&row| data.row(row)).copied().collect(),
        };
        let table = data.described(rows, values)?;

        let all = Scaler::with_constant_features(&table).reaching(REACH);
        let some = Vec::from_iter((0..table.rows()).step_by(table.rows().div_ceil(COMPARED_ROWS)));
        let order = by_residual_variance(all.points(&table, &some), most);
        let pipeline = |count: usize, rank: usize, budget: Budget| {
            let detector = Detector::worst_case(&all.keeping(&order[..count]), rank);
            detector.pipeline(&table, front.as_ref(), budget)
        };
        let least = asked_rank.unwrap_or(1);
        budget.require(|size| {
            pipeline(1, least, Budget { bytes: bytes.and(Some(size)), ..budget })
        })?;
        let modest = wanted.min(RANK_BEFORE_FEATURES).max(least);
        let count =
            budget.largest(1..=order.len(), |count| pipeline(count, modest, budget)).unwrap_or(1);
        let is_cut = asked_features.is_some() && front.is_none() && count < order.len();
        Setting::FEATURES
            .refuse_if(is_cut, format!("can be at most {count} within these limits"))?;
        let rank =
            budget.largest(least..=wanted, |rank| pipeline(count, rank, budget)).unwrap_or(least);
        Ok(Self { scaler: all.keeping(&order[..count]), rank, table, front, budget })
    }

    /// The table's scaled features, a column for each row.
    pub fn points(&self) -> DMatrix<f64> {
        self.scaler.points(&self.table, &Vec::from_iter(0..self.table.rows()))
    }

    pub fn pipeline(&self, detector: &Detector) -> Pipeline {
        detector.pipeline(&self.table, self.front.as_ref(), self.budget)
    }

    /// The runtime's scores for some of the table's rows.
    pub fn scores(&self, detector: &Detector, rows: &[usize]) -> Result<Vec<f64>, Error> {
        let model = detector.pipeline(&self.table, None, self.budget).untested()?;
        let rows = rows.par_iter().map(|&row| self.table.row(row));
        Ok(predict_each(&model.runtime(), rows, |answer| answer.outputs()[0].into())?)
    }
}

impl Detector {
    fn pipeline(&self, data: &Dataset, front: Option<&Listed>, budget: Budget) -> Pipeline {
        let size = budget.bytes.unwrap_or(USUAL_BYTES);
        let front = front.map(|front| Arc::new(front.clone()) as _);
        PipelineBuilder::new(
            data,
            budget.of_size(size),
            size,
            front,
            TaskHead::Anomalies(self.scoring),
        )
        .build(&self.kernel)
    }
}

/// The first list of window features that leaves room for enough of the `wanted` patterns.
fn richest_front_end(
    data: &Dataset,
    sampling: &Sampling,
    budget: Budget,
    wanted: usize,
    most: usize,
) -> Listed {
    let fits = |front: &Listed, count: usize, rank: usize| {
        let detector = Detector::worst_case(&Scaler::worst_case(count.min(MAX_INT_DIMS)), rank);
        budget.admits(&detector.pipeline(data, Some(front), budget))
    };
    let fits_whole =
        |front: &Listed, rank: usize| fits(front, front.features.len(), wanted.min(rank));
    let (rich, plain) = rich_and_plain(sampling, data.sound.is_some());
    let mut short = rich.iter().filter(|front| front.features.len() <= most);
    let found = short
        .find(|front| fits_whole(front, RANK_BEFORE_DETAIL))
        .or_else(|| plain.iter().find(|front| fits_whole(front, RANK_BEFORE_FEATURES)))
        .or_else(|| plain.iter().find(|front| fits(front, 1, 1)));
    found.unwrap_or(&plain[plain.len() - 1]).clone()
}

/// Up to `most` features, as pivots of their covariance: each is the one that the earlier explain least.
fn by_residual_variance(mut points: DMatrix<f64>, most: usize) -> Vec<usize> {
    let (mut order, mut left) = (Vec::new(), Vec::from_iter(0..points.nrows()));
    let means = points.column_mean();
    points.column_iter_mut().for_each(|mut point| point -= &means);
    let mut columns = points.transpose();
    while order.len() < most && !left.is_empty() {
        let spread = |at: &usize| columns.column(left[*at]).norm_squared();
        let at = (0..left.len()).rev().max_by(|a, b| spread(a).total_cmp(&spread(b))).unwrap_or(0);
        let pivot = left.remove(at);
        if let Some(direction) = columns.columns(pivot, 1).try_normalize(1e-9) {
            let along =
                product(View::of(&columns).t(), View::new(direction.as_slice(), direction.len()));
            columns.ger(-1.0, &direction.column(0), &along.column(0), 1.0);
        }
        order.push(pivot);
    }
    order
}
