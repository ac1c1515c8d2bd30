//! A file whose first block has shown how it is written.

use std::collections::VecDeque;

use super::blocks::Block;
use super::{Blocks, Bytes, Dialect, Parser, syntax};
use crate::data::{DataError, Remarks, Result, place};
use crate::diagnostic::text::quoted;
use crate::read::sheet::{Decoded, LabelSpan, Sheet, non_feature};
use crate::read::wav::Wav;
use crate::settings::FileOptions;

/// A live input has this many lines in which to get past its boot messages.
const BOOT_LINES: usize = 200;

/// Its `parser` can be set up, and tried on the `first` block. It then yields the whole file as sheets.
pub(crate) struct Opened<'a> {
    pub parser: Parser,
    pub first: Block,
    rest: Blocks<'a>,
    /// The rest of a WAV file.
    wav: Option<Wav>,
    /// Parsed ahead. `None` until the first block is.
    ready: Option<VecDeque<Sheet>>,
    /// The column that a label file fills, and its labels.
    labels: Option<(usize, Vec<LabelSpan>)>,
    /// The rows that have been yielded.
    rows: usize,
}

/// A stream of bytes, and what is asked of it.
pub(crate) struct Input<'a> {
    pub bytes: Bytes<'a>,
    /// Whether there is no other, so that it must not be empty.
    pub is_alone: bool,
    /// A live input is read until it shows rows of so many columns.
    pub least_columns: usize,
}

impl<'a> Opened<'a> {
    fn new(parser: Parser, first: Block, rest: Blocks<'a>) -> Self {
        Self { parser, first, rest, wav: None, ready: None, labels: None, rows: 0 }
    }

    pub fn decoded(name: &str, decoded: Decoded, wav: Option<Wav>) -> Result<Self> {
        let parser = Parser::new(name, Dialect::of_decoded(decoded.columns()));
        let parser = Parser { decoded: Some(decoded), ..parser };
        let rest = Blocks::new(Box::new(std::io::empty()))?;
        Ok(Self { wav, ..Self::new(parser, Block::default(), rest) })
    }

    /// `None` for an empty file among several.
    pub fn text(
        name: &str,
        input: Input<'a>,
        options: &FileOptions,
        remarks: &mut Remarks,
    ) -> Result<Option<Self>> {
        let named = |error: DataError| error.in_file(name);
        let mut rest = Blocks::new(input.bytes).map_err(named)?;
        let mut first = rest.next().map_err(named)?.unwrap_or_default();
        let is_wide = |found: Dialect| found.names.width() >= input.least_columns;
        // What has come of a live input so far may be only its header, its boot messages or a torn row.
        while first.is_latest
            && first.lines().count() < BOOT_LINES
            && !Dialect::sniff(&first, options).is_ok_and(|found| found.is_some_and(is_wide))
            && let Some(more) = rest.next().map_err(named)?
        {
            first.text += &more.text;
            first.is_latest = more.is_latest;
        }
        if let Some(dialect) = Dialect::sniff(&first, options).map_err(named)? {
            let titles = &dialect.titles;
            remarks.add("lines skipped above the table", titles.len(), || place((name, titles[0])));
            return Ok(Some(Self::new(Parser::new(name, dialect), first, rest)));
        }
        let content = first.lines().map(|line| line.1).filter(|line| !syntax::is_blank(line));
        let content = Vec::from_iter(content.take(2));
        if !input.is_alone && content.len() < 2 {
            remarks.add("files passed over as empty", 1, || name);
            return Ok(None);
        }
        let cause = match content.last() {
            None => "the file is empty".to_owned(),
            Some(line) => format!("there are no rows of numbers, only lines like {}", quoted(line)),
        };
        let fix =
            "give one row of readings a line, separated by commas, semicolons, tabs or spaces";
        Err(named(DataError::new(cause, fix)))
    }

    /// Gives the rows a column of labels, which takes the place of any that they have. Returns that column.
    pub fn label(&mut self, spans: Vec<LabelSpan>) -> Result<usize> {
        let (head, Parser { dialect, order, added, .. }) = (self.head()?, &mut self.parser);
        let names = &mut dialect.names;
        let has_words =
            |&column: &usize| head.is_text(column) && non_feature(&head, names, column).is_none();
        let named = names.labels().into_iter().chain(names.likely_labels()).next();
        let column = named.or((0..names.width()).rfind(has_words)).unwrap_or_else(|| {
            names.push("label");
            order.push(order.len());
            *added = 1;
            order.len() - 1
        });
        self.labels = Some((column, spans));
        Ok(column)
    }

    /// The file's column that [`label`](Self::label) fills.
    pub fn label_column(&self) -> Option<usize> {
        self.labels.as_ref().map(|labels| labels.0)
    }

    /// The first block, as the parser now reads it.
    pub fn head(&self) -> Result<Sheet> {
        self.parser.parse(&self.first).map(|sheet| self.labelled(sheet))
    }

    fn labelled(&self, mut sheet: Sheet) -> Sheet {
        if let Some((column, spans)) = &self.labels {
            sheet.put_labels(self.parser.order[*column], spans, self.rows);
        }
        sheet
    }

    pub fn next_sheet(&mut self) -> Result<Option<Sheet>> {
        let sheet = self.parse_next()?.map(|sheet| self.labelled(sheet));
        self.rows += sheet.as_ref().map_or(0, |sheet| sheet.rows);
        Ok(sheet)
    }

    fn parse_next(&mut self) -> Result<Option<Sheet>> {
        let Some(ready) = &mut self.ready else {
            self.ready = Some(VecDeque::new());
            return self.parser.parse(&self.first).map(Some);
        };
        if let Some((wav, decoded)) = self.wav.as_mut().zip(self.parser.decoded.as_mut()) {
            decoded.cases = vec![wav.piece().map_err(|error| error.in_file(&self.parser.name))?];
            let has_more = !decoded.cases[0].samples.is_empty();
            return has_more.then(|| self.parser.parse(&self.first)).transpose();
        } else if ready.is_empty() {
            ready.extend(self.parser.parse_more(&mut self.rest)?);
        }
        Ok(ready.pop_front())
    }
}
