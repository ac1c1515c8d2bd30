//! The hyperparameters that fit in one size of file, within the caps.

use tinytwin_runtime::internal::format::{MAX_INT_DIMS, MAX_INT_RANK, MAX_INT_USED};

use super::{FeatureRanking, Hyperparameters};
use crate::budget::largest;
use crate::fit::scale::Scaler;
use crate::pipeline::{Pipeline, PipelineBuilder};
use crate::search::{Fold, Problem};
use crate::settings::{Budget, Core, Params};

/// A model keeps at least this many features, if the data has them.
const MIN_FEATURES: usize = 6;
/// With fewer bytes than this for each feature, a byte saved on each is worth some resolution.
const TIGHT_BYTES: usize = 100;
/// The twin solver holds four rank × rank matrices of f64 for each class, on each of four threads.
const SOLVER_BYTES: f64 = 128.0;
/// More basis vectors than one for this many rows only memorise them.
const ROWS_PER_VECTOR: usize = 3;

/// About how many weights a file of `size` has room for, within the caps.
pub fn room(params: &Params, size: usize, takes_windows: bool) -> usize {
    let bytes_each = if params.is_integer() { 1 } else { size_of::<f32>() };
    params.budget.of_size(size).weights(bytes_each, takes_windows)
}

/// The fewest basis vectors that are worth having.
pub fn least_rank(params: &Params, classes: usize) -> usize {
    params.basis.rank.unwrap_or(classes.clamp(2, 4))
}

#[derive(Clone)]
pub struct SearchSpace<'a> {
    pub problem: &'a Problem<'a>,
    pub params: &'a Params,
    /// The most bytes that the file may take.
    pub size: usize,
    pub builder: PipelineBuilder,
    pub ranking: &'a FeatureRanking,
    /// The ranking that each fold made of its own rows. If there are none, all use the one above.
    of_folds: &'a [FeatureRanking],
    pub folds: &'a [Fold],
}

impl<'a> SearchSpace<'a> {
    pub fn new(problem: &'a Problem<'a>, size: usize, ranking: &'a FeatureRanking) -> Self {
        let (params, builder) = (problem.run.params, problem.builder(size));
        Self { problem, params, size, builder, ranking, of_folds: &[], folds: &[] }
    }

    /// Validated on `folds`, which each have their own ranking.
    pub fn with_folds(self, folds: &'a [Fold], of_folds: &'a [FeatureRanking]) -> Self {
        Self { folds, of_folds, ..self }
    }

    /// The space that knows only what one fold trains on.
    pub fn of_fold(&self, fold: usize) -> Self {
        let ranking = self.of_folds.get(fold).unwrap_or(self.ranking);
        Self { ranking, of_folds: &[], ..self.clone() }
    }

    pub fn room(&self) -> usize {
        room(self.params, self.size, self.problem.front.is_some())
    }

    pub fn least_rank(&self) -> usize {
        least_rank(self.params, self.problem.objective.classes())
    }

    fn budget(&self) -> Budget {
        self.params.budget.of_size(self.size)
    }

    /// With the user's choices put in.
    pub fn settle(&self, hyper: Hyperparameters) -> Hyperparameters {
        let usable = self.ranking.order.len().min(MAX_INT_USED);
        hyper.overridden_by(self.params, usable, &*self.problem.objective)
    }

    pub fn scaler(&self, hyper: &Hyperparameters) -> Scaler {
        self.stored(&Scaler::saturating(&self.problem.profiles, hyper.scale), hyper.features)
    }

    /// The most useful `features` of a scaler of `all`. Only those have a say in how they are stored.
    fn stored(&self, all: &Scaler, features: usize) -> Scaler {
        let Problem { profiles, run, .. } = self.problem;
        let scaler = all.keeping(&self.ranking.order[..features]);
        // The centres stand in for missing readings, so they stay exact if the data has any.
        let save_bytes = self.params.budget.bytes.is_some()
            && !run.data.has_filled_cells()
            && profiles.len() * TIGHT_BYTES > self.size;
        if self.params.is_integer() { scaler.on_integer_steps(save_bytes) } else { scaler }
    }

    /// An unfitted pipeline that costs as much as any that is fitted.
    fn pipeline(&self, hyper: &Hyperparameters, scaler: &Scaler, rank: usize) -> Pipeline {
        self.builder.build(&hyper.shape(self.params, &*self.problem.objective, rank).zeroed(scaler))
    }

    /// With as many of the features as leave room for `rank` basis vectors, or with one.
    pub fn filled(&self, hyper: Hyperparameters, rank: usize) -> Hyperparameters {
        let hyper = self.settle(hyper);
        let with = |features: usize| {
            let projection = hyper.projection.map(|dims| dims.min(features));
            Hyperparameters { features, projection, ..hyper }
        };
        let all = Scaler::saturating(&self.problem.profiles, hyper.scale);
        let fits = |features| {
            let (hyper, scaler) = (with(features), self.stored(&all, features));
            hyper.dims() <= MAX_INT_DIMS
                && self.budget().admits(&self.pipeline(&hyper, &scaler, rank))
        };
        with(largest(1..=hyper.features, fits).unwrap_or(1))
    }

    /// About what such a model takes on a core.
    pub fn instructions(&self, hyper: Hyperparameters, core: Core) -> u64 {
        let hyper = self.realised(hyper);
        let rank = self.rank(&hyper).unwrap_or(self.least_rank());
        let model = self.pipeline(&hyper, &self.scaler(&hyper), rank).untested();
        model.map_or(u64::MAX, |model| {
            Budget { core, ..Budget::default() }.estimate(&model).instructions
        })
    }

    /// What is fitted for `hyper`. Features that a teacher chose differ in size from fold to fold, so
    /// there they take what the basis leaves.
    pub fn realised(&self, hyper: Hyperparameters) -> Hyperparameters {
        match self.ranking.teacher {
            Some(_) => self.filled(hyper, hyper.max_rank.clamp(self.least_rank(), MAX_INT_RANK)),
            None => hyper,
        }
    }

    /// The rank within the budget; `None` if not even the least fits.
    pub fn rank(&self, hyper: &Hyperparameters) -> Option<usize> {
        if hyper.dims() > MAX_INT_DIMS {
            return None;
        }
        let (rows, classes) = (self.problem.run.data.rows(), self.problem.objective.classes());
        let affordable =
            (self.problem.run.memory() as f64 / SOLVER_BYTES / classes.max(1) as f64).sqrt();
        let useful = (rows / ROWS_PER_VECTOR).max(2 * classes);
        let most =
            self.params.basis.rank.unwrap_or(MAX_INT_RANK.min(affordable as usize).min(useful));
        let (scaler, least) = (self.scaler(hyper), self.least_rank());
        let pipeline = |rank| self.pipeline(hyper, &scaler, rank);
        let largest = self.budget().largest(least..=most.max(least), pipeline)?;
        Some(largest.min(hyper.max_rank).max(least))
    }

    /// The smallest model that is worth having. `None` if the user's choices leave too many dimensions.
    pub fn least(&self) -> Option<(Hyperparameters, Pipeline)> {
        let first = Hyperparameters::first(MIN_FEATURES, &*self.problem.objective);
        let shapes =
            [None, Some(2)].map(|projection| self.settle(Hyperparameters { projection, ..first }));
        let built = |hyper| (hyper, self.pipeline(&hyper, &self.scaler(&hyper), self.least_rank()));
        let possible = shapes.into_iter().filter(|hyper| hyper.dims() <= MAX_INT_DIMS);
        possible.map(built).min_by_key(|(_, pipeline)| pipeline.max_size())
    }
}
