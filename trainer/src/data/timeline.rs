//! What happens when, in recordings that are mostly of nothing.

use std::ops::Range;

/// One event.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Span {
    pub class: usize,
    /// Counted from the start of its recording.
    pub samples: Range<usize>,
}

/// Samples that a device would take with no reset.
#[derive(Clone, Debug)]
pub(crate) struct Recording {
    /// As a report names it.
    pub name: String,
    /// Among the dataset's samples.
    pub samples: Range<usize>,
    pub events: Vec<Span>,
    /// Recordings of one group are held out together.
    pub group: u32,
}

impl Recording {
    /// With no samples yet. They will lie from `start` on.
    pub fn new(name: &str, start: usize, group: u32) -> Self {
        Self { name: name.into(), samples: start..start, events: Vec::new(), group }
    }

    /// Adds samples with these `labels`. Each run of one label, other than the `background`, is an event.
    /// The first continues the event before it, unless it `follows_break`.
    pub fn extend(&mut self, labels: &[u16], background: usize, follows_break: bool) {
        for run in labels.chunk_by(|a, b| a == b) {
            let (class, start) = (usize::from(run[0]), self.samples.len());
            self.samples.end += run.len();
            let continues = |last: &&mut Span| (last.class, last.samples.end) == (class, start);
            match self.events.last_mut().filter(continues) {
                _ if class == background => {}
                Some(last) if !follows_break => last.samples.end += run.len(),
                _ => self.events.push(Span { class, samples: start..start + run.len() }),
            }
        }
    }
}

/// The true events of a dataset.
#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    /// The class that means "nothing happens".
    pub background: usize,
    pub recordings: Vec<Recording>,
    /// Whether nothing was recorded of the background, so that stillness stands in for it.
    pub is_made_up: bool,
    /// Whether some of the recordings were made by joining captures.
    pub is_spliced: bool,
}
