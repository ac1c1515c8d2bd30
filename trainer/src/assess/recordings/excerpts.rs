//! The samples around each mistake of a model of events. A file is read once, in bounded memory, so they are
//! cut out as it goes by.

use crate::data::{Batch, Framing, Recording, Span};
use crate::error::Error;
use crate::metrics::{Call, Mistake, Track};
use crate::model::{Decoding, Model, shares};
use crate::read::Batches;

/// An excerpt starts so many windows before its mistake, and ends one after. By then no later answer can mend it.
const LEAD: usize = 2;
/// No more are cut once they have so many readings, or are so many.
const MOST_READINGS: usize = 1 << 20;
const MOST_EXCERPTS: usize = 100;

#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub mistake: Mistake,
    /// The first sample's place in its file, and the readings from there on.
    pub first: usize,
    pub values: Vec<f32>,
    /// The true events, counted from `first`.
    pub events: Vec<Span>,
}

pub(crate) struct Excerpts<'a> {
    model: &'a Model,
    framing: Framing,
    decoding: Decoding,
    file: Latest,
    cut: Vec<Excerpt>,
}

/// The file that is being read.
#[derive(Default)]
struct Latest {
    source: usize,
    calls: Vec<Call>,
    /// Its samples from `first` on.
    first: usize,
    values: Vec<f32>,
    /// Its mistakes before this sample have been cut out.
    settled: usize,
}

impl<'a> Excerpts<'a> {
    /// `None` unless the model finds events.
    pub fn new(model: &'a Model) -> Option<Self> {
        let (framing, decoding) = (model.expected().framing?, Decoding::of(model).ok()?);
        Some(Self { model, framing, decoding, file: Latest::default(), cut: Vec::new() })
    }

    pub fn add(&mut self, batch: &Batch, batches: &Batches) -> Result<(), Error> {
        if batch.source != self.file.source {
            self.cut_before(usize::MAX, batches);
            self.file = Latest { source: batch.source, ..Latest::default() };
        }
        if self.is_full() {
            return Ok(());
        }
        let (Framing { length, channels, .. }, file) = (self.framing, &mut self.file);
        let found = self.decoding.push_batch(batch, &self.model.predict(&batch.values, shares)?);
        file.calls.extend(found.iter().map(|found| (found.sample, found.event.class)));
        for (window, last) in batch.values.chunks(length * channels).zip(&batch.places) {
            file.values.resize((last + 1 - length - file.first) * channels, f32::NAN);
            file.values.extend(window);
        }
        let settled = file.first + file.values.len() / channels - length;
        self.cut_before(settled, batches);
        let spent = settled.saturating_sub(self.file.first + LEAD * length);
        self.file.values.drain(..spent * channels);
        self.file.first += spent;
        Ok(())
    }

    pub fn finish(mut self, batches: &Batches) -> Vec<Excerpt> {
        self.cut_before(usize::MAX, batches);
        self.cut
    }

    fn is_full(&self) -> bool {
        let readings: usize = self.cut.iter().map(|excerpt| excerpt.values.len()).sum();
        self.cut.len() == MOST_EXCERPTS || readings >= MOST_READINGS
    }

    fn cut_before(&mut self, settled: usize, batches: &Batches) {
        let Framing { length, channels, .. } = self.framing;
        let Recording { name, samples, events, .. } =
            batches.recordings()[self.file.source].clone();
        let track = Track { name, samples: samples.len(), events, calls: self.file.calls.clone() };
        let due = std::mem::replace(&mut self.file.settled, settled)..settled;
        for mistake in track.mistakes(batches.classes(), length) {
            let Latest { first: kept, values, .. } = &self.file;
            let first = mistake.sample.saturating_sub(LEAD * length).max(*kept);
            let end = (mistake.sample + length).min(kept + values.len() / channels);
            if due.contains(&mistake.sample) && first < end && !self.is_full() {
                let within = |Span { class, samples }: &Span| {
                    let [start, end] =
                        [samples.start, samples.end].map(|at| at.clamp(first, end) - first);
                    (start < end).then_some(Span { class: *class, samples: start..end })
                };
                let events = track.events.iter().filter_map(within).collect();
                let values = values[(first - kept) * channels..(end - kept) * channels].into();
                self.cut.push(Excerpt { mistake, first, values, events });
            }
        }
    }
}
