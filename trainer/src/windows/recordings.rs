//! From a table of samples to a table of windows, grouped so that validation never sees a sample
//! that it trained on.

use std::collections::HashMap;
use std::ops::Range;

use super::{SHORT, blocks};
use crate::data::error::{Remarks, place};
use crate::data::words::Words;
use crate::data::{DataError, Dataset, Framing, Grouping, Target};
use crate::diagnostic::text::quoted;

/// A class with few recordings is cut into about this many stretches of time, one for each fold.
const STRETCHES: usize = 5;

impl Dataset {
    /// Takes the rows as consecutive samples, and cuts them into windows of `length`, one every
    /// `hop` samples. No window spans a change of label. In regression, a window has the target of
    /// its last sample. Windows are views of the samples, so overlap costs little memory.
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
        let files = self.files();
        let framing = Framing::new(length, hop, self.features)?;
        self.cut(framing, &files, Vec::new(), &mut Remarks::default())
    }

    /// The rows of each file.
    pub(super) fn files(&self) -> Vec<Range<usize>> {
        let file_of = |row: usize| self.origins.locate(row).0;
        let starts: Vec<usize> =
            (1..self.rows()).filter(|&row| file_of(row) != file_of(row - 1)).collect();
        blocks(0..self.rows(), &starts)
    }

    /// Cuts the rows of each of the `files`. No window spans one of the `breaks`.
    pub(crate) fn cut(
        self,
        framing: Framing,
        files: &[Range<usize>],
        breaks: Vec<usize>,
        remarks: &mut Remarks,
    ) -> Result<Self, DataError> {
        let (recordings, short): (Vec<_>, Vec<_>) = self
            .recordings(files, breaks)
            .into_iter()
            .partition(|rows| rows.len() >= framing.length);
        remarks.add(SHORT, short.len(), || place(self.origin(short[0].start)));
        if let Some(lost) = short.iter().find(|s| {
            recordings.iter().all(|r| self.target.stratum(r.start) != self.target.stratum(s.start))
        }) {
            let alike = short
                .iter()
                .filter(|rows| self.target.stratum(rows.start) == self.target.stratum(lost.start));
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

        let (mut starts, groups, grouping) = self.grouped(framing, &recordings, files);
        let ends = starts.iter().map(|start| start + framing.length - 1);
        let target = self.target.of(&Vec::from_iter(ends));
        let origins = self.origins.select(starts.iter().copied());
        starts.iter_mut().for_each(|start| *start *= framing.channels);
        Ok(Self {
            features: framing.readings(),
            starts: Some(starts),
            target,
            groups: Some(groups),
            grouping,
            medians: Vec::new(),
            filled: 0,
            origins,
            framing: Some(framing),
            ..self
        })
    }

    fn class_name(&self, row: usize) -> Option<&str> {
        let Target::Classes { names, labels } = &self.target else { return None };
        Some(&names[usize::from(labels[row])])
    }

    /// The runs of consecutive samples with one label, from one file and one group.
    fn recordings(&self, files: &[Range<usize>], mut breaks: Vec<usize>) -> Vec<Range<usize>> {
        breaks.extend(files.iter().map(|rows| rows.start));
        let key =
            |row: usize| (self.target.stratum(row), self.groups.as_ref().map(|groups| groups[row]));
        breaks.extend((1..self.rows()).filter(|&row| key(row) != key(row - 1)));
        breaks.sort_unstable();
        breaks.dedup();
        blocks(0..self.rows(), &breaks)
    }

    /// Each window's first sample and its group, and what those groups are.
    fn grouped(
        &self,
        framing: Framing,
        recordings: &[Range<usize>],
        files: &[Range<usize>],
    ) -> (Vec<usize>, Vec<u32>, Grouping) {
        let mut totals: HashMap<usize, usize> = HashMap::new();
        for rows in recordings {
            *totals.entry(self.target.stratum(rows.start)).or_default() +=
                framing.windows(rows).len();
        }
        // The windows at the start of a stretch that share samples with the stretch before.
        let overlapping = (framing.length - 1) / framing.hop;
        let (mut names, mut windows) = (Words::default(), (Vec::new(), Vec::new()));
        let (mut are_whole, mut are_files) = (true, true);
        for rows in recordings {
            let (count, start) = (framing.windows(rows).len(), |at| rows.start + at * framing.hop);
            if let Some(groups) = &self.groups {
                windows.extend((0..count).map(|at| (start(at), groups[rows.start])));
                continue;
            }
            let total = totals[&self.target.stratum(rows.start)];
            let wanted =
                if count * STRETCHES > total * 2 { (STRETCHES * count).div_ceil(total) } else { 1 };
            let stretches = wanted.min(count / (2 * overlapping + 1)).max(1);
            let is_file = files
                .binary_search_by_key(&rows.start, |file| file.start)
                .is_ok_and(|at| files[at] == *rows);
            (are_whole, are_files) = (are_whole && stretches == 1, are_files && is_file);
            for stretch in 0..stretches {
                let session = self.session(rows.start).filter(|_| is_file && wanted == 1);
                let group =
                    names.code(&session.unwrap_or_else(|| format!("\0{} {stretch}", rows.start)));
                let part = stretch * count / stretches..(stretch + 1) * count / stretches;
                let apart = part.skip(if stretch == 0 { 0 } else { overlapping });
                windows.extend(apart.map(|at| (start(at), group)));
            }
        }
        let grouping = match (are_whole, are_files) {
            _ if self.groups.is_some() => self.grouping.clone(),
            (true, true) => Grouping::Files,
            (true, false) => Grouping::Recordings,
            (false, _) => Grouping::PartsOfRecordings,
        };
        (windows.0, windows.1, grouping)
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
    fn runs_hold_each_sample_of_a_window_once_and_no_other() {
        // The recording of "b" in the middle is too short for a window.
        let labels: Vec<&str> =
            (0..300).map(|row| ["a", "b"][usize::from(row % 200 > 196 || row > 240)]).collect();
        for (length, hop) in [(8, 1), (8, 8), (8, 11), (20, 7)] {
            let readings = (0..600u16).map(f32::from).collect();
            let data =
                Dataset::from_classes(2, readings, &labels).unwrap().windows(length, hop).unwrap();
            let mut seen: Vec<f32> =
                (0..data.rows()).flat_map(|row| data.row(row)).copied().collect();
            seen.sort_by(f32::total_cmp);
            seen.dedup();
            assert_eq!(data.runs().concat(), seen);
            assert!(!seen.contains(&(2.0 * 198.0)));
        }
    }

    #[test]
    fn recordings_with_the_same_name_after_the_class_share_a_group() {
        let folder =
            std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/watch/train");
        let options = crate::read::ReadOptions { window: Some(400), ..Default::default() };
        let (data, _) = crate::read::read(&[folder], &options).unwrap();
        assert_eq!(data.groups.unwrap(), [0, 1, 2, 3, 4].repeat(4));
    }
}
