//! Training the filters and a kernel machine on their features as one, under refinement's bounded loss.

use nalgebra::DMatrix;
use rand::Rng;
use rayon::prelude::*;

use super::head::Head;
use super::network::Network;
use super::products::{BATCH, Lanes, lanes};
use super::{Bank, Shape, rounding};
use crate::fit::refine::{Adam, Sampler, schedule};
use crate::math::random::Random;
use crate::math::vectorised;
use crate::search::Objective;
use crate::search::compact::Hyperparameters;
use crate::settings::Params;

/// Adam's peak rate, and the share of it by which every value shrinks.
const RATE: f32 = 0.015;
const DECAY: f32 = 0.05;
const VARIED_DECAY: f32 = 0.015;
/// A window is blended with up to this much of another, and so is its target.
const BLEND: f32 = 0.3;
/// The plain batches that the machine starts from, and that the normalisation is measured on at the end.
const SURVEYED_BATCHES: usize = 24;

/// The windows that the filters of all folds learn from.
pub struct Pool {
    /// Each one's row, or its original's ...
    rows: Vec<usize>,
    /// ... and its inputs, frame after frame.
    inputs: Vec<Vec<i16>>,
}

impl Pool {
    /// `frames` gives each of the windows of these `rows` by its number.
    pub fn new(shape: &Shape, rows: Vec<usize>, frames: impl Fn(usize) -> Vec<i16> + Sync) -> Self {
        let with_magnitudes = |at: usize| {
            let mut inputs = Vec::with_capacity(shape.frames * shape.inputs());
            for frame in frames(at).chunks(shape.channels) {
                let squares = |&first: &u8| {
                    frame[first.into()..][..3].iter().map(|&x| i32::from(x).pow(2)).sum::<i32>()
                };
                inputs.extend(frame);
                inputs.extend(
                    shape.magnitudes.iter().map(|first| f64::from(squares(first)).sqrt() as i16),
                );
            }
            inputs
        };
        Self { inputs: (0..rows.len()).into_par_iter().map(with_magnitudes).collect(), rows }
    }
}

/// Each input's mean, and the factor that brings its deviation to 1. A constant one gets 0.
fn standardisation(windows: &[&[i16]], inputs: usize) -> Vec<[f32; 2]> {
    let (mut sums, mut count) = (vec![[0i64; 2]; inputs], 0.0);
    for frame in windows
        .iter()
        .step_by(windows.len().div_ceil(1000))
        .flat_map(|window| window.chunks(inputs))
    {
        for ([sum, squares], &x) in sums.iter_mut().zip(frame) {
            (*sum, *squares) = (*sum + i64::from(x), *squares + i64::from(x).pow(2));
        }
        count += 1.0;
    }
    let of = |[sum, squares]: [i64; 2]| {
        let (mean, variance) =
            (sum as f64 / count, squares as f64 / count - (sum as f64 / count).powi(2));
        [mean as f32, if variance >= 1.0 { variance.sqrt().recip() as f32 } else { 0.0 }]
    };
    sums.into_iter().map(of).collect()
}

/// Gives a row's inputs, changed in a new way each time.
pub type Variation<'a> = &'a (dyn Fn(usize, &mut Random) -> Vec<f32> + Sync);

/// What a fold's filters are trained with.
pub struct Lesson<'a> {
    pub shape: &'a Shape,
    pub pool: &'a Pool,
    /// With this, the windows are neither the pool's own nor blended, and need less decay.
    pub variation: Option<Variation<'a>>,
    pub objective: &'a dyn Objective,
    pub params: &'a Params,
    /// Of the kernel machine on top.
    pub machine: Hyperparameters,
    pub steps: usize,
}

/// Filters that have learnt from the pool's windows of the `trained` rows, which are in order.
pub fn train(lesson: &Lesson, trained: &[usize], mut random: Random) -> Bank {
    let Lesson { shape, pool, variation, objective, steps, .. } = *lesson;
    let (most_blended, decay) =
        if variation.is_some() { (0.0, VARIED_DECAY) } else { (BLEND, DECAY) };
    let all = || pool.rows.iter().copied().zip(pool.inputs.iter().map(Vec::as_slice));
    let (mut rows, mut windows): (Vec<usize>, Vec<&[i16]>) =
        all().filter(|(row, _)| trained.binary_search(row).is_ok()).unzip();
    // A fold whose every window was thinned out learns from them all.
    if rows.is_empty() {
        (rows, windows) = all().unzip();
    }
    let (targets, weights) = objective.truth(&rows, objective.output(&rows));
    let (scaling, sampler) = (standardisation(&windows, shape.inputs()), Sampler::new(&weights));
    let mut feeder = Feeder { rows, windows, variation, scaling, sampler };
    let mut network = Network::new(shape, &mut random);

    let (seen, features) = feeder.survey(&mut network, &mut random);
    let mut head = Head::new(lesson, (&seen, features), &targets, &mut random);
    let zeros = |len: usize| [vec![0.0; len], vec![0.0; len]];
    let mut moments = Vec::from_iter(network.layers.iter().map(|layer| zeros(layer.values.len())));
    for step in 0..steps {
        let (batches, share) =
            (feeder.forward(&mut network, most_blended, &mut random), schedule(step, steps));
        head.learn(&mut network.features, (&targets, &batches), (step, share), &mut random);
        network.backward();
        for (layer, [first, second]) in network.layers.iter_mut().zip(&mut moments) {
            let rate = RATE * share;
            layer.values.iter_mut().for_each(|value| *value *= 1.0 - rate * decay);
            Adam { step, rate, decay: 0.0 }.apply(
                &mut layer.values,
                &layer.gradient,
                [first, second],
            );
        }
    }
    let order = head.order(&feeder.survey(&mut network, &mut random).1);
    Bank { shape: shape.clone(), layers: rounding::layers(&network, &feeder.scaling), order }
}

/// Gives a network batches of one fold's windows.
struct Feeder<'a> {
    rows: Vec<usize>,
    windows: Vec<&'a [i16]>,
    variation: Option<Variation<'a>>,
    scaling: Vec<[f32; 2]>,
    sampler: Sampler,
}

impl Feeder<'_> {
    /// Runs `network` on windows that each have up to `most` of another. Returns both, with their shares.
    fn forward(
        &mut self,
        network: &mut Network,
        most: f32,
        random: &mut Random,
    ) -> [Vec<(usize, f32)>; 2] {
        crate::stop::checkpoint();
        let [mut own, mut others] = [(); 2].map(|()| self.sampler.draw(BATCH, random));
        for ((_, kept), (_, share)) in own.iter_mut().zip(&mut others) {
            *share = most * random.random::<f32>();
            *kept = 1.0 - *share;
        }
        let batches = [own, others];
        match self.variation {
            Some(vary) => {
                for (lane, &(at, _)) in batches[0].iter().enumerate().take(BATCH) {
                    let inputs = network.inputs.iter_mut().zip(vary(self.rows[at], random));
                    inputs.for_each(|(input, x)| input.0[lane] = x);
                }
            }
            None => blend(&self.windows, &batches, &mut network.inputs),
        }
        standardise(&mut network.inputs, &self.scaling);
        network.forward();
        batches
    }

    /// The rows of some plain windows, and a column of features for each. The normalisation is measured afresh.
    fn survey(&mut self, network: &mut Network, random: &mut Random) -> (Vec<usize>, DMatrix<f64>) {
        let (mut seen, mut features) = (Vec::new(), Vec::new());
        network.batches = 0;
        for _ in 0..SURVEYED_BATCHES {
            let [batch, _] = self.forward(network, 0.0, random);
            seen.extend(batch.into_iter().map(|(at, _)| self.rows[at]));
            features.extend(
                (0..BATCH).flat_map(|at| network.features.iter().map(move |x| f64::from(x.0[at]))),
            );
        }
        let features = DMatrix::from_vec(network.features.len(), seen.len(), features);
        (seen, features)
    }
}

/// Fills each lane with the blend of its window from each batch.
fn blend(windows: &[&[i16]], [own, other]: &[Vec<(usize, f32)>; 2], inputs: &mut [Lanes]) {
    /// Inputs that are moved to their lanes at a time, which then stay in the cache.
    const RUN: usize = 64;
    vectorised(
        #[inline(always)]
        || {
            let mut blended = [0.0; RUN];
            for (start, inputs) in (0..).step_by(RUN).zip(inputs.chunks_mut(RUN)) {
                for (at, (&(own, kept), &(other, share))) in
                    own.iter().zip(other).enumerate().take(BATCH)
                {
                    for (x, (&a, &b)) in blended
                        .iter_mut()
                        .zip(windows[own][start..].iter().zip(&windows[other][start..]))
                    {
                        *x = kept * f32::from(a) + share * f32::from(b);
                    }
                    inputs.iter_mut().zip(&blended).for_each(|(input, &x)| input.0[at] = x);
                }
            }
        },
    );
}

fn standardise(inputs: &mut [Lanes], scaling: &[[f32; 2]]) {
    vectorised(
        #[inline(always)]
        || {
            for (input, &[mean, factor]) in inputs.iter_mut().zip(scaling.iter().cycle()) {
                lanes!(input, at => (input.0[at] - mean) * factor);
            }
        },
    );
}
