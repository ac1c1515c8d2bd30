//! A file whose first block has shown how it is written.

use std::collections::VecDeque;
use std::io::Read;

use super::blocks::{Block, Blocks};
use super::dialect::Dialect;
use super::parser::Parser;
use super::syntax;
use crate::data::DataError;
use crate::data::error::{Remarks, place};
use crate::diagnostic::text::quoted;
use crate::read::sheet::Sheet;
use crate::read::sheet::decoded::Decoded;
use crate::settings::FileOptions;

/// A live input has this many lines in which to get past its boot messages.
const BOOT_LINES: usize = 200;

/// Its `parser` can be set up, and tried on the `first` block. It then yields the whole file as sheets.
pub(crate) struct Opened<'a> {
    pub parser: Parser,
    pub first: Block,
    rest: Blocks<'a>,
    /// Parsed ahead. `None` until the first block is.
    ready: Option<VecDeque<Sheet>>,
}

/// A stream of bytes, and what is asked of it.
pub(crate) struct Input<'a> {
    pub bytes: Box<dyn Read + Send + 'a>,
    /// Its index among the files that are read.
    pub file: usize,
    /// Whether there is no other, so that it must not be empty.
    pub is_alone: bool,
    /// A live input is read until it shows rows of so many columns.
    pub least_columns: usize,
}

impl<'a> Opened<'a> {
    pub fn decoded(name: &str, file: usize, decoded: Decoded) -> Result<Self, DataError> {
        let parser = Parser::new(name, file, Dialect::of_decoded(decoded.columns()));
        let (first, rest) = (Block::default(), Blocks::new(Box::new(std::io::empty()))?);
        Ok(Self { parser: Parser { decoded: Some(decoded), ..parser }, first, rest, ready: None })
    }

    /// `None` for an empty file among several.
    pub fn text(
        name: &str,
        input: Input<'a>,
        options: &FileOptions,
        remarks: &mut Remarks,
    ) -> Result<Option<Self>, DataError> {
        let named = |error: DataError| error.in_file(name);
        let mut rest = Blocks::new(input.bytes).map_err(named)?;
        let mut first = rest.next().map_err(named)?;
        // What has come of a live input so far may be only its header, its boot messages or a torn row.
        while let Some(block) = first.as_mut().filter(|block| block.is_latest)
            && block.lines().count() < BOOT_LINES
            && !Dialect::sniff(block, options).is_ok_and(|found| {
                found.is_some_and(|found| found.names.width() >= input.least_columns)
            })
            && let Some(more) = rest.next().map_err(named)?
        {
            block.text += &more.text;
            block.is_latest = more.is_latest;
        }
        let dialect = first.as_ref().map(|first| Dialect::sniff(first, options)).transpose();
        match (first, dialect.map_err(named)?.flatten()) {
            (Some(first), Some(dialect)) => {
                let titles = &dialect.titles;
                remarks.add("lines skipped above the table", titles.len(), || {
                    place((name, titles[0]))
                });
                Ok(Some(Self {
                    parser: Parser::new(name, input.file, dialect),
                    first,
                    rest,
                    ready: None,
                }))
            }
            (first, _) => {
                let lines = first.iter().flat_map(Block::lines);
                let content: Vec<_> =
                    lines.filter(|line| !syntax::is_blank(line.1)).take(2).collect();
                if !input.is_alone && content.len() < 2 {
                    remarks.add("files passed over as empty", 1, || name);
                    return Ok(None);
                }
                let cause = match content.last() {
                    None => "the file is empty".to_owned(),
                    Some((_, line)) => {
                        format!("there are no rows of numbers, only lines like {}", quoted(line))
                    }
                };
                let remedy = "give one row of readings a line, separated by commas, \
                              semicolons, tabs or spaces";
                Err(named(DataError::new(cause, remedy)))
            }
        }
    }

    /// The first block, as the parser now reads it.
    pub fn head(&self) -> Result<Sheet, DataError> {
        self.parser.parse(&self.first)
    }

    pub fn next_sheet(&mut self) -> Result<Option<Sheet>, DataError> {
        let Some(ready) = &mut self.ready else {
            self.ready = Some(VecDeque::new());
            return self.head().map(Some);
        };
        if ready.is_empty() {
            ready.extend(self.parser.parse_more(&mut self.rest)?);
        }
        Ok(ready.pop_front())
    }
}
