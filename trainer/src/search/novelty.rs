//! The bounds outside which input is "unknown".

use tinytwin_runtime::internal::format::NoveltyBounds;

use super::Answer;
use crate::math::statistics::quantile;

/// The three measures that the runtime bounds, signed so that lower is stranger.
fn measures(Answer { class, scores, nearness, .. }: &Answer) -> [f64; 3] {
    [-f64::from(nearness.reach), nearness.support.into(), scores[*class].into()]
}

/// How the false rejections are shared among those measures.
const SHARES: [f64; 3] = [0.25, 0.5, 1.0];

/// The tightest floors that at most `rate` of `answers` fall below.
fn floors(answers: &[Answer], rate: f64) -> [f64; 3] {
    // With two classes a low best score means near the boundary, not far from the data.
    let tested = if answers[0].scores.len() > 2 { 3 } else { 2 };
    let rows: Vec<[f64; 3]> = answers.iter().map(measures).collect();
    let column = |index: usize| Vec::from_iter(rows.iter().map(|row| row[index]));
    let mut columns = Vec::from_iter((0..tested).map(column));
    let mut at = |level: f64| {
        let mut floors = [f64::MIN; 3];
        for (index, column) in columns.iter_mut().enumerate() {
            floors[index] = quantile(column, level * SHARES[index]);
        }
        floors
    };
    let (mut low, mut high) = (0.0, 2.0 * rate);
    for _ in 0..10 {
        let level = f64::midpoint(low, high);
        let floors = at(level);
        let is_below = |row: &&[f64; 3]| row.iter().zip(floors).any(|(&x, floor)| x < floor);
        let rejected = rows.iter().filter(is_below).count();
        *(if rejected as f64 <= rate * rows.len() as f64 { &mut low } else { &mut high }) = level;
    }
    at(low)
}

/// Bounds that reject about `rate` of new, familiar input.
///
/// `trained` are the final model's answers on its own rows, which it knows too well; `held_out` are
/// honest, but come from the folds' models, whose scores are smaller by the factor `growth`.
/// The looser bound of the two is taken.
pub fn bounds(
    trained: &[Answer],
    held_out: &[Answer],
    growth: f64,
    rate: f64,
    unit: f32,
) -> NoveltyBounds {
    let (own, mut fold_model) = (floors(trained, rate), floors(held_out, rate));
    fold_model[2] = (fold_model[2] * growth).max(f64::MIN);
    let [reach, support, score] = std::array::from_fn(|index| own[index].min(fold_model[index]));
    NoveltyBounds {
        max_reach: -reach as u32,
        min_support: support as u32,
        min_score: (score / f64::from(unit)) as i32 >> NoveltyBounds::SCORE_SHIFT,
    }
}
