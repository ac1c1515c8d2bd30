//! The true events of the files that a model of events is given, gathered as they are read.

use crate::data::timeline::Span;

/// What is known of one file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Happenings {
    pub name: String,
    pub samples: usize,
    pub events: Vec<Span>,
    /// The first sample of each run of one group, with its name.
    groups: Vec<(usize, String)>,
}

impl Happenings {
    pub(super) fn of(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Adds some samples of one class, or of the background. A `fresh` run never continues an event.
    pub(super) fn extend(
        &mut self,
        samples: usize,
        class: Option<usize>,
        fresh: bool,
        group: Option<&str>,
    ) {
        let run = self.samples..self.samples + samples;
        self.samples = run.end;
        if let Some(group) = group.filter(|&group| self.group(run.start) != Some(group)) {
            self.groups.push((run.start, group.into()));
        }
        match (class, self.events.last_mut()) {
            (Some(class), Some(last))
                if !fresh && (last.class, last.samples.end) == (class, run.start) =>
            {
                last.samples.end = run.end
            }
            (Some(class), _) => self.events.push(Span { class, samples: run }),
            (None, _) => {}
        }
    }

    pub fn group(&self, sample: usize) -> Option<&str> {
        let begun = self.groups.partition_point(|group| group.0 <= sample);
        Some(&self.groups[..begun].last()?.1)
    }
}
