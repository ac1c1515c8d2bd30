//! The two families: which rows an axis answers for, and its equations under the squared loss.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::moments::{Moment, WeightedSum};
use super::{LinearFit, Moments, TwinSettings};
use crate::fit::basis::Row;
use crate::math::{Cholesky, vectorised};
use crate::settings::method::Family;

/// What the rows of P should give.
#[derive(Clone, Copy)]
pub enum Targets<'a> {
    /// The labels of the moments. A single function counts a row of each class for its weight.
    Classes { weights: &'a [f64] },
    /// A value for each row.
    Values(&'a [f64]),
}

#[derive(Clone, Copy)]
pub enum AxisKind<'a> {
    /// On side 0 `class` is the own class, and on side 1 the other.
    Twin { class: u16, side: usize },
    /// +1 on `class` and −1 on the rest.
    Sign { class: u16, class_weights: &'a [f64] },
    /// A regression's targets.
    Value(&'a [f64]),
}

/// A row's part in the loss.
#[derive(Clone, Copy)]
pub struct Term {
    pub weight: f64,
    pub target: f64,
}

/// Σ wt and Σ wt p, over rows p with weights w and targets t.
#[derive(Clone)]
pub struct TargetSums {
    total: f64,
    sum: DVector<f64>,
}

#[derive(Clone)]
pub struct Axis<'a> {
    pub moments: &'a Moments<'a>,
    pub kind: AxisKind<'a>,
    /// The weight of each row's loss, before any class weight.
    weight: f64,
    /// The rows whose scatter is S. A single function has none.
    pub own: WeightedSum<'a>,
    /// The rows of the loss, with their weights.
    pub loss: WeightedSum<'a>,
    /// Over the rows of the loss.
    pub pull: TargetSums,
    /// μ
    pub centre: DVector<f64>,
    pub penalty: f64,
}

/// The moment of all classes, where it saves adding them up for each axis.
pub fn total(moments: &Moments, targets: Targets, family: Family) -> Option<Moment> {
    let weight = |class: usize| match (family, targets) {
        (Family::Single, Targets::Classes { weights }) => weights[class],
        _ => 1.0,
    };
    let weighted = moments.classes.iter().enumerate().map(|(class, sums)| (weight(class), sums));
    (moments.classes.len() > 2).then(|| WeightedSum(weighted.collect()).formed())
}

impl<'a> Axis<'a> {
    /// The axes in the order of the model's outputs.
    pub fn all(
        moments: &'a Moments<'a>,
        total: Option<&'a Moment>,
        targets: Targets<'a>,
        family: Family,
        settings: &TwinSettings,
    ) -> Vec<Self> {
        let (weight, penalty) = (settings.loss_weights[0].unwrap_or(1.0), settings.penalties[0]);
        let single = |kind, loss: WeightedSum<'a>, pull| {
            let own = WeightedSum::default();
            Self { moments, kind, weight, own, centre: loss.mean(), loss, pull, penalty }
        };
        let class_weights = match targets {
            Targets::Classes { weights } => weights,
            Targets::Values(values) => {
                let loss = WeightedSum(vec![(weight, &moments.classes[0])]);
                let none = TargetSums { total: 0.0, sum: DVector::zeros(moments.factor.rank()) };
                let mut axis = single(AxisKind::Value(values), loss, none);
                axis.pull = axis.shifted(axis.terms().map(|(row, term)| (row, -term.target)));
                return vec![axis];
            }
        };

        let only = |class: usize| {
            let weight = if family == Family::Single { class_weights[class] } else { 1.0 };
            WeightedSum(vec![(weight, &moments.classes[class])])
        };
        let mut axes = Vec::new();
        for class in 0..if total.is_some() { moments.classes.len() } else { 1 } {
            let inside = only(class);
            let outside = match total {
                Some(total) => WeightedSum(vec![(1.0, total)]).plus(&inside.times(-1.0)),
                None => only(1),
            };
            let class = class as u16;
            if family == Family::Single {
                let kind = AxisKind::Sign { class, class_weights };
                let pull = TargetSums::of(&inside.plus(&outside.times(-1.0)).times(weight));
                axes.push(single(kind, inside.plus(&outside).times(weight), pull));
                continue;
            }
            for (side, (own, other)) in (0..).zip([(&inside, &outside), (&outside, &inside)]) {
                let weight =
                    settings.loss_weights[side].unwrap_or(own.count()) / other.count().max(1.0);
                let loss = other.times(weight);
                let (kind, penalty) = (AxisKind::Twin { class, side }, settings.penalties[side]);
                let (own, centre, pull) = (own.clone(), own.mean(), TargetSums::of(&loss));
                axes.push(Self { moments, kind, weight, own, loss, pull, centre, penalty });
            }
        }
        axes
    }

    pub fn sign(&self) -> f64 {
        if matches!(self.kind, AxisKind::Twin { side: 1, .. }) { -1.0 } else { 1.0 }
    }

    fn is_twin(&self) -> bool {
        matches!(self.kind, AxisKind::Twin { .. })
    }

    /// `None` for a row that is not in this axis's loss.
    #[inline(always)]
    pub fn term(&self, row: usize) -> Option<Term> {
        let (label, weight) = (self.moments.labels[row]?, self.weight);
        match self.kind {
            AxisKind::Twin { class, side } => {
                ((label == class) == (side == 1)).then_some(Term { weight, target: 1.0 })
            }
            AxisKind::Sign { class, class_weights } => Some(Term {
                weight: weight * class_weights[usize::from(label)],
                target: if label == class { 1.0 } else { -1.0 },
            }),
            AxisKind::Value(values) => Some(Term { weight, target: values[row] }),
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = (usize, Term)> {
        (0..self.moments.labels.len()).filter_map(|row| Some((row, self.term(row)?)))
    }

    /// The least weight that a row has.
    pub fn least_weight(&self) -> f64 {
        let AxisKind::Sign { class_weights, .. } = self.kind else { return self.weight };
        self.weight * class_weights.iter().copied().fold(f64::MAX, f64::min)
    }

    /// ξ of each row of the loss, in the order of [`terms`](Self::terms).
    pub fn errors(&self, line: &LinearFit) -> Vec<f64> {
        let terms: Vec<_> = self.terms().collect();
        let error = |&(row, term): &(usize, Term)| {
            vectorised(
                #[inline(always)]
                || term.target - line.at(self.moments.factor.row(row)),
            )
        };
        terms.par_iter().with_min_len(512).map(error).collect()
    }

    /// The pull when some rows' targets are lowered, each by its amount.
    pub fn shifted(&self, shifts: impl Iterator<Item = (usize, f64)>) -> TargetSums {
        let mut pull = self.pull.clone();
        vectorised(
            #[inline(always)]
            || {
                for (row, shift) in shifts {
                    let amount = -shift * self.term(row).map_or(0.0, |term| term.weight);
                    pull.total += amount;
                    self.moments.factor.row(row).add_to(amount, pull.sum.as_mut_slice());
                }
            },
        );
        pull
    }

    /// This axis with `discount` taken off the loss, which leaves `pull`.
    pub fn discounted(&self, discount: &'a Moment, pull: TargetSums) -> Self {
        let loss = self.loss.plus(&WeightedSum(vec![(-1.0, discount)]));
        let centre = if self.is_twin() { self.centre.clone() } else { loss.mean() };
        Self { loss, centre, pull, ..self.clone() }
    }

    /// The lower triangle of T = S + Σ w (p − μ)(p − μ)ᵀ + ridge I.
    pub fn matrix(&self, ridge: f64) -> DMatrix<f64> {
        self.own.plus(&self.loss).scatter(&self.centre, ridge)
    }

    pub fn system(&self) -> Option<Cholesky> {
        Cholesky::new(self.matrix(self.penalty))
    }

    /// Σ wt (p − μ), the right side that goes with T.
    pub fn right_side(&self, pull: &TargetSums) -> DVector<f64> {
        &pull.sum - &self.centre * pull.total
    }

    /// b, the output at μ. A single function's μ is the weighted mean, so its b does not depend on v.
    pub fn level(&self, pull: &TargetSums) -> f64 {
        if self.is_twin() { 0.0 } else { pull.total / self.loss.count() }
    }

    pub fn line(&self, direction: DVector<f64>, pull: &TargetSums) -> LinearFit {
        LinearFit { bias: self.level(pull) - self.centre.dot(&direction), direction }
    }

    /// The least-squares fit, given the factored T.
    pub fn solve(&self, system: &Cholesky) -> LinearFit {
        self.line(system.solve(self.right_side(&self.pull)), &self.pull)
    }
}

impl TargetSums {
    /// With every target at 1.
    fn of(rows: &WeightedSum) -> Self {
        Self { total: rows.count(), sum: rows.sum() }
    }
}

impl LinearFit {
    #[inline(always)]
    pub fn at(&self, row: Row) -> f64 {
        row.dot(self.direction.as_slice()) + self.bias
    }
}

/// Each axis's factored T. Single functions differ only in their targets, so they share one.
pub fn systems(axes: &[Axis]) -> Option<Vec<Arc<Cholesky>>> {
    if axes[0].is_twin() {
        axes.par_iter().map(|axis| axis.system().map(Arc::new)).collect()
    } else {
        let shared = Arc::new(axes[0].system()?);
        Some(vec![shared; axes.len()])
    }
}

/// Each axis under the squared loss.
pub fn least_squares(axes: &[Axis]) -> Option<Vec<LinearFit>> {
    Some(axes.par_iter().zip(systems(axes)?).map(|(axis, system)| axis.solve(&system)).collect())
}
