//! Feeding [`Batches`] from its files: each one's columns, labels and missing cells.

use super::clock::Pace;
use super::dialect::Format;
use super::label::Label;
use super::lines::Lines;
use super::live::Live;
use super::matching::{Columns, Matcher};
use super::naming::Naming;
use super::parser::{Opened, Parser};
use super::sheet::{MAX_SPELLINGS, Sheet};
use super::source::Source;
use super::stretches::{Piece, Position};
use super::text::{Block, Blocks};
use super::{Batches, gaps};
use crate::data::classes::UNLABELLED;
use crate::data::dataset::fill;
use crate::data::error::place;
use crate::data::origins::Origins;
use crate::data::words::Words;
use crate::data::{DataError, InputSchema, Schema, classes};
use crate::diagnostic::text::counted;
use crate::settings::TaskKind;
use crate::windows::blocks;

/// The file that is being read.
pub(super) struct Current {
    parser: Parser,
    blocks: Blocks<'static>,
    columns: Columns,
    /// The column with each row's group.
    group_column: Option<usize>,
    position: Position,
    /// Each channel's latest reading.
    latest: Vec<f32>,
}

impl Batches {
    /// Reads until a run is queued or the files end.
    pub(super) fn refill(&mut self) -> Result<(), DataError> {
        while self.stretches.waiting.is_empty() {
            if let Some(mut file) = self.file.take() {
                let sheets = file.parser.parse_more(&mut file.blocks)?;
                if !sheets.is_empty() {
                    sheets.into_iter().try_for_each(|sheet| self.queue(sheet, &mut file))?;
                    self.file = Some(file);
                }
            } else if let Some(source) = self.sources.get(self.next_file).cloned() {
                self.next_file += 1;
                self.start(&source).map_err(|error| error.in_file(&source.name))?;
            } else {
                break;
            }
        }
        Ok(())
    }

    fn start(&mut self, source: &Source) -> Result<(), DataError> {
        let input = match source.is_standard_input() && !self.options.require_labels {
            true => Box::new(Live::new(std::io::stdin())),
            false => source.open()?,
        };
        let expected = self.of_a_line()?;
        let (position, input) = ((0, self.sources.len()), (input, expected.features));
        let opened =
            Opened::new(source, position, input, &self.options, &mut self.stretches.remarks)?;
        let Some(Opened { mut parser, first, rest }) = opened else { return Ok(()) };
        if let Format::Sparse { zero_based } = &mut parser.dialect.format {
            *zero_based |= self.expected.schema.zero_based;
        }
        self.check_rate(&mut parser, &first)?;
        parser.spelled = parser.order.iter().map(|&column| (column, MAX_SPELLINGS)).collect();
        let mut columns = Matcher {
            expected: &expected,
            options: &self.options,
            dialect: &parser.dialect,
            head: &parser.parse(&first)?,
            channels: parser.decoded.as_ref().map(|decoded| decoded.channels),
            source,
            sources: &self.sources,
        }
        .columns()?;
        self.stretches.remarks.warn(super::flags::overruled(
            &parser.dialect,
            &columns.features,
            &self.expected,
            &self.options,
        ));
        if self.options.ignore_labels && !self.options.require_labels {
            columns.label = None;
        }
        if let Some(Label::Column(column)) = columns.label {
            self.expected.schema.target = parser.dialect.names.get(column).map(String::from);
        }
        parser.spelled = match columns.label {
            Some(Label::Column(column)) if self.expected.has_labels() => {
                vec![(column, usize::MAX)]
            }
            None if self.options.require_labels => {
                let remedy = "name the label column with --label, start each file's name with its class, or pass --label-from";
                return Err(DataError::new("it has no labels to compare with", remedy));
            }
            _ => Vec::new(),
        };
        let wanted = self.options.group.as_deref().filter(|_| self.options.require_labels);
        let group_column = wanted.and_then(|word| parser.dialect.names.find(word));
        parser.spelled.extend(group_column.map(|column| (column, usize::MAX)));
        let group = match &self.groups {
            Some(groups) => self.options.require_labels.then(|| groups[self.next_file - 1].clone()),
            None => wanted.and_then(Naming::parse).map(|naming| naming.group(source).into()),
        };
        let head = parser.parse(&first)?;
        let captures = self.expected.framing.is_some_and(|framing| {
            self.expected.task != TaskKind::Events
                && (parser.decoded.is_some()
                    || self.options.channels.is_some()
                    || gaps::are_recordings(&blocks(0..head.rows, &head.breaks), framing.length))
        });
        let latest = vec![f32::NAN; self.expected.features];
        let position = Position::new(self.next_file - 1, group, captures);
        let mut file = Current { parser, blocks: rest, columns, group_column, position, latest };
        self.queue(head, &mut file)?;
        self.file = Some(file);
        Ok(())
    }

    /// Warns if a file begins at another rate than the model's. One file's warning stands for all.
    fn check_rate(&mut self, parser: &mut Parser, first: &Block) -> Result<(), DataError> {
        let rate = self.expected.schema.rate.filter(|_| self.options.channels.is_none());
        let Some(rate) = rate else { return Ok(()) };
        let mut pace = Pace::of(parser, first)?;
        pace.add(&parser.parse(first)?, 0);
        parser.timed = None;
        if let Some(warning) = pace.against(rate) {
            self.stretches.remarks.warn(vec![warning]);
            self.expected.schema.rate = None;
        }
        Ok(())
    }

    /// What the model takes from one line, which may hold a whole window.
    fn of_a_line(&self) -> Result<InputSchema, DataError> {
        let mut expected = self.expected.clone();
        match (self.options.channels, expected.framing) {
            (None, _) => {}
            (Some(channels), Some(framing)) if channels == framing.channels => {
                let all = Vec::from_iter(0..framing.readings());
                // A label that is a number can only be told from a reading by its place.
                let label = (!expected.has_labels()).then_some(all.len());
                let width = all.len() + usize::from(label.is_some());
                (expected.features, expected.schema) =
                    (all.len(), Schema::new((&[], width), &all, label, false));
            }
            (Some(_), framing) => {
                let takes =
                    framing.map_or("rows".into(), |framing| counted(framing.channels, "channel"));
                return Err(DataError::new(format!("the model takes {takes}"), "check --channels"));
            }
        }
        Ok(expected)
    }

    fn queue(&mut self, mut sheet: Sheet, file: &mut Current) -> Result<(), DataError> {
        let mut values = self.values(&mut sheet, file)?;
        let mut targets = self.targets(&sheet, &file.parser, file.columns.label)?;
        let mut groups = file.group_column.and_then(|column| sheet.columns[column].words.take());
        if let Some(lines) = Lines::new(file.columns.features.len(), &self.options)? {
            let owners = lines.owners(sheet.rows);
            lines.interleave(&mut values);
            targets = owners.iter().map(|&line| targets[line]).collect();
            if let Some(groups) = &mut groups {
                let codes = Vec::from_iter(std::mem::take(&mut groups.codes).iter());
                groups.codes.extend(owners.iter().map(|&line| codes[line]));
            }
            (sheet.breaks, sheet.origins) =
                (lines.starts(sheet.rows), sheet.origins.select(owners.into_iter()));
        }
        self.fill(&mut values, &mut file.latest, &sheet.origins);
        // Events that are labelled by their file's name can only be told apart by blank lines.
        let divides = file.position.resets
            || self.expected.task == TaskKind::Events
                && matches!(file.columns.label, Some(Label::Path(_)));
        let piece = Piece {
            values,
            targets,
            groups: groups.as_ref(),
            breaks: if divides { &sheet.breaks } else { &[] },
            origins: &sheet.origins,
        };
        self.stretches.add(piece, &mut file.position, &self.expected);
        Ok(())
    }

    /// The model's columns of a sheet.
    fn values(&mut self, sheet: &mut Sheet, file: &mut Current) -> Result<Vec<f32>, DataError> {
        let Current { parser, columns, .. } = file;
        sheet.origins.files = vec![parser.name.clone()];
        self.stretches.remarks.merge(std::mem::take(&mut sheet.remarks));
        if let (Format::Sparse { .. }, Some(&last)) =
            (parser.dialect.format, columns.features.last())
        {
            let beyond =
                (last + 1..sheet.width()).flat_map(|c| sheet.column(c)).filter(|&v| v != 0.0);
            self.stretches.remarks.add(
                "values ignored beyond the model's last feature",
                beyond.count(),
                || parser.name.clone(),
            );
            sheet.widen(last + 1);
        }
        for &column in &columns.features {
            sheet.require_numbers(column, &parser.dialect.names, "fix or empty the cell")?;
        }
        let rows = sheet.values.chunks(sheet.width());
        Ok(rows.flat_map(|row| columns.features.iter().map(|&c| row[c])).collect())
    }

    pub(super) fn fill(&mut self, values: &mut [f32], latest: &mut [f32], origins: &Origins) {
        let gap = values.iter().position(|value| value.is_nan()).unwrap_or_default() / latest.len();
        let (what, filled) = match self.cutter {
            Some(_) => (gaps::HELD, gaps::hold(values, latest)),
            None => (
                "missing cells filled with the training median",
                fill(values, &self.expected.medians),
            ),
        };
        self.stretches.remarks.add(what, filled, || place(origins.get(gap)));
    }

    /// Each row's target value or class index, and NaN where it has none.
    fn targets(
        &mut self,
        sheet: &Sheet,
        parser: &Parser,
        label: Option<Label>,
    ) -> Result<Vec<f32>, DataError> {
        let column = match label {
            None => return Ok(vec![f32::NAN; sheet.rows]),
            Some(Label::Column(column)) => column,
            Some(Label::Path(naming)) => {
                let name = naming.class(&self.sources[self.next_file - 1]).to_owned();
                return Ok(vec![self.target(&name)?; sheet.rows]);
            }
        };
        let Some(words) = &sheet.columns[column].words else {
            if self.options.require_labels {
                sheet.require_numbers(
                    column,
                    &parser.dialect.names,
                    "fix the cell or check --label",
                )?;
            }
            return Ok(sheet.column(column).collect());
        };
        self.spelled_targets(words).map_err(|error| {
            error.in_file(&parser.name).in_column(parser.dialect.names.title(column))
        })
    }

    pub(super) fn spelled_targets(&mut self, words: &Words) -> Result<Vec<f32>, DataError> {
        let targets = words.spellings.iter().map(|spelling| self.target(spelling));
        let targets: Vec<f32> = targets.collect::<Result<_, _>>()?;
        Ok(words.codes.iter().map(|code| targets[code as usize]).collect())
    }

    fn target(&mut self, label: &str) -> Result<f32, DataError> {
        if !self.expected.has_labels() {
            return Ok(classes::number(label).map_or(f32::NAN, |number| number as f32));
        }
        let class = self.class(label)?;
        Ok(if class == UNLABELLED { f32::NAN } else { f32::from(class) })
    }

    fn class(&mut self, label: &str) -> Result<u16, DataError> {
        let full = self.classes.len() >= MAX_SPELLINGS;
        let key = classes::key(label, self.options.case_sensitive);
        if let Some(&class) = self.index.get(label).or(self.index.get(&key)) {
            Ok(class)
        } else if classes::is_absent(label, classes::all_numbers(&self.expected.classes))
            || !self.options.require_labels && full
        {
            Ok(UNLABELLED)
        } else if full {
            Err(classes::too_many())
        } else {
            self.index.insert(key, self.classes.len() as u16);
            self.classes.push(label.to_owned());
            Ok(self.classes.len() as u16 - 1)
        }
    }
}
