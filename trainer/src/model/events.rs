//! A model of events on the host: the runtime's decoder, run over files.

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
pub(crate) fn shares(answer: Prediction) -> Vec<u16> {
    answer.probabilities().filter(|_| !answer.is_idle()).collect()
}

/// [`Events`](tinytwin_runtime::Events) with its memory on the heap.
pub(crate) struct Decoding(Decoder, Vec<Tally>);

impl Decoding {
    pub fn new(rules: Rules, classes: usize) -> Self {
        Self(Decoder::new(rules), vec![Tally::NONE; classes])
    }

    pub fn push(&mut self, shares: &[u16]) -> Option<Event> {
        self.0.step(&mut self.1, (!shares.is_empty()).then_some(&mut shares.iter().copied()))
    }
}

/// The lowest and the highest reading in a window's last hop, of a channel that the gate watches.
pub(crate) fn outline(
    window: &tinytwin_runtime::Window,
    rules: Rules,
    readings: &[f32],
) -> [f32; 2] {
    let channel = window.kept(rules.gate.places().next().unwrap_or(0).into());
    let latest =
        readings.chunks(window.channels()).rev().take(window.hop()).map(|sample| sample[channel]);
    latest.fold([f32::MAX, f32::MIN], |[low, high], reading| [low.min(reading), high.max(reading)])
}

impl Model {
    /// Calls `tell` with each batch and the events that a device would announce during it. The device is
    /// reset at the start of each file. Fails if the model does not find events.
    pub fn find_events<E: From<Error>>(
        &self,
        batches: &mut Batches,
        mut tell: impl FnMut(&Batch, &[DetectedEvent]) -> Result<(), E>,
    ) -> Result<(), E> {
        let model = self.runtime();
        let rules = model.rules().ok_or(Error::Runtime(tinytwin_runtime::Error::NoEvents))?;
        let (mut source, mut decoding) = (0, Decoding::new(rules, model.classes()));
        for batch in batches {
            let batch = batch.map_err(Error::from)?;
            if std::mem::replace(&mut source, batch.source) != batch.source {
                decoding = Decoding::new(rules, model.classes());
            }
            let answers = self.predict(&batch.values, shares).map_err(Error::from)?;
            let spot = |(shares, &sample): (&Vec<u16>, _)| {
                Some(DetectedEvent { sample, event: decoding.push(shares)? })
            };
            tell(&batch, &Vec::from_iter(answers.iter().zip(&batch.places).filter_map(spot)))?;
        }
        Ok(())
    }
}
