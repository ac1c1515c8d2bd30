//! Rows for a model that exists, divided wherever a recording, a label or a group ends.

use std::collections::VecDeque;

use super::spans::Happenings;
use super::table::UNLABELLED_ROWS;
use crate::data::InputSchema;
use crate::data::error::{Remarks, place};
use crate::data::origins::Origins;
use crate::data::words::Words;
use crate::windows::{Coverage, blocks};

/// Consecutive rows that all have a target or all lack one. Samples also have the same class.
pub(super) struct Stretch {
    pub values: Vec<f32>,
    /// A value or a class index; NaN for none.
    pub targets: Vec<f32>,
    /// Whether it starts a file or a capture.
    pub fresh: bool,
    pub start: Start,
    pub group: Option<String>,
}

/// Where a stretch starts.
#[derive(Clone, Copy, Default)]
pub(super) struct Start {
    /// An index into the sources.
    pub file: usize,
    pub line: u64,
    /// Among the file's data rows.
    pub row: usize,
    /// The samples since the start of the file or the capture, whatever their labels.
    pub elapsed: usize,
}

/// Some rows of one file, with the model's columns and no missing reading.
pub(super) struct Piece<'a> {
    pub values: Vec<f32>,
    pub targets: Vec<f32>,
    /// Each row's group, unless the whole file has one.
    pub groups: Option<&'a Words>,
    /// The rows that start a capture. May end with the number of rows.
    pub breaks: &'a [usize],
    pub origins: &'a Origins,
}

/// How far one file has come.
pub(super) struct Position {
    /// Of the next row.
    next: Start,
    group: Option<String>,
    /// Whether a device would be reset between captures. One that finds events is not.
    pub resets: bool,
    /// Whether the next row starts a recording.
    fresh: bool,
    /// Whether it starts a capture.
    divided: bool,
}

impl Position {
    pub fn new(file: usize, group: Option<String>, resets: bool) -> Self {
        let next = Start { file, ..Start::default() };
        Self { next, group, resets, fresh: true, divided: false }
    }

    fn divide(&mut self) {
        self.divided = true;
        if self.resets {
            (self.fresh, self.next.elapsed) = (true, 0);
        }
    }
}

/// The stretches that are waiting, and what was seen on the way.
pub(super) struct Stretches {
    pub waiting: VecDeque<Stretch>,
    pub require_labels: bool,
    pub coverage: Coverage,
    pub remarks: Remarks,
    /// For a model of events, each file's so far.
    pub happenings: Vec<Happenings>,
}

impl Stretches {
    pub fn add(&mut self, piece: Piece, position: &mut Position, expected: &InputSchema) {
        let Piece { values, mut targets, groups, breaks, origins } = piece;
        if let Some(background) = expected.background {
            let unlabelled = targets.iter_mut().filter(|target| target.is_nan());
            unlabelled.for_each(|target| *target = background as f32);
        }
        let (rows, features) = (targets.len(), expected.features);
        let by_class = expected.framing.is_some() && expected.has_labels();
        let codes = groups.map_or_else(|| vec![0; rows], |words| words.codes.iter().collect());
        let marks: Vec<(f32, u32)> = targets.into_iter().zip(codes).collect();
        for block in blocks(0..rows, breaks) {
            let mut row = block.start;
            if breaks.binary_search(&row).is_ok() {
                position.divide();
            }
            if let Some(framing) = expected.framing {
                let samples = position.next.elapsed..position.next.elapsed + block.len();
                self.coverage.device_windows += framing.ending_in(samples) as u64;
            }
            for run in marks[block].chunk_by(|a, b| alike(a.0, b.0, by_class) && a.1 == b.1) {
                let ((target, group), (name, line)) = (run[0], origins.get(row));
                let group = groups.map(|words| &words.spellings[group as usize]);
                let group = group.or(position.group.as_ref()).cloned();
                if let Some(background) = expected.background.filter(|_| self.require_labels) {
                    let class = Some(target as usize).filter(|&class| class != background);
                    let divided = std::mem::take(&mut position.divided);
                    let file = &mut self.happenings[position.next.file];
                    file.extend(run.len(), class, divided, group.as_deref());
                }
                if target.is_nan() && self.require_labels {
                    self.remarks.add(UNLABELLED_ROWS, run.len(), || place((name, line)));
                    position.fresh = true;
                } else {
                    self.waiting.push_back(Stretch {
                        values: values[row * features..][..run.len() * features].to_vec(),
                        targets: run.iter().map(|mark| mark.0).collect(),
                        group,
                        fresh: std::mem::take(&mut position.fresh),
                        start: Start { line, ..position.next },
                    });
                }
                row += run.len();
                position.next.row += run.len();
                position.next.elapsed += run.len();
            }
        }
        if breaks.last() == Some(&rows) {
            position.divide();
        }
    }
}

/// Whether two rows both have a target or both lack one and, `by_class`, have the same.
pub(super) fn alike(a: f32, b: f32, by_class: bool) -> bool {
    a.is_nan() == b.is_nan() && (!by_class || a.is_nan() || a == b)
}
