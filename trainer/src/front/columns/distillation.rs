//! Distilling the ensemble of a search's best machines into one.
//!
//! Few or noisy rows leave the choice of hyperparameters to luck, and each fit learns some wrong labels.
//! Their mean has less of both. It is too large for the budget, so it labels made-up rows near the
//! real ones, and the last fit learns from those too.

use rand::seq::IndexedRandom;

use crate::data::Truth;
use crate::error::Error;
use crate::fit::refine::Examples;
use crate::math::random::{Random, approx_normal};
use crate::search::answers;
use crate::search::compact::{FittedMachine, SearchSpace, Winner};

/// With fewer fits than this there is no luck to average out.
const LEAST_PEERS: usize = 3;
/// The made-up rows, and the most readings in them all.
const ROWS: usize = 8000;
const MOST_READINGS: usize = 4 << 20;
/// A reading is held as it was made, as scaled, and as learnt.
const BYTES_PER_READING: u64 = 16;
/// A made-up row is moved from a real one by about this share of the difference between two others,
/// which keeps to the directions in which rows do vary.
const DISPLACEMENT: f32 = 0.2;

/// Made-up examples for the best fit of a search, or `None` if its peers are no help.
pub fn examples(
    space: &SearchSpace,
    winner: &Winner,
    rows: &[usize],
    random: &mut Random,
) -> Result<Option<Examples>, Error> {
    let (FittedMachine { scaler, .. }, data) = (&winner.best.fits[0], space.problem.run.data);
    if winner.peers.len() < LEAST_PEERS {
        return Ok(None);
    }
    let affordable = (space.problem.run.memory() / 2 / BYTES_PER_READING) as usize;
    let count = ROWS.min(MOST_READINGS.min(affordable) / data.features).max(1);
    let (mut sources, mut values) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let [from, a, b] = [(); 3].map(|()| *rows.choose(random).expect("there are rows"));
        let share = DISPLACEMENT * approx_normal(random);
        let readings = data.row(from).iter().zip(data.row(a)).zip(data.row(b));
        let moved = readings.map(|((x, a), b)| x + (share * a - share * b));
        values.extend(moved.map(|x| x.clamp(f32::MIN, f32::MAX)));
        sources.push(from);
    }
    let (made, all) = (data.described(&sources, values)?, Vec::from_iter(0..count));
    let vote = |peer: &FittedMachine| {
        answers(&space.builder.build_for_table(&peer.kernel).untested()?, &made, &all)
    };
    let votes: Vec<_> = winner.peers.iter().map(vote).collect::<Result<_, _>>()?;
    let objective = &space.problem.objective;
    let Some(labels) = objective.ensemble_labels(&votes) else { return Ok(None) };
    let weights =
        labels.iter().map(|&label| objective.class_weights()[usize::from(label)] as f32).collect();
    let targets = Truth::Classes(labels);
    let points = scaler.points(&made, &all).iter().map(|&x| x as f32).collect();
    Ok(Some(Examples { points, targets, weights, drifts: Vec::new() }))
}
