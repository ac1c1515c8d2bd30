//! What happens when, in recordings that are mostly of nothing.

use std::ops::Range;

/// One event.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Span {
    pub class: usize,
    /// Counted from the start of its recording.
    pub samples: Range<usize>,
}

impl Span {
    /// The runs of one label, other than the `background`.
    pub fn all(labels: &[u16], background: usize) -> Vec<Self> {
        let runs = labels.chunk_by(|a, b| a == b).scan(0, |end, run| {
            *end += run.len();
            Some(Self { class: run[0].into(), samples: *end - run.len()..*end })
        });
        runs.filter(|span| span.class != background).collect()
    }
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
