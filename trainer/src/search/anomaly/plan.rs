//! What an anomaly model can watch within its budget, and how many patterns that leaves room for.

use nalgebra::DMatrix;
use tinytwin_runtime::internal::format::{MAX_INT_DIMS, MAX_INT_RANK};

use super::Settings;
use crate::budget::largest;
use crate::data::Dataset;
use crate::diagnostic::Setting;
use crate::encode::{Draft, Metadata, Ruler};
use crate::error::Error;
use crate::fit::scale::Scaler;
use crate::front::{Front, List, watch};
use crate::math::{View, product};
use crate::settings::Budget;

/// The size of a model that has no budget.
const USUAL_BYTES: usize = 4096;
/// More patterns than one for this many rows only learn their noise.
const ROWS_PER_PATTERN: usize = 4;
/// A richer list of features must leave room for this many patterns, and any feature for this many.
const RANK_BEFORE_DETAIL: usize = 12;
const RANK_BEFORE_FEATURES: usize = 3;
/// Points lie within this many spreads of the median, and so many of them show which features are needed.
const REACH: f64 = 16.0;
const COMPARED_ROWS: usize = 2000;

pub struct Plan {
    /// The rows in use, as the model's inputs.
    pub table: Dataset,
    pub scaler: Scaler,
    pub metadata: Metadata,
    pub rank: usize,
    /// The features that there was no room for.
    pub unwatched: usize,
}

struct Room<'a> {
    data: &'a Dataset,
    budget: Budget,
}

impl Room<'_> {
    fn metadata(&self, front: Option<&Front>, bytes: Option<usize>) -> Metadata {
        let allowance = Budget { bytes: bytes.or(Some(USUAL_BYTES)), ..self.budget }.for_names();
        Metadata::new(self.data, allowance, front)
    }

    /// Fails with the least budget or cap that would do.
    fn admit(&self, draft: &Draft, front: Option<&Front>) -> Result<(), Error> {
        self.budget.admit(|bytes| draft.size(&self.metadata(front, Some(bytes))))?;
        self.budget.check_caps(draft, &self.metadata(front, self.budget.bytes))
    }

    /// The first of the lists of window features that fits.
    fn front(&self, catalogue: &Front, rank: usize, most: usize) -> Front {
        let front = |list: List| Front { field: catalogue.field.clone(), list: Some(list) };
        let fits = |list: &List, count: usize, rank: usize| {
            let draft = Ruler::dearest(&Scaler::dearest(count.min(MAX_INT_DIMS)), rank);
            self.admit(&draft, Some(&front(list.clone()))).is_ok()
        };
        let [rich, plain] = watch::lists(&catalogue.window());
        let whole = |list: &&List, least: usize| fits(list, list.features.len(), rank.min(least));
        let richest = rich.iter().filter(|list| list.features.len() <= most);
        let chosen = (richest.into_iter().find(|list| whole(list, RANK_BEFORE_DETAIL)))
            .or_else(|| plain.iter().find(|list| whole(list, RANK_BEFORE_FEATURES)))
            .or_else(|| plain.iter().find(|list| fits(list, 1, 1)));
        front(chosen.unwrap_or(&plain[plain.len() - 1]).clone())
    }
}

impl Plan {
    pub fn new(
        data: &Dataset,
        rows: &[usize],
        budget: Budget,
        settings: &Settings,
    ) -> Result<Self, Error> {
        // A rank that is asked for sets the size, unless a budget does.
        let bytes = budget.bytes.or(settings.rank.is_none().then_some(USUAL_BYTES));
        let room = Room { data, budget: Budget { bytes, ..budget } };
        let wanted =
            settings.rank.unwrap_or(rows.len().div_ceil(ROWS_PER_PATTERN)).min(MAX_INT_RANK);
        let most = settings.features.unwrap_or(usize::MAX).min(MAX_INT_DIMS);
        let front = data
            .framing()
            .map(|framing| room.front(&Front::catalogue(data, framing), wanted, most));
        let front = front.as_ref();
        let values = match front {
            Some(front) => front.tabulate(rows.len(), |at| data.row(rows[at])),
            None => rows.iter().flat_map(|&row| data.row(row)).copied().collect(),
        };
        let table = data.described(rows, values)?;
        let room = Room { data: &table, ..room };

        let all = Scaler::watching(&table).reaching(REACH);
        let some = Vec::from_iter((0..table.rows()).step_by(table.rows().div_ceil(COMPARED_ROWS)));
        let order = by_need(all.points(&table, &some), most);
        let draft = |count: usize, rank| Ruler::dearest(&all.keeping(&order[..count]), rank);
        let least = settings.rank.unwrap_or(1);
        room.admit(&draft(1, least), front)?;
        let fits = |count, rank| room.admit(&draft(count, rank), front).is_ok();
        let modest = wanted.min(RANK_BEFORE_FEATURES).max(least);
        let count = largest(1..=order.len(), |count| fits(count, modest)).unwrap_or(1);
        if settings.features.is_some() && front.is_none() && count < order.len() {
            return Err(
                Setting::FEATURES.refused(format!("can be at most {count} within these limits"))
            );
        }
        Ok(Self {
            scaler: all.keeping(&order[..count]),
            metadata: room.metadata(front, bytes),
            rank: largest(least..=wanted, |rank| fits(count, rank)).unwrap_or(least),
            unwatched: table.features - count,
            table,
        })
    }
}

/// Up to `most` features, as pivots of their covariance: each is the one that the earlier explain least.
fn by_need(mut points: DMatrix<f64>, most: usize) -> Vec<usize> {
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
