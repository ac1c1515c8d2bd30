//! Reading for training: from the gathered files to a [`Dataset`].

use std::path::PathBuf;

use super::clock::{self, Pace};
use super::dialect::Format;
use super::gaps::Gaps;
use super::gather::Table;
use super::label::{Kind, Label, MANY_CODES};
use super::lines::{self, Lines};
use super::names::Names;
use super::naming::Naming;
use super::rows::Rows;
use super::source::{Part, Source};
use super::{ReadOptions, forms, groups, label, samples, source};
use crate::data::classes::UNLABELLED;
use crate::data::error::{Remarks, place};
use crate::data::words::Words;
use crate::data::{DataError, Dataset, Schema, Target, classes};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::text::{counted, listed, quoted};
use crate::windows::blocks;

/// Reads labelled rows from files and folders; the path `-` is standard input.
pub fn read(
    paths: &[PathBuf],
    options: &ReadOptions,
) -> Result<(Dataset, Vec<Diagnostic>), DataError> {
    let mut remarks = Remarks::default();
    let sources = source::list(paths, (options, Part::Training), &mut remarks)?;
    let (windowed, notice) = forms::windowed(&sources, options)?.unzip();
    let mut table = Table::new(&sources, windowed.as_ref().unwrap_or(options), remarks);
    table.notices.extend(notice);
    for (file, source) in sources.iter().enumerate() {
        table.add(file, source.open()?)?;
    }
    table.finish()
}

/// Reads labelled rows from the contents of one file, which messages call `name`.
///
/// ```
/// use tinytwin::data::{ReadOptions, read_bytes};
/// let text = "rms;peak;state\n0,5;1,25;idle\n2,5;7;running\n";
/// let (data, _notices) = read_bytes("pump.csv", text.as_bytes(), &ReadOptions::default())?;
/// assert_eq!(data.row(0), [0.5, 1.25]);
/// # Ok::<(), tinytwin::data::DataError>(())
/// ```
pub fn read_bytes(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
) -> Result<(Dataset, Vec<Diagnostic>), DataError> {
    let sources = [Source::named(name)];
    let mut table = Table::new(&sources, options, Remarks::default());
    table.add(0, Box::new(bytes))?;
    table.finish()
}

impl Table<'_> {
    fn finish(mut self) -> Result<(Dataset, Vec<Diagnostic>), DataError> {
        let whole = match self.sources {
            [only] => only.name.clone(),
            all => format!("{} and {}", all[0].name, counted(all.len() - 1, "other file")),
        };
        let data =
            self.dataset().map_err(|error| error.in_file(&whole).or_try(self.hint.take()))?;
        let wide = format!(
            "each line is taken as one sample of {} channels",
            data.framing.map_or(0, |framing| framing.channels)
        );
        self.notices
            .extend(self.hint.take().map(|hint| Diagnostic::warning(format!("{wide}; {hint}"))));
        // While the classes are in doubt, so is what recurs across them.
        let suggestion = || groups::suggestion(&data);
        self.notices.extend(self.doubt.take().or_else(suggestion));
        let rate = self.options.rate.or(self.paces.iter().find_map(Pace::rate));
        self.notices.extend(samples::warning(&data, rate));
        Ok((data, self.sheet.remarks.notices().chain(self.notices).collect()))
    }

    fn dataset(&mut self) -> Result<Dataset, DataError> {
        if self.sheet.rows == 0 {
            return Err(DataError::new("there are no rows", "give files with readings in them"));
        }
        if self.names.all().is_empty() {
            self.names = Names::unnamed(self.sheet.width());
        }
        let (label, features) = self.roles()?;
        let mut target = self.target(label)?;
        let (groups, names) = self.groups()?.map(|words| (words.codes, words.spellings)).unzip();
        self.sheet.columns.iter_mut().for_each(|column| column.words = None);
        // Time passes between one class or group and the next.
        let codes = groups.as_ref().filter(|_| !self.paces.iter().all(|pace| pace.gaps.is_empty()));
        let codes = codes.map(|codes| Vec::from_iter(codes.iter()));
        let key = |row: usize| (target.stratum(row), codes.as_ref().map(|codes| codes[row]));
        for pace in &mut self.paces {
            pace.gaps.retain(|gap| gap.row > 0 && key(gap.row) == key(gap.row - 1));
        }
        let labelled = |row: usize| match &target {
            Target::Classes { labels, .. } => labels[row] != UNLABELLED || self.options.events,
            Target::Values(values) => !values[row].is_nan(),
            Target::Normal { .. } => true,
        };
        let kept: Vec<bool> = (0..self.sheet.rows).map(labelled).collect();
        let mut origins = std::mem::take(&mut self.sheet.origins);
        if let Some(first) = kept.iter().position(|kept| !kept) {
            let count = kept.iter().filter(|kept| !**kept).count();
            self.sheet.remarks.add(UNLABELLED_ROWS, count, || place(origins.get(first)));
            origins = origins.select((0..kept.len()).filter(|&row| kept[row]));
            match &mut target {
                Target::Classes { labels, .. } => retain(labels, &kept),
                Target::Values(values) => retain(values, &kept),
                Target::Normal { .. } => {}
            }
        }
        let values = compact(std::mem::take(&mut self.sheet.values), &kept, &features);
        let groups = groups.map(|codes| {
            codes.iter().zip(&kept).filter_map(|(group, kept)| kept.then_some(group)).collect()
        });

        let gaps = self.gaps(kept);
        let labels = (&target, matches!(label, Label::Path(_)) || self.options.anomaly);
        let lines = Lines::new(features.len(), self.options)?;
        let window = self.options.window.filter(|&window| lines.is_none() && window >= lines::LONG);
        self.hint = window.and_then(|window| lines::hint(features.len(), window));
        let framing = match lines {
            _ if self.options.events => None,
            Some(lines) => Some(lines.framing(self.options)?),
            None => gaps.framing(labels, features.len(), self.options, &mut self.notices)?,
        };
        let (column, label_title) = match label {
            Label::Column(column) if self.format == Some(Format::Decoded) => {
                (Some(column), "the files".into())
            }
            Label::Column(column) => (Some(column), self.names.title(column)),
            Label::Path(naming) => (None, format!("the {} names", naming.word())),
        };
        let zero_based = self.format == Some(Format::Sparse { zero_based: true });
        let columns = (self.names.all(), self.names.width());
        let mut rows = Rows {
            columns: features.len(),
            schema: Schema::new(columns, &features, column, zero_based),
            label: Some(label_title).filter(|_| !self.options.anomaly),
            groups: groups.zip(names),
            values,
            target,
            origins,
            gaps,
        };
        if let Some(lines) = lines {
            // A column of times is then of the windows, and says nothing of their samples.
            (rows, self.paces) = (lines.unfold(rows), Vec::new());
        }
        if framing.is_some() || self.options.events {
            rows.schema.rate = clock::settle(&self.paces, self.options, &mut self.notices)?;
        } else if self.options.rate.is_some() {
            self.notices.push(Diagnostic::warning("--rate has no effect without windows"));
        }
        let data =
            rows.dataset(framing, self.options, &mut self.sheet.remarks, &mut self.notices)?;
        if data.filled > 0 {
            let holed = features.iter().filter(|&&column| self.sheet.columns[column].missing > 0);
            let holed = listed(holed.map(|&column| self.names.title(column)), 3);
            let cells = counted(data.filled, "missing cell");
            self.notices.push(Diagnostic::note(format!(
                "filled {cells} with the training median, in {holed}"
            )));
        }
        Ok(data)
    }

    /// Where files and blank lines fall among the rows that are kept.
    fn gaps(&mut self, kept: Vec<bool>) -> Gaps {
        // Each run of rows that are left out: its first row and its end, and the rows kept before it.
        let (mut dropped, mut row, mut count) = (Vec::new(), 0, 0);
        for run in kept.chunk_by(|a, b| a == b) {
            if run[0] {
                count += run.len();
            } else {
                dropped.push((row, row + run.len(), count));
            }
            row += run.len();
        }
        let renumbered = |mut rows: Vec<usize>| {
            let place = |row: usize| {
                let before = &dropped[..dropped.partition_point(|run| run.0 <= row)];
                before.last().map_or(row, |&(_, end, kept)| kept + row.saturating_sub(end))
            };
            rows.iter_mut().for_each(|row| *row = place(*row));
            rows.dedup();
            rows
        };
        let mut files = blocks(0..count, &renumbered(self.starts.clone()));
        files.retain(|rows| !rows.is_empty());
        let skips = dropped.iter().map(|run| run.2).collect();
        // Taken and not copied, since some logs have a blank line after every row.
        let blanks = renumbered(std::mem::take(&mut self.sheet.breaks));
        Gaps { files, blanks, skips, are_sure: self.format == Some(Format::Decoded) }
    }

    /// Each row's word, given each file's.
    fn path_words<'w>(&self, of_files: impl Iterator<Item = &'w str>) -> Words {
        let mut words = Words::up_to(usize::MAX);
        let codes: Vec<u32> = of_files.map(|word| words.code(word)).collect();
        words.codes.extend((0..self.sheet.rows).map(|row| codes[self.sheet.origins.locate(row).0]));
        words
    }

    fn target(&mut self, label: Label) -> Result<Target, DataError> {
        let (sheet, names, options) = (&self.sheet, &self.names, self.options);
        if options.anomaly {
            self.notices.extend(self.all_normal(label));
            return Ok(Target::Normal { rows: self.sheet.rows });
        }
        let from_paths;
        let words = match label {
            Label::Column(column) if options.regression => {
                sheet.require_numbers(
                    column,
                    names,
                    "regression needs a number here; fix the cell or check --label",
                )?;
                return Ok(Target::Values(sheet.column(column).collect()));
            }
            Label::Column(column) => {
                let words =
                    sheet.columns[column].words.as_ref().filter(|words| !words.overflowed());
                let words = words.ok_or_else(|| label::not_classes(sheet, names, column))?;
                let count = words.spellings.len();
                if count > 20 && Kind::of(sheet, column) == Kind::Other {
                    return Err(label::not_classes(sheet, names, column));
                } else if count > MANY_CODES && !sheet.is_text(column) {
                    let title = names.title(column);
                    self.notices.push(Diagnostic::note(format!(
                        "{title} has {count} different numbers, each taken as a class; \
                         if they are a quantity, pass --task regression"
                    )));
                }
                words
            }
            Label::Path(naming) => {
                if options.label.is_none() && naming != Naming::Stated && !options.regression {
                    self.doubt = naming.takes(self.sources).map(Diagnostic::warning);
                    self.notices.extend(naming.repeats(self.sources).map(Diagnostic::warning));
                }
                from_paths =
                    self.path_words(self.sources.iter().map(|source| naming.class(source)));
                &from_paths
            }
        };
        if options.regression {
            let value = |name: &String| {
                let cause = || format!("the name {} is not a number", quoted(name));
                classes::number(name)
                    .ok_or_else(|| DataError::new(cause(), "name the target column with --label, or its part of the paths with --label-from"))
            };
            let values: Vec<f64> = words.spellings.iter().map(value).collect::<Result<_, _>>()?;
            return Ok(Target::Values(
                words.codes.iter().map(|code| values[code as usize] as f32).collect(),
            ));
        }
        let (names, labels) = classes::assign(
            &words.spellings,
            &words.codes,
            options.case_sensitive,
            &mut self.notices,
        )?;
        Ok(Target::Classes { names, labels })
    }

    /// What to say of labels that training on normal data passes over.
    fn all_normal(&self, label: Label) -> Option<Diagnostic> {
        let is_normal =
            |source: &&Source| classes::key(Naming::File.class(source), false) == "normal";
        match label {
            Label::Column(column) => Some(Diagnostic::note(format!(
                "left out {}: every row is taken as normal, whatever its label",
                self.names.title(column)
            ))),
            Label::Path(_) => {
                self.sources.iter().find(is_normal)?;
                let other = self.sources.iter().find(|source| !is_normal(source))?;
                Some(Diagnostic::note(format!("every file is taken as normal, {} too", other.name)))
            }
        }
    }

    fn groups(&self) -> Result<Option<Words>, DataError> {
        let (words, flag) = match (groups::of_paths(self.options, self.sources)?, self.group()?) {
            (Some(names), _) => {
                (Some(self.path_words(names.iter().map(String::as_str))), "--group-from")
            }
            (_, Some(Label::Path(naming))) => (
                Some(self.path_words(self.sources.iter().map(|source| naming.group(source)))),
                "--group",
            ),
            (_, Some(Label::Column(column))) => {
                (self.sheet.columns[column].words.clone(), "--group")
            }
            (None, None) => return Ok(None),
        };
        let remedy = "name a column or a part of the paths with several values, such as the subject or the recording";
        let words = words.filter(|words| words.spellings.len() > 1);
        words
            .map(Some)
            .ok_or_else(|| DataError::new(format!("{flag} makes only one group"), remedy))
    }
}

pub(super) const UNLABELLED_ROWS: &str = "rows left out for having no label";

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}

/// Keeps some rows and columns, in place, so that a large table is never held twice.
fn compact(mut values: Vec<f32>, rows: &[bool], columns: &[usize]) -> Vec<f32> {
    let (width, mut length) = (values.len() / rows.len(), 0);
    for row in (0..rows.len()).filter(|&row| rows[row]) {
        for &column in columns {
            values[length] = values[row * width + column];
            length += 1;
        }
    }
    values.truncate(length);
    values.shrink_to_fit();
    values
}
