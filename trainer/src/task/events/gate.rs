//! The gate: a few channels, and the least movement in them without which there is no event.

use rayon::prelude::*;
use tinytwin_runtime::Window;
use tinytwin_runtime::internal::format::rules::Gate;

use super::hops::Hops;
use crate::data::Dataset;
use crate::math::statistics::quantile;
use crate::pipeline::GATE_CHANNELS;

/// The quantile of movement that stands for the gentlest windows of a class.
const STILLEST: f64 = 0.02;
/// The gate is this share of the gentlest class's, since another person may move less.
const MARGIN: f64 = 0.5;
/// Another channel costs every hop instructions. So it must make this many more hops in 256 idle, or
/// raise the gate over the stillest hops by this factor.
const LEAST_SPARED: u8 = 8;
const LEAST_RISE: f64 = 1.5;

/// For each window, the range of each channel that a gate can name.
type Ranges = Vec<[u16; 8]>;

/// Chooses the gate that spares most of the `recordings`' hops, and makes those idle.
pub fn learn(window: &Window, data: &Dataset, background: usize, recordings: &mut [Hops]) -> Gate {
    let kept = window.kept_channels().min(8) as u8;
    let ranges = |windows: Vec<&[f32]>| -> Ranges {
        let of = |scratch: &mut Vec<i32>, readings: &[f32]| {
            let range = |place: u8| {
                (place < kept).then(|| window.range(&window.sampled(readings), place, scratch))?
            };
            [0, 1, 2, 3, 4, 5, 6, 7].map(range).map(|range| range.unwrap_or(0))
        };
        windows.into_par_iter().map_init(|| vec![0; window.scratch_len()], of).collect()
    };
    let mut classes = Vec::<Vec<&[f32]>>::new();
    for row in (0..data.rows()).filter(|&row| data.target.stratum(row) != background) {
        classes.resize(classes.len().max(data.target.stratum(row) + 1), Vec::new());
        classes[data.target.stratum(row)].push(data.row(row));
    }
    let classes: Vec<Ranges> =
        classes.into_iter().filter(|class| !class.is_empty()).map(ranges).collect();
    let hops = ranges(recordings.iter().flat_map(|hops| hops.windows(data)).collect());

    let movements = |channels: u8, windows: &Ranges| -> Vec<f64> {
        let gate = Gate { channels, ..Gate::default() };
        let sum = |ranges: &[u16; 8]| {
            gate.places().map(|place| f64::from(ranges[usize::from(place)])).sum()
        };
        windows.iter().map(sum).collect()
    };
    // The gate on some channels, and how far it lies above the stillest hops.
    let on = |channels: u8| {
        let least = classes.iter().map(|class| quantile(&mut movements(channels, class), STILLEST));
        let range = (MARGIN * least.fold(f64::MAX, f64::min)) as u16;
        let mut seen = movements(channels, &hops);
        let idle = seen.iter().filter(|&&seen| seen < range.into()).count();
        seen.push(f64::MAX);
        let gate = Gate { channels, range, idle_share: (256 * idle / seen.len()) as u8 };
        (gate, f64::from(range) / quantile(&mut seen, STILLEST).max(1.0))
    };
    let mut best = (Gate::default(), 0.0);
    for _ in 0..GATE_CHANNELS {
        let more = (0..kept).map(|place| on(best.0.channels | 1 << place));
        let better = more.filter(|(gate, room)| {
            gate.idle_share >= best.0.idle_share.saturating_add(LEAST_SPARED)
                || gate.idle_share >= best.0.idle_share && *room > LEAST_RISE * best.1
        });
        best = better
            .max_by(|a, b| a.0.idle_share.cmp(&b.0.idle_share).then(a.1.total_cmp(&b.1)))
            .unwrap_or(best);
    }

    let (gate, answers) = (best.0, recordings.iter_mut().flat_map(|hops| &mut hops.shares));
    for (shares, moved) in answers.zip(movements(gate.channels, &hops)) {
        if moved < gate.range.into() {
            shares.clear();
        }
    }
    gate
}
