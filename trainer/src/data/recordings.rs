//! From a table of samples to a table of windows, grouped so that validation never sees a sample
//! that it trained on.

use std::collections::HashMap;
use std::ops::Range;

use super::error::{Remarks, place, quoted};
use super::framing::{self, Framing, blocks};
use super::sheet::Words;
use super::{DataError, Dataset, Notice, ReadOptions, Target};

/// A class with few recordings is cut into about this many stretches of time, one for each fold.
const STRETCHES: usize = 5;
/// 2 GB of windows.
const MAX_READINGS: usize = 1 << 29;
/// Labelled blocks shorter than this may well be evenly spaced by chance.
const LONG_CAPTURE: usize = 16;

/// Where the rows of a table are not consecutive samples.
pub(super) struct Gaps {
    /// The rows of each file.
    pub files: Vec<Range<usize>>,
    /// The rows that follow a blank line.
    pub blanks: Vec<usize>,
    /// The rows that follow one that was left out.
    pub skips: Vec<usize>,
}

impl Gaps {
    /// The framing that the options ask for, or that the files' captures show.
    pub fn framing(
        &self,
        (target, from_paths): (&Target, bool),
        channels: usize,
        options: &ReadOptions,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Framing>, DataError> {
        if let Some(length) = options.window {
            return Framing::new(length, options.hop.unwrap_or(length.div_ceil(2)), channels)
                .map(Some);
        } else if options.no_captures || self.blanks.is_empty() {
            return Ok(None);
        }
        let blocks: Vec<_> =
            self.files.iter().flat_map(|rows| blocks(rows.clone(), &self.blanks)).collect();
        let length = framing::capture_length(&blocks, self.files.len());
        let Some(length) =
            length.filter(|&length| from_paths || labels_captures(target, &blocks, length))
        else {
            return Ok(None);
        };
        let framing = Framing::new(length, length, channels);
        notices.push(Notice(match &framing {
            Ok(_) => format!(
                "blank lines divide the rows into captures of {length} samples, so each is one \
                 window; --no-captures reads single rows"
            ),
            Err(error) => {
                format!("the blocks of {length} rows are read as single rows, since {error}")
            }
        }));
        Ok(framing.ok())
    }
}

/// Whether the blocks of a labelled table are captures: each has one label, and not merely because
/// the table is sorted.
fn labels_captures(target: &Target, blocks: &[Range<usize>], length: usize) -> bool {
    let Target::Classes { names, labels } = target else { return false };
    let is_uniform =
        |block: &Range<usize>| labels[block.clone()].iter().all(|&l| l == labels[block.start]);
    let runs = labels.chunk_by(|a, b| a == b).count();
    blocks.iter().all(is_uniform)
        && blocks.len() >= 3 * names.len()
        && (runs >= 2 * names.len() || length >= LONG_CAPTURE)
}

impl Dataset {
    /// Takes the rows as consecutive samples, and cuts them into windows of `length`, one every
    /// `hop` samples. No window spans a change of label. In regression, a window has the target of
    /// its last sample.
    ///
    /// ```
    /// use tinytwin::data::Dataset;
    /// let labels = ["idle", "idle", "idle", "moving", "moving"];
    /// let windows = Dataset::from_classes(1, vec![1.0, 2.0, 3.0, 7.0, 9.0], &labels)?.windows(2, 1)?;
    /// assert_eq!((windows.rows(), windows.row(2)), (3, &[7.0, 9.0][..]));
    /// # Ok::<(), tinytwin::data::DataError>(())
    /// ```
    pub fn windows(self, length: usize, hop: usize) -> Result<Self, DataError> {
        if self.framing.is_some() {
            return Err(DataError::new("the rows are windows already", "cut the samples once"));
        }
        let file_of = |row: usize| self.origins.locate(row).0;
        let starts: Vec<usize> =
            (1..self.rows()).filter(|&row| file_of(row) != file_of(row - 1)).collect();
        let gaps =
            Gaps { files: blocks(0..self.rows(), &starts), blanks: Vec::new(), skips: Vec::new() };
        self.cut(Framing::new(length, hop, self.features)?, &gaps, &mut Remarks::default())
    }

    pub(super) fn cut(
        &self,
        framing: Framing,
        gaps: &Gaps,
        remarks: &mut Remarks,
    ) -> Result<Self, DataError> {
        let (recordings, short): (Vec<_>, Vec<_>) = self
            .recordings(framing, gaps, remarks)
            .into_iter()
            .partition(|rows| rows.len() >= framing.length);
        remarks.add(framing::SHORT, short.len(), || place(self.origin(short[0].start)));
        if let Some(lost) = short
            .iter()
            .find(|s| recordings.iter().all(|r| self.class(r.start) != self.class(s.start)))
        {
            let alike =
                short.iter().filter(|rows| self.class(rows.start) == self.class(lost.start));
            let (longest, class) =
                (alike.map(Range::len).max().unwrap_or(0), self.class_name(lost.start));
            let of = class.map(|name| format!(" of {}", quoted(name))).unwrap_or_default();
            let cause = format!(
                "the longest recording{of} has {longest} of the {} samples in a window",
                framing.length
            );
            let error = DataError::new(cause, "pass a shorter --window, or record for longer");
            return Err(error.at(self.origin(lost.start)));
        }
        let count: usize = recordings.iter().map(|rows| framing.starts(rows).len()).sum();
        if count.saturating_mul(framing.readings()) > MAX_READINGS {
            return Err(DataError::new(
                format!("{count} windows would take more than 2 GB"),
                "pass a larger --hop",
            ));
        }

        let (starts, groups): (Vec<usize>, Vec<u32>) =
            self.grouped(framing, &recordings, gaps).into_iter().unzip();
        let window =
            |&start: &usize| &self.values[start * framing.channels..][..framing.readings()];
        let ends = starts.iter().map(|start| start + framing.length - 1);
        Ok(Self {
            features: framing.readings(),
            values: starts.iter().map(window).collect::<Vec<_>>().concat(),
            target: match &self.target {
                Target::Classes { names, labels } => Target::Classes {
                    names: names.clone(),
                    labels: ends.map(|row| labels[row]).collect(),
                },
                Target::Values(values) => Target::Values(ends.map(|row| values[row]).collect()),
            },
            groups: Some(groups),
            medians: self.medians.repeat(framing.length),
            filled: 0,
            schema: self.schema.clone(),
            origins: self.origins.select(starts.iter().copied()),
            label: self.label.clone(),
            framing: Some(framing),
        })
    }

    /// A regression's rows are all of one class.
    fn class(&self, row: usize) -> u16 {
        if let Target::Classes { labels, .. } = &self.target { labels[row] } else { 0 }
    }

    fn class_name(&self, row: usize) -> Option<&str> {
        let Target::Classes { names, labels } = &self.target else { return None };
        Some(&names[usize::from(labels[row])])
    }

    /// The runs of consecutive samples with one label, from one file and one group.
    fn recordings(
        &self,
        framing: Framing,
        gaps: &Gaps,
        remarks: &mut Remarks,
    ) -> Vec<Range<usize>> {
        let mut breaks = gaps.skips.clone();
        for rows in &gaps.files {
            let parts = blocks(rows.clone(), &gaps.blanks);
            if framing::are_recordings(&parts, framing.length) {
                breaks.extend(parts.iter().map(|part| part.start));
            } else {
                breaks.push(rows.start);
                remarks.add(framing::STRAY, parts.len() - 1, || place(self.origin(parts[1].start)));
            }
        }
        let key = |row: usize| (self.class(row), self.groups.as_ref().map(|groups| groups[row]));
        breaks.extend((1..self.rows()).filter(|&row| key(row) != key(row - 1)));
        breaks.sort_unstable();
        breaks.dedup();
        blocks(0..self.rows(), &breaks)
    }

    /// Each window's first sample and its group.
    fn grouped(
        &self,
        framing: Framing,
        recordings: &[Range<usize>],
        gaps: &Gaps,
    ) -> Vec<(usize, u32)> {
        let mut totals: HashMap<u16, usize> = HashMap::new();
        for rows in recordings {
            *totals.entry(self.class(rows.start)).or_default() += framing.starts(rows).len();
        }
        // The windows at the start of a stretch that share samples with the stretch before.
        let overlapping = (framing.length - 1) / framing.hop;
        let (mut names, mut windows) = (Words::default(), Vec::new());
        for rows in recordings {
            let starts: Vec<usize> = framing.starts(rows).collect();
            if let Some(groups) = &self.groups {
                windows.extend(starts.iter().map(|&start| (start, groups[start])));
                continue;
            }
            let total = totals[&self.class(rows.start)];
            let wanted = if starts.len() * 5 > total * 2 {
                (STRETCHES * starts.len()).div_ceil(total)
            } else {
                1
            };
            let stretches = wanted.min(starts.len() / (2 * overlapping + 1)).max(1);
            let is_file = gaps
                .files
                .binary_search_by_key(&rows.start, |file| file.start)
                .is_ok_and(|at| gaps.files[at] == *rows);
            for stretch in 0..stretches {
                let session = self.session(rows.start).filter(|_| is_file && wanted == 1);
                let group =
                    names.code(&session.unwrap_or_else(|| format!("\0{} {stretch}", rows.start)));
                let part = &starts
                    [stretch * starts.len() / stretches..(stretch + 1) * starts.len() / stretches];
                let apart = part.iter().skip(if stretch == 0 { 0 } else { overlapping });
                windows.extend(apart.map(|&start| (start, group)));
            }
        }
        windows
    }

    /// A file's path without its class. `walk.anna.csv` and `run.anna.csv` are likely to share a
    /// person or a day, so they are held out together.
    fn session(&self, row: usize) -> Option<String> {
        let (path, class) = (self.origin(row).0, self.class_name(row)?);
        let named = |end: char| path.rsplit_once(&format!("{class}{end}"));
        let (before, after) = named('.').or_else(|| named(std::path::MAIN_SEPARATOR))?;
        Some(format!("{before}{after}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_of_different_groups_share_no_sample() {
        let labels: Vec<&str> = (0..1000).map(|row| ["a", "b"][row / 500]).collect();
        let samples =
            Dataset::from_classes(1, (0..1000u16).map(f32::from).collect(), &labels).unwrap();
        let data = samples.windows(20, 6).unwrap();
        let groups = data.groups.as_ref().unwrap();
        let mut owners = HashMap::new();
        for (row, group) in groups.iter().enumerate() {
            assert!(
                data.row(row)
                    .iter()
                    .all(|&time| *owners.entry(time as u16).or_insert(group) == group)
            );
        }
        assert_eq!(groups.chunk_by(|a, b| a == b).count(), 2 * STRETCHES);
    }

    #[test]
    fn recordings_with_the_same_name_after_the_class_share_a_group() {
        let folder =
            std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/watch/train");
        let options = ReadOptions { window: Some(400), ..ReadOptions::default() };
        let (data, _) = crate::data::read(&[folder], &options).unwrap();
        assert_eq!(data.groups.unwrap(), [0, 1, 2, 3, 4].repeat(4));
    }
}
