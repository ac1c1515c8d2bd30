//! Cutting samples into a model's windows as they are read, in bounded memory.

use crate::data::{Batch, Framing, Truth};

/// About the most readings in one batch of windows.
const BATCH: usize = 1 << 20;

pub(crate) struct Cutter {
    framing: Framing,
    /// The current recording, from some sample on, with each sample's target (NaN for none).
    samples: Vec<f32>,
    targets: Vec<f32>,
    /// Where the next window starts, counted from that sample.
    next: usize,
    /// That sample's place among its file's data rows.
    first: usize,
}

impl Cutter {
    pub fn new(framing: Framing) -> Self {
        Self { framing, samples: Vec::new(), targets: Vec::new(), next: 0, first: 0 }
    }

    /// Ends the recording, and tells whether it was too short for any window.
    pub fn end(&mut self) -> bool {
        let short = self.next == 0 && !self.targets.is_empty();
        *self = Self::new(self.framing);
        short
    }

    /// The target of the recording's latest sample.
    pub fn target(&self) -> Option<f32> {
        self.targets.last().copied()
    }

    /// Continues the recording, from the file's data row at `place`.
    pub fn push(&mut self, place: usize, samples: &[f32], targets: &[f32]) {
        // One sample before the next window stays, so that `next` is 0 only until the first window.
        let spent = self.next.saturating_sub(1).min(self.targets.len());
        self.samples.drain(..spent * self.framing.channels);
        self.targets.drain(..spent);
        self.next -= spent;
        self.first = place - self.targets.len();
        self.samples.extend(samples);
        self.targets.extend(targets);
    }

    /// Some of the windows that are complete, each with its last sample's target.
    pub fn take(&mut self, file: &str, truth: impl Fn(&[f32]) -> Option<Truth>) -> Option<Batch> {
        let (mut values, mut targets, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let complete = self.framing.windows(&(self.next..self.targets.len()));
        for window in complete.take(BATCH.div_ceil(self.framing.readings())) {
            values.extend_from_slice(self.framing.of(&self.samples, &window));
            targets.push(self.targets[window.end - 1]);
            places.push(self.first + window.end - 1);
            self.next += self.framing.hop;
        }
        (!values.is_empty()).then(|| Batch {
            values,
            truth: truth(&targets),
            file: file.into(),
            places,
            group: None,
            source: 0,
        })
    }
}
