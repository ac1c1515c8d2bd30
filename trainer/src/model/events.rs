//! A model of events on the host: the runtime's decoder, run over batches.

use itertools::Itertools;
use tinytwin_runtime::internal::format::rules::Rules;
use tinytwin_runtime::internal::{Decoder, Tally};
use tinytwin_runtime::{Event, Prediction};

use super::Model;
use crate::data::Batch;
use crate::error::Error;
use crate::read::Batches;

/// An event, and where a device would have announced it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DetectedEvent {
    /// Among its file's data rows, counted from 0.
    pub sample: usize,
    /// Its class and confidence.
    pub event: Event,
}

/// An answer, as far as the decoder looks at it: each class's probability, or nothing if it is idle.
/// Out of range, all are 0.
pub(crate) fn shares(answer: Prediction) -> Vec<u16> {
    answer.probabilities().filter(|_| !answer.is_idle()).collect()
}

/// Thresholds from an eighth of that of some `rules` to eight times it, with that among them.
pub(crate) fn thresholds(rules: Rules) -> Vec<u16> {
    let times = |step: i32| {
        (f64::from(rules.enough) * (f64::from(step) / 4.0).exp2()).round().max(1.0) as u16
    };
    (-12..=12).map(times).dedup().collect()
}

/// [`Events`](tinytwin_runtime::Events) with its memory on the heap.
pub(crate) struct Decoding {
    decoder: Decoder,
    tallies: Vec<Tally>,
    /// The file of the latest batch.
    source: usize,
}

impl Decoding {
    pub fn new(rules: Rules, classes: usize) -> Self {
        Self { decoder: Decoder::new(rules), tallies: vec![Tally::NONE; classes], source: 0 }
    }

    /// Fails if the model does not find events.
    pub fn of(model: &Model) -> Result<Self, Error> {
        let model = model.runtime();
        Ok(Self::new(model.rules().ok_or(tinytwin_runtime::Error::NoEvents)?, model.classes()))
    }

    pub fn push(&mut self, shares: &[u16]) -> Option<Event> {
        if !shares.is_empty() && shares.iter().all(|&share| share == 0) {
            self.decoder.reset(&mut self.tallies);
            return None;
        }
        let mut rest = shares.iter().copied();
        self.decoder.step(&mut self.tallies, (!shares.is_empty()).then_some(&mut rest))
    }

    /// The events that a device would announce during the next batch, given the [`shares`] of its windows. It is reset
    /// at the start of each file.
    pub fn push_batch(&mut self, batch: &Batch, answers: &[Vec<u16>]) -> Vec<DetectedEvent> {
        if std::mem::replace(&mut self.source, batch.source) != batch.source {
            self.decoder.reset(&mut self.tallies);
        }
        let detect = |(shares, &sample): (&Vec<u16>, _)| {
            Some(DetectedEvent { sample, event: self.push(shares)? })
        };
        answers.iter().zip(&batch.places).filter_map(detect).collect()
    }
}

impl Model {
    /// Calls `tell` with each batch and the events that a device would announce during it. The device is
    /// reset at the start of each file. Fails if the model does not find events.
    pub fn find_events<E: From<Error>>(
        &self,
        batches: &mut Batches,
        mut tell: impl FnMut(&Batch, &[DetectedEvent]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut decoding = Decoding::of(self)?;
        for batch in batches {
            let batch = batch.map_err(Error::from)?;
            let answers = self.predict(&batch.values, shares).map_err(Error::from)?;
            tell(&batch, &decoding.push_batch(&batch, &answers))?;
        }
        Ok(())
    }
}
