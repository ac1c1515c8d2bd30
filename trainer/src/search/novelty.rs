//! The bounds outside which input is "unknown".

use tinytwin_runtime::internal::format::NoveltyBounds;

use crate::math::statistics::quantile;
use crate::search::scores::Answer;

/// The three measures that the runtime bounds, signed so that lower is stranger.
fn measures(answer: &Answer) -> [f64; 3] {
    [
        -f64::from(answer.nearness.reach),
        answer.nearness.support.into(),
        answer.scores[answer.class].into(),
    ]
}

/// How the false rejections are shared among those measures.
const SHARES: [f64; 3] = [0.25, 0.5, 1.0];

/// The tightest floors that at most `rate` of `answers` fall below.
fn floors(answers: &[Answer], rate: f64) -> [f64; 3] {
    // With two classes a low best score means near the boundary, not far from the data.
    let tested = if answers[0].scores.len() > 2 { 3 } else { 2 };
    let rows: Vec<[f64; 3]> = answers.iter().map(measures).collect();
    let mut columns: [Vec<f64>; 3] =
        std::array::from_fn(|index| rows.iter().map(|row| row[index]).collect());
    let mut at = |level: f64| -> [f64; 3] {
        std::array::from_fn(|index| {
            if index < tested {
                quantile(&mut columns[index], level * SHARES[index])
            } else {
                f64::MIN
            }
        })
    };
    let (mut low, mut high) = (0.0, 2.0 * rate);
    for _ in 0..10 {
        let level = f64::midpoint(low, high);
        let floors = at(level);
        let rejected = rows
            .iter()
            .filter(|row| row.iter().zip(floors).any(|(&measure, floor)| measure < floor))
            .count();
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
