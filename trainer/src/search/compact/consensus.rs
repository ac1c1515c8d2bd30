//! Passing on to one machine what the search's best machines agree on.
//!
//! Few or noisy rows leave the choice among recipes to luck, and each fit learns some wrong labels.
//! Their mean has less of both. It is too large for the budget, so it labels made-up rows near the
//! real ones, and the last fit learns from those too.

use rand::seq::IndexedRandom;

use super::climb::Found;
use super::fitted::Fitted;
use super::space::Space;
use crate::data::Truth;
use crate::error::Error;
use crate::fit::refine::Examples;
use crate::job::answers;
use crate::math::random::{Random, bell};

/// With fewer fits than this there is no luck to average out.
const LEAST_PEERS: usize = 3;
/// The made-up rows, and the most readings in them all.
const ROWS: usize = 8000;
const MOST_READINGS: usize = 4 << 20;
/// A made-up row is moved from a real one by about this share of the difference between two others,
/// which keeps to the directions in which rows do vary.
const STRAY: f32 = 0.2;

/// Made-up examples for the best fit of those `found`, or `None` if its peers are no help.
pub fn examples(
    space: &Space,
    found: &Found,
    rows: &[usize],
    random: &mut Random,
) -> Result<Option<Examples>, Error> {
    let (Fitted { scaler, .. }, data) = (&found.best.fits[0], space.problem.data);
    if found.peers.len() < LEAST_PEERS {
        return Ok(None);
    }
    let count = ROWS.min(MOST_READINGS / data.features);

    let (mut sources, mut values) = (Vec::new(), Vec::new());

    for _ in 0..count {
        let [from, a, b] = [(); 3].map(|()| *rows.choose(random).expect("there are rows"));
        let share = STRAY * bell(random);
        let moved = data.row(from).iter().zip(data.row(a)).zip(data.row(b));
        values.extend(
            moved.map(|((x, a), b)| (x + (share * a - share * b)).clamp(f32::MIN, f32::MAX)),
        );
        sources.push(from);
    }
    let (made, all) = (data.described(&sources, values)?, Vec::from_iter(0..count));
    let opinion = |peer: &Fitted| answers(&peer.draft.untested(&space.metadata)?, &made, &all);
    let opinions: Vec<_> = found.peers.iter().map(opinion).collect::<Result<_, _>>()?;
    let job = &space.problem.job;
    let Some(labels) = job.consensus(&opinions) else { return Ok(None) };
    let weights =
        labels.iter().map(|&label| job.class_weights()[usize::from(label)] as f32).collect();
    let targets = Truth::Classes(labels);
    let points = scaler.points(&made, &all).iter().map(|&x| x as f32).collect();
    Ok(Some(Examples { points, targets, weights, drifts: Vec::new() }))
}
