//! Scoring a model of events on labelled recordings.

use std::collections::HashMap;

use super::eval::Scorer;
use crate::data::Batch;
use crate::data::timeline::Recording;
use crate::error::Error;
use crate::metrics::{Detections, Metrics, Track};
use crate::model::{Decoding, Model, outline};
use crate::read::Batches;

/// To bound the memory, only so many hops of the first so many recordings are kept for drawing.
const HOPS_DRAWN: usize = 1 << 18;
const RECORDINGS_DRAWN: usize = 16;

/// Collects what the model announces. That is matched with the true events once they are all known.
pub(crate) struct EventScorer {
    decoding: Decoding,
    /// For each recording that had a window, by its place among those that are read.
    tracks: HashMap<usize, Track>,
}

impl EventScorer {
    pub fn new(model: &Model) -> Result<Self, Error> {
        Ok(Self { decoding: Decoding::of(model)?, tracks: HashMap::new() })
    }
}

impl Scorer for EventScorer {
    fn add_batch(&mut self, model: &Model, batch: &Batch, _: &[String]) -> Result<(), Error> {
        let track = self.tracks.entry(batch.source).or_default();
        let detected = self.decoding.push_batch(model, batch)?;
        track.calls.extend(detected.iter().map(|detected| (detected.sample, detected.event.class)));
        if batch.source < RECORDINGS_DRAWN {
            let model = model.runtime();
            let (window, rules) =
                model.window().zip(model.rules()).expect("the model finds events");
            let windows =
                batch.values.chunks(model.input_len()).take(HOPS_DRAWN - track.outline.len());
            track.outline.extend(windows.map(|readings| outline(&window, rules, readings)));
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, model: &Model, batches: &Batches) -> Metrics {
        let model = model.runtime();
        let (window, background) =
            model.window().zip(model.background()).expect("the model finds events");
        let mut detections = Detections::new(batches.classes(), background, &window);
        for (source, recording) in batches.recordings().iter().enumerate() {
            let Recording { name, samples, events, .. } = recording.clone();
            let answered = self.tracks.remove(&source).unwrap_or_default();
            let track = Track { name, samples: samples.len(), events, ..answered };
            detections.add(track, |sample| batches.group_at(source, sample));
        }
        Metrics::Events(detections)
    }
}
