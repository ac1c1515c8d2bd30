//! The hyperparameters of one fit, and the changes to them that the search tries.

use std::iter::once;

use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use crate::fit::Kernel;
use crate::pipeline::kernel::{KernelShape, NumberFormat};
use crate::search::Objective;
use crate::settings::{Params, Pivots, Scale};

/// The dimensions that are tried for a projection.
const DIMS: [usize; 14] = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48];

/// Hyperparameters are compared at no more than this rank, which is quick and ranks them much as any would.
const SEARCH_RANK: usize = 160;

/// A decay of more than one for this many rows would flatten the first model of a tiny table.
const ROWS_PER_DECAY: f64 = 12.0;
/// With this many rows, the search starts from the least decay.
const AMPLE_ROWS: f64 = 2000.0;
/// The factor between the decays that are tried.
const DECAY_STRIDE: f64 = 8.0;
/// And between the ranks.
const RANK_STRIDE: usize = 3;

/// The best projection has about √room / this many dimensions, which leaves some seven basis vectors
/// for each; and it may take this share of the room.
const ROOT_ROOM_PER_DIM: f64 = 2.6;
const PROJECTION_SHARE: f64 = 0.6;
/// What takes one part in this many of the room is cheap.
const CHEAP: usize = 12;
/// With more features than this, basis vectors are too costly without a projection.
const MAX_UNPROJECTED: usize = 32;
/// The fifths of the features that one step keeps.
const KEPT_FIFTHS: usize = 3;
/// The solver is not sensitive to c₃, so the search strides.
const PENALTY_STRIDE: f64 = 20.0;
/// Basis vectors that cannot move need wider kernels to cover the rows.
const UNREFINED_WIDENING: f64 = 3.0;
/// A long fit takes two steps for each row, and a short one a quarter of that, within these bounds.
const LEAST_LONG_STEPS: usize = 600;
const MOST_LONG_STEPS: usize = 12_000;
const LEAST_SHORT_STEPS: usize = 300;
const MOST_SHORT_STEPS: usize = 900;

/// Of refinement. Short fits compare hyperparameters, and long ones are shipped.
#[derive(Clone, Copy)]
pub struct Steps {
    pub short: usize,
    pub long: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hyperparameters {
    pub scale: Scale,
    /// How many features are kept, the most useful first.
    pub features: usize,
    pub projection: Option<usize>,
    /// The rank is what the budget has room for, up to this.
    pub max_rank: usize,
    /// γ times the mean squared distance from a row to its nearest basis vector.
    pub relative_gamma: f64,
    pub guided: bool,
    pub tau: f64,
    /// c₃ for each row.
    pub penalty: f64,
    pub robust: bool,
    pub folded: bool,
    pub refined: bool,
    pub decay: f64,
    pub jitter: f64,
    pub drift: f64,
    pub wide_coefficients: bool,
}

impl Hyperparameters {
    /// The steps of a short fit and of a long one, on this many rows.
    pub fn steps(params: &Params, objective: &dyn Objective, rows: usize) -> Steps {
        let factor = objective.defaults().step_factor;
        let usual = (2 * factor * rows).clamp(factor * LEAST_LONG_STEPS, MOST_LONG_STEPS);
        let long = params.refinement.steps.unwrap_or(usual);
        let short = (long / 4).clamp(LEAST_SHORT_STEPS, factor.min(2) * MOST_SHORT_STEPS).min(long);
        Steps { short, long }
    }

    /// Where the search starts, for `features` usable features.
    pub fn first(features: usize, objective: &dyn Objective) -> Self {
        let defaults = objective.defaults();
        Self {
            scale: Scale::Standard,
            features,
            projection: None,
            max_rank: SEARCH_RANK,
            relative_gamma: 1.0,
            guided: true,
            tau: f64::INFINITY,
            penalty: 1e-4,
            robust: true,
            folded: true,
            refined: true,
            decay: defaults.decay,
            jitter: 0.0,
            drift: 0.0,
            wide_coefficients: defaults.wide_coefficients,
        }
    }

    /// Puts in the user's choices, and makes equal what cannot matter, so that hyperparameters
    /// that would train alike compare equal.
    pub fn overridden_by(self, params: &Params, usable: usize, objective: &dyn Objective) -> Self {
        let Params { inputs, basis, solver, refinement, storage, .. } = params;
        let features = inputs.features.unwrap_or(self.features).clamp(1, usable);
        let truncates = objective.defaults().truncates;
        let refined = refinement.enabled.unwrap_or(self.refined);
        let projection =
            inputs.projection.map_or(self.projection, |dims| (dims > 0).then_some(dims));
        Self {
            scale: inputs.scale.unwrap_or(self.scale),
            features,
            projection: projection.map(|dims| dims.min(features)),
            max_rank: basis.rank.unwrap_or(self.max_rank),
            relative_gamma: if basis.gamma.is_some() { 1.0 } else { self.relative_gamma },
            guided: basis.pivots.map_or(self.guided, |pivots| pivots == Pivots::Guided),
            tau: if truncates { solver.tau.unwrap_or(self.tau) } else { f64::INFINITY },
            penalty: if solver.c3.is_some() { 1.0 } else { self.penalty },
            robust: solver.robust.unwrap_or(self.robust),
            folded: objective.classes() > 2 && storage.fold.unwrap_or(self.folded),
            refined,
            decay: if refined { refinement.decay.unwrap_or(self.decay) } else { 0.0 },
            jitter: if refined { refinement.jitter.unwrap_or(self.jitter) } else { 0.0 },
            drift: if refined { refinement.drift.unwrap_or(self.drift) } else { 0.0 },
            wide_coefficients: params.is_integer()
                && storage.wide_coefficients.unwrap_or(self.wide_coefficients),
        }
    }

    /// The coordinates of a basis vector.
    pub fn dims(&self) -> usize {
        self.projection.unwrap_or(self.features)
    }

    pub fn shape(&self, params: &Params, objective: &dyn Objective, rank: usize) -> KernelShape {
        let Self { projection, folded, wide_coefficients, .. } = *self;
        let int = NumberFormat::Int { wide_coefficients };
        let numbers = if params.is_integer() { int } else { NumberFormat::Float };
        let head = objective.head(folded);
        KernelShape { numbers, kernel: Kernel::Gaussian, projection, rank, head }
    }

    /// No projection, and projections around the size that suits `room` weights.
    pub fn shapes(self, room: usize) -> Vec<Self> {
        let most = ((room as f64).sqrt() / ROOT_ROOM_PER_DIM)
            .min(PROJECTION_SHARE * room as f64 / self.features as f64) as usize;
        // A square projection saves nothing, so it is only worth a try where it is cheap.
        let is_cheap = self.features * self.features * CHEAP <= room;
        let limit = if is_cheap { self.features } else { self.features * 4 / 5 };
        let top = DIMS.partition_point(|&dims| dims <= most.min(limit)).max(1);
        let spaced = DIMS[..top].iter().copied().rev().step_by(2).take(3);
        let projections = spaced.filter(|&dims| dims > 2 || dims == DIMS[top - 1]).map(Some);
        once(None).chain(projections).map(|projection| Self { projection, ..self }).collect()
    }

    /// The next smaller and the next larger projection.
    pub fn other_projections(self) -> Vec<Self> {
        let Some(dims) = self.projection else { return Vec::new() };
        let smaller = DIMS.into_iter().rfind(|&other| other < dims);
        let larger = DIMS.into_iter().find(|&other| other > dims);
        let nearest = smaller.into_iter().chain(larger);
        nearest.map(|dims| Self { projection: Some(dims), ..self }).collect()
    }

    pub fn other_scales(self, heavy_tails: bool) -> Vec<Self> {
        let scales = [Some(Scale::Range), heavy_tails.then_some(Scale::Robust)];
        scales.into_iter().flatten().map(|scale| Self { scale, ..self }).collect()
    }

    /// A wider kernel, and a narrower.
    pub fn other_widths(self) -> Vec<Self> {
        let gammas = [0.4, 2.5].map(|factor| self.relative_gamma * factor);
        gammas.map(|relative_gamma| Self { relative_gamma, ..self }).to_vec()
    }

    /// More jitter, where rows are `gap` apart in each feature.
    pub fn with_more_jitter(self, gap: f64) -> Self {
        let jitter = (self.jitter * 1.5).max(0.5 * gap);
        Self { jitter: (jitter * 1000.0).round() / 1000.0, ..self }
    }

    /// The decay to start from on so many `rows`. The fewer they are, the less they can say about it,
    /// and the sooner a fit learns them by heart.
    pub fn with_decay_for(self, rows: usize) -> Self {
        let rows = rows as f64;
        let factor = (AMPLE_ROWS / rows).min(rows / ROWS_PER_DECAY).clamp(1.0, DECAY_STRIDE);
        Self { decay: self.decay * factor.floor(), ..self }
    }

    /// More jitter, and more or less decay. A decay above the number of rows flattens the model.
    pub fn other_regularisation(self, gap: f64, rows: usize) -> Vec<Self> {
        let decays = [self.decay * DECAY_STRIDE, self.decay / DECAY_STRIDE].into_iter();
        let decayed =
            decays.filter(|&decay| decay <= rows as f64).map(|decay| Self { decay, ..self });
        once(self.with_more_jitter(gap)).chain(decayed).collect()
    }

    /// For a very long fit, whose coefficients have time to grow and whose wrong labels have time to be learnt.
    pub fn freer(self) -> Self {
        Self { decay: self.decay.min(1.0) / DECAY_STRIDE, robust: true, ..self }
    }

    /// Fewer basis vectors than its `rank`, which leaves less room to learn wrong labels by heart.
    pub fn fewer_vectors(self, rank: usize) -> Self {
        Self { max_rank: rank / RANK_STRIDE, ..self }
    }

    /// Fewer features, in the same shape and in the ones that the bytes saved allow.
    pub fn fewer_features(self, room: usize) -> Vec<Self> {
        let fewer = Self { features: self.features * KEPT_FIFTHS / 5, ..self };
        let shapes = fewer.shapes(room);
        [&[fewer], &shapes[usize::from(fewer.features > MAX_UNPROJECTED)..2]].concat()
    }

    /// Each stage left out in turn, and the paper's truncation put in.
    pub fn other_stages(self) -> Vec<Self> {
        let wider = self.relative_gamma / UNREFINED_WIDENING;
        vec![
            Self { robust: false, ..self },
            Self { folded: false, ..self },
            Self { tau: 1.0, ..self },
            Self { refined: false, relative_gamma: wider, ..self },
        ]
    }

    /// A closer fit: less noise and decay, and narrower kernels.
    pub fn closer(self) -> Self {
        let jitter = (self.jitter * 400.0).round() / 1000.0;
        let (drift, decay) = (self.drift / 2.0, self.decay / 2.0);
        Self { jitter, drift, decay, relative_gamma: self.relative_gamma * 2.0, ..self }
    }

    /// More features; and more dimensions and basis vectors, for which features make room.
    pub fn larger(self) -> Vec<Self> {
        let projection = self.projection.map(|dims| (dims + dims / 4 + 2).min(MAX_INT_DIMS));
        vec![
            Self { features: self.features * 5 / KEPT_FIFTHS, ..self },
            Self { projection, max_rank: 2 * self.max_rank, ..self },
        ]
    }

    /// The paper's truncation, and other penalties.
    pub fn other_solver_settings(self) -> Vec<Self> {
        let penalties = [self.penalty / PENALTY_STRIDE, self.penalty * PENALTY_STRIDE];
        let [less, more] = penalties.map(|penalty| Self { penalty, ..self });
        vec![Self { tau: 1.0, ..self }, less, more]
    }
}
