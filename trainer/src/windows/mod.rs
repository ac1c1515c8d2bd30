//! Cutting recordings of raw samples into windows: all at once for training, and as they are read
//! for prediction. [`Framing::windows`] says where they lie in both.

mod coverage;
mod cutter;
mod events;
mod recordings;

use std::ops::Range;

pub use coverage::Coverage;
pub(crate) use cutter::Cutter;
pub(crate) use events::Wanted;

use crate::data::Framing;

pub(crate) const SHORT: &str = "recordings left out as shorter than a window";

impl Framing {
    /// The samples of each whole window of a recording. A window has the target of its last.
    pub(crate) fn windows(
        self,
        recording: &Range<usize>,
    ) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let starts = recording.start..(recording.end + 1).saturating_sub(self.length);
        starts.step_by(self.hop).map(move |start| start..start + self.length)
    }

    /// How many windows end among some samples, counted from the start of their recording.
    pub(crate) fn ending_in(self, samples: Range<usize>) -> usize {
        self.windows(&(0..samples.end)).len() - self.windows(&(0..samples.start)).len()
    }

    /// The readings of some of the interleaved `samples`.
    pub(crate) fn of<'a>(self, samples: &'a [f32], window: &Range<usize>) -> &'a [f32] {
        &samples[window.start * self.channels..window.end * self.channels]
    }
}

/// The runs of `rows` between the `breaks`, which are in order.
pub(crate) fn blocks(rows: Range<usize>, breaks: &[usize]) -> Vec<Range<usize>> {
    let inner = breaks[breaks.partition_point(|&row| row <= rows.start)..].iter();
    let ends = inner.copied().take_while(|&row| row < rows.end).chain([rows.end]);
    ends.scan(rows.start, |start, end| Some(std::mem::replace(start, end)..end)).collect()
}
