//! The first check: the channel, and the least movement in it, without which there is no event.

use rayon::prelude::*;
use tinytwin_runtime::Window;
use tinytwin_runtime::format::rules::Gate;

use super::hops::Hops;
use crate::data::Dataset;
use crate::math::statistics::quantile;

/// The share of the windows of any one class that may move less than its typical least.
const STILLEST: f64 = 0.02;
/// The gate is this share of that, since another person may move less.
const MARGIN: f64 = 0.5;
/// The windows that each class's movement is measured on.
const SAMPLE: usize = 2000;

/// Chooses the gate that spares most of the `recordings`' hops, and makes those idle.
pub fn learn(window: &Window, data: &Dataset, background: usize, recordings: &mut [Hops]) -> Gate {
    let ranges = |windows: &[&[f32]], channel: u8| -> Vec<u16> {
        let range = |scratch: &mut Vec<i32>, readings: &&[f32]| {
            window
                .range(&window.sampled(readings), channel, scratch)
                .expect("the scratch space is long enough")
        };
        windows.par_iter().map_init(|| vec![0; window.scratch_len()], range).collect()
    };
    let mut classes = Vec::<Vec<&[f32]>>::new();
    for row in (0..data.rows()).filter(|&row| data.target.stratum(row) != background) {
        classes.resize(classes.len().max(data.target.stratum(row) + 1), Vec::new());
        classes[data.target.stratum(row)].push(data.row(row));
    }
    let some = |all: &[&'_ [f32]]| all.len().div_ceil(SAMPLE).max(1);
    let hops: Vec<&[f32]> = recordings.iter().flat_map(|hops| hops.windows(data)).collect();
    let candidate = |channel: u8| {
        let sampled = |all: &[&[f32]]| {
            ranges(&Vec::from_iter(all.iter().copied().step_by(some(all))), channel)
        };
        let least = classes.iter().filter(|class| !class.is_empty()).map(|class| {
            quantile(&mut Vec::from_iter(sampled(class).into_iter().map(f64::from)), STILLEST)
        });
        let range = (MARGIN * least.fold(f64::MAX, f64::min)) as u16;
        let seen = sampled(&hops);
        let idle = seen.iter().filter(|&&seen| seen < range).count();
        Gate { channel, range, idle_share: (256 * idle / seen.len().max(1)).min(255) as u8 }
    };
    let candidates = (0..window.kept_channels() as u8).map(candidate);
    let gate =
        candidates.max_by_key(|gate| (gate.idle_share, gate.range)).expect("a channel is kept");
    let answers = recordings.iter_mut().flat_map(|hops| &mut hops.shares);
    answers
        .zip(ranges(&hops, gate.channel))
        .filter(|(_, range)| *range < gate.range)
        .for_each(|(shares, _)| shares.clear());
    gate
}
