//! A quick forecast of a stored model's answers, which shortlists settings for the runtime to judge.
//! Held-out rows are rows of P, so their outputs take one product and no kernel values.

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use tinytwin_runtime::internal::format::range::Stray;
use tinytwin_runtime::internal::format::{Head, NoveltyMeasures};

use super::plan::Plan;
use super::subset::Basis;
use crate::fit::solve::Solution;
use crate::math::random::stream;
use crate::math::{View, product};
use crate::search::Answer;

/// About how far rounding moves an output, relative to ‖α‖ and the largest kernel value.
const FLOAT_NOISE: f64 = 4e-7;
const INTEGER_NOISE: f64 = 1e-4;

/// The answers for `rows`, whose rows of P are the columns of `block`. Noise stands in for rounding,
/// so that large coefficients that cancel are not favoured. Also counts the answers that it changes.
pub fn answers(
    plan: &Plan,
    basis: &Basis,
    solution: &Solution,
    rows: &[usize],
    block: &DMatrix<f64>,
) -> (Vec<Answer>, usize) {
    let first = basis.factor.row(basis.factor.pivots[0]);
    let is_integer = plan.params.is_integer();
    let noise = if is_integer { INTEGER_NOISE } else { FLOAT_NOISE * first.times(first) };
    let coefficients = || solution.directions.column_iter();
    let noises: Vec<f64> = coefficients().map(|alpha| noise * alpha.norm()).collect();
    let directions: Vec<DVector<f64>> =
        coefficients().map(|alpha| basis.lower.transposed_times(&alpha.into_owned())).collect();
    let mut outputs = product(View::of(&DMatrix::from_columns(&directions)).t(), View::of(block));

    let (mut random, mut changed) = (stream(0, 0), 0);
    let answer = |(outputs, &row): (&mut [f64], &usize)| {
        outputs.iter_mut().zip(&solution.biases).for_each(|(output, bias)| *output += bias);
        let exact = winner(&scores(plan, outputs));
        for (output, noise) in outputs.iter_mut().zip(&noises) {
            *output += noise * random.random_range(-1.0..1.0);
        }
        let scores = scores(plan, outputs);
        let class = winner(&scores);
        changed += usize::from(class != exact);
        Answer {
            row,
            class,
            scores,
            nearness: NoveltyMeasures { reach: 0, support: 0, stray: Stray::NONE },
        }
    };
    let answers = outputs.as_mut_slice().chunks_mut(noises.len()).zip(rows).map(answer).collect();
    (answers, changed)
}

fn winner(scores: &[f32]) -> usize {
    (0..scores.len()).min_by(|&a, &b| scores[b].total_cmp(&scores[a])).unwrap_or(0)
}

fn scores(plan: &Plan, outputs: &[f64]) -> Vec<f32> {
    let mut scores: Vec<f32> = match plan.output.head {
        Head::Twin { .. } => outputs.chunks(2).map(|d| (d[1].abs() - d[0].abs()) as f32).collect(),
        Head::Folded { .. } => outputs.iter().map(|&output| output as f32).collect(),
        Head::Regression { offset } => vec![(outputs[0] * plan.output.scale) as f32 + offset],
    };
    if plan.output.head.classes() == 2 {
        scores.push(-scores[0]);
    }
    scores
}
