//! Where the windows lie in a sequence of chunks. The answer does not depend on where the chunks end.

use std::iter::StepBy;
use std::ops::Range;

use crate::data::{Chunk, Framing, Remarks, UNLABELLED_ROWS, place, split};
use crate::diagnostic::Message;

const SHORT: &str = "recordings left out as shorter than a window";

/// Consecutive rows of a chunk that have one group, and all have a label or all lack one. Unless they
/// are a table's, they also have one class.
pub(crate) struct Run {
    pub rows: Range<usize>,
    /// The last row of each window that ends here, whose label the window takes. A window may have
    /// begun in an earlier run or chunk.
    pub ends: StepBy<Range<usize>>,
    /// Whether it starts a file or a capture.
    pub follows_break: bool,
}

/// The samples since windows last started afresh.
#[derive(Default)]
struct Segment {
    class: Option<usize>,
    samples: usize,
    /// Where it began, for as long as it has no window.
    short_from: Option<Message>,
}

/// Windows start afresh at each file, break and change of label.
pub(crate) struct Windower {
    pub framing: Framing,
    /// Only a new file starts them afresh: a device that finds events is never reset.
    pub is_continuous: bool,
    /// Rows that have no label are left out.
    pub needs_labels: bool,
    /// How many windows there were so far.
    pub windows: u64,
    /// How many a device would have answered, which knows no labels.
    pub device_windows: u64,
    /// Whether some segment started between two of that device's hops.
    pub is_shifted: bool,
    /// The samples since that device was reset.
    pub elapsed: usize,
    segment: Segment,
    /// What holds for the next row.
    starts_segment: bool,
    follows_break: bool,
}

impl Windower {
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            is_continuous: false,
            needs_labels: false,
            windows: 0,
            device_windows: 0,
            is_shifted: false,
            elapsed: 0,
            segment: Segment::default(),
            starts_segment: true,
            follows_break: true,
        }
    }

    /// The next row starts a file.
    pub fn reset(&mut self) {
        (self.elapsed, self.starts_segment, self.follows_break) = (0, true, true);
    }

    /// Takes the next rows.
    pub fn cut(&mut self, chunk: &Chunk, remarks: &mut Remarks) -> Vec<Run> {
        let (framing, mut runs, mut short) = (self.framing, Vec::new(), Remarks::default());
        // No window of one row can span two classes, so a table's runs need not end with them.
        let class = |row: usize| {
            let class = if framing.length > 1 { chunk.target.stratum(row) } else { 0 };
            chunk.target.is_labelled(row).then_some(class)
        };
        let key = |row: usize| (class(row), chunk.group(row));
        for block in split(0..chunk.rows(), &chunk.breaks) {
            if chunk.breaks.binary_search(&block.start).is_ok() {
                self.pass_break();
            }
            let changes = block.clone().skip(1).filter(|&row| key(row) != key(row - 1));
            for rows in split(block, &Vec::from_iter(changes)) {
                let (class, elapsed) = (class(rows.start), self.elapsed);
                let here = || place(chunk.origins.get(rows.start));
                self.elapsed += rows.len();
                self.device_windows += framing.ends_in(elapsed..self.elapsed).len() as u64;
                if class.is_none() && self.needs_labels {
                    remarks.add(UNLABELLED_ROWS, rows.len(), here);
                    self.starts_segment = true;
                    continue;
                }
                let is_new_class = class != self.segment.class && !self.is_continuous;
                if std::mem::take(&mut self.starts_segment) || is_new_class {
                    self.end_segment(&mut short);
                    self.segment.class = class;
                    self.segment.short_from = (rows.len() < framing.length).then(here);
                    self.is_shifted |= !elapsed.is_multiple_of(framing.hop);
                }
                let follows_break = std::mem::take(&mut self.follows_break);
                runs.push(Run { ends: self.extend_segment(&rows), rows, follows_break });
            }
        }
        if chunk.breaks.last() == Some(&chunk.rows()) {
            self.pass_break();
        }
        remarks.merge(short);
        runs
    }

    /// Counts the latest segment if it had no window. Call it after the last chunk.
    pub fn end_segment(&mut self, remarks: &mut Remarks) {
        if let Some(start) = std::mem::take(&mut self.segment).short_from {
            remarks.add(SHORT, 1, || start);
        }
    }

    /// Returns those of the `rows` at which a window ends.
    fn extend_segment(&mut self, rows: &Range<usize>) -> StepBy<Range<usize>> {
        let before = self.segment.samples;
        self.segment.samples += rows.len();
        let mut ends = self.framing.ends_in(before..self.segment.samples);
        self.windows += ends.len() as u64;
        let first = ends.next().map(|end| rows.start + (end - before));
        self.segment.short_from.take_if(|_| first.is_some());
        (first.unwrap_or(rows.end)..rows.end).step_by(self.framing.hop)
    }

    fn pass_break(&mut self) {
        self.follows_break = true;
        if !self.is_continuous {
            self.reset();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Target;
    use crate::data::classes::UNLABELLED;

    #[test]
    fn windows_do_not_depend_on_where_chunks_end() {
        let runs = [(0, 11), (1, 2), (UNLABELLED, 3), (1, 14), (0, 4)];
        let labels = runs.map(|(label, rows)| vec![label; rows]).concat();
        for size in 1..=labels.len() {
            let mut windower = Windower::new(Framing::new(4, 3, 1).unwrap());
            windower.needs_labels = true;
            let (mut ends, mut remarks) = (Vec::new(), Remarks::default());
            for (labels, first) in labels.chunks(size).zip((0..).step_by(size)) {
                let target = Target::of_indexes(labels.to_vec());
                let mut chunk = Chunk::new(1, vec![0.0; labels.len()], target);
                chunk.breaks.extend(21usize.checked_sub(first).filter(|&row| row <= labels.len()));
                let runs = windower.cut(&chunk, &mut remarks);
                ends.extend(runs.into_iter().flat_map(|run| run.ends).map(|end| first + end));
            }
            windower.end_segment(&mut remarks);
            assert_eq!(ends, [3, 6, 9, 19, 24, 27, 33], "{size}");
            assert_eq!((windower.windows, windower.device_windows), (7, 6 + 4));
            let short = format!("{SHORT}: 1 ");
            assert!(remarks.notices().any(|notice| notice.to_string().starts_with(&short)));
        }
    }
}
