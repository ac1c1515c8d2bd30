//! How much of an evaluation's input is out of range, and which channels put it there.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::data::{Batch, DataError, Truth};
use crate::diagnostic::text::significant;
use crate::diagnostic::text::{listed, quoted};
use crate::diagnostic::{Diagnostic, message};
use crate::error::Error;
use crate::model::{Model, root_mean_squares};

/// Good input has less than this share out of range.
const USUAL_SHARE: f64 = 0.005;
/// A channel is named if the runtime blames it for this share of such input, or if its size is this
/// many times, or parts of, that in training. The runtime names only one for each answer.
const BLAMED_SHARE: f64 = 0.1;
const ODD_FACTOR: f64 = 4.0;
const MOST_NAMED: usize = 6;
const REMEDY: &str = "check the units and the sensor, or train on such data too";

/// Counts for some of the input.
#[derive(Clone, Debug, Default)]
struct Counts {
    inputs: u64,
    /// The inputs that each channel was blamed for.
    blamed: BTreeMap<usize, u64>,
    /// Each channel's mean square, summed over the inputs that are out of range.
    squares: Vec<f64>,
}

/// Input that is out of range, counted batch by batch.
#[derive(Clone, Debug, Default)]
pub struct RangeTally {
    counted: Counts,
    /// An anomaly model's faults, which may well be out of range. They count only if nothing is normal.
    faults: Counts,
}

/// What an evaluation found to be out of range.
#[derive(Clone, Debug, Default)]
pub struct OutOfRange {
    /// From 0 to 1. Windows that a model of events finds idle and in range do not count.
    pub share: f64,
    pub channels: Vec<StrayChannel>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StrayChannel {
    name: String,
    /// Its size in that input, for each unit in training.
    times_training: Option<f64>,
}

impl RangeTally {
    pub fn add(&mut self, model: &Model, batch: &Batch) -> Result<(), Error> {
        let runtime = model.runtime();
        let channels = runtime.window().map_or(runtime.input_len(), |window| window.channels());
        let answers = model
            .predict(&batch.values, |answer| (runtime.out_of_range(&answer), answer.is_idle()))?;
        let inputs = batch.values.chunks(runtime.input_len());
        for (at, ((stray, is_idle), readings)) in answers.into_iter().zip(inputs).enumerate() {
            let counts = match &batch.truth {
                Some(Truth::Classes(labels)) if runtime.finds_anomalies() && labels[at] != 0 => {
                    &mut self.faults
                }
                _ => &mut self.counted,
            };
            counts.inputs += u64::from(stray.is_some() || !is_idle);
            let Some(channel) = stray else { continue };
            *counts.blamed.entry(channel).or_default() += 1;
            counts.squares.resize(channels, 0.0);
            let sizes = root_mean_squares([readings], channels);
            counts.squares.iter_mut().zip(sizes).for_each(|(sum, size)| *sum += size * size);
        }
        Ok(())
    }

    pub fn finish(self, model: &Model) -> OutOfRange {
        let Counts { inputs, blamed, squares } =
            if self.counted.inputs > 0 { self.counted } else { self.faults };
        let (strays, causes) = (blamed.values().sum::<u64>() as f64, model.causes());
        let most = blamed.values().copied().max().unwrap_or(0) as f64;
        let named = |(channel, sum): (usize, &f64)| {
            let times = model.typical_size(channel).map(|size| (sum / strays).sqrt() / size);
            let is_odd = times.is_some_and(|times| times.max(times.recip()) > ODD_FACTOR);
            let count = blamed.get(&channel).map_or(0.0, |&count| count as f64);
            // A table's sizes are rough, and its small readings are mostly in range.
            let is_odd = is_odd && (model.runtime().window().is_some() || times > Some(1.0));
            let times_training = times.map(|times| significant(times, 2));
            (is_odd || count >= most.min(BLAMED_SHARE * strays))
                .then(|| StrayChannel { name: causes.name(channel), times_training })
        };
        let channels = squares.iter().enumerate().filter_map(named).collect();
        OutOfRange { share: strays / inputs.max(1) as f64, channels }
    }
}

impl OutOfRange {
    /// Whether so much is out of range that the figures say nothing of the model.
    pub fn is_most(&self) -> bool {
        self.share > 0.5
    }

    /// Fails if most of it is.
    pub fn check(&self) -> Result<(), DataError> {
        if self.is_most() { Err(DataError::new(self.words(), REMEDY)) } else { Ok(()) }
    }

    /// Present if there is more than good input has.
    pub fn warning(&self) -> Option<Diagnostic> {
        let words = self.words();
        (self.share >= USUAL_SHARE).then(|| Diagnostic::warning(message!("{words}; {REMEDY}")))
    }

    fn words(&self) -> String {
        let channel = |StrayChannel { name, times_training }: &StrayChannel| match times_training {
            Some(0.0) => format!("{} is zero", quoted(name)),
            Some(times) if (0.5..2.0).contains(times) => {
                format!("{} is stuck or at another level", quoted(name))
            }
            Some(times) => format!("{} is about {times} times the training data", quoted(name)),
            None => format!("{} is out of range", quoted(name)),
        };
        format!(
            "{:.1}% of the input is far outside what the model was trained on: {}",
            100.0 * self.share,
            listed(self.channels.iter().map(channel), MOST_NAMED)
        )
    }
}
