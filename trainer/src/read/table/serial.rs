//! Telling a board's rows of readings from all else that it prints, a line at a time.

use super::blocks::strip_colour_codes;
use super::row_shape::RowShape;
use super::syntax;
use super::syntax::cells;
use crate::read::sheet::Cell;

/// So many lines in a row that are alike are the readings. Boot messages seldom manage three.
const ALIKE: usize = 4;
/// Until so many rows are saved, a longer run of another form takes their place, as after a countdown.
const FEW: usize = 20;
/// A header may be followed by a few messages.
const MESSAGES: usize = 8;

/// How a row is written.
#[derive(Clone, PartialEq)]
struct LineShape {
    separator: u8,
    tagged: bool,
    /// Which of its cells are words.
    words: Vec<bool>,
    /// The tags of all its cells, joined.
    tags: String,
}

impl LineShape {
    fn under(line: &str, separator: u8, tagged: bool) -> Self {
        let (mut words, mut tags) = (Vec::new(), String::new());
        for cell in cells(line, separator) {
            let (tag, text) = syntax::tagged(&cell).filter(|_| tagged).unwrap_or(("", &cell));
            words.push(Cell::parse(text, None) == Cell::Text);
            tags += tag;
        }
        Self { separator, tagged, words, tags }
    }

    /// `None` unless the line is numbers, with at most a time and a label among them.
    fn of(line: &str) -> Option<Self> {
        let row_shape = RowShape::find(&[line])?;
        let shape = Self::under(line, row_shape.separator, row_shape.tagged);
        let words = shape.words.iter().filter(|&&is_word| is_word).count();
        let is_labelled =
            shape.words == [false, true] && !row_shape.tagged && row_shape.separator != b' ';
        (words <= 2 && 2 * words < shape.words.len() || is_labelled).then_some(shape)
    }

    /// A label may be a word in one row and a number in the next.
    fn fits(&self, line: &str) -> bool {
        let Self { words: own, tags, .. } = Self::under(line, self.separator, self.tagged);
        let is_like = own.len() == self.words.len()
            && own.iter().zip(&self.words).all(|(own, usual)| own <= usual);
        is_like && tags == self.tags && own.contains(&false)
    }

    fn is_header(&self, line: &str) -> bool {
        let own = Self::under(line, self.separator, false).words;
        let is_name = |cell: &str| !cell.ends_with(['.', ':', '!']);
        !self.tagged
            && own.len() == self.words.len()
            && !own.contains(&false)
            && cells(line, self.separator).all(|cell| is_name(&cell))
    }
}

/// What became of a line.
pub(crate) enum SerialLine {
    Row(String),
    /// The names of the columns, or the blank line after a capture.
    Layout(String),
    Other(String),
    /// The rows so far were no readings after all.
    Restart,
}

#[derive(Default)]
pub(crate) struct SerialLineFilter {
    /// The rows', once it is settled.
    shape: Option<LineShape>,
    rows: usize,
    /// The latest lines that are alike but not of that shape, and the lines of words before them.
    held: Vec<String>,
    above: Vec<String>,
    has_begun: bool,
}

impl SerialLineFilter {
    /// Takes a whole line, and returns those whose fate is now known.
    pub fn push(&mut self, line: &str) -> Vec<SerialLine> {
        let mut line = line.to_owned();
        strip_colour_codes(&mut line);
        let line = line.trim().to_owned();
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        match &self.shape {
            None if line.is_empty() => return Vec::new(),
            Some(_) if line.is_empty() => return vec![SerialLine::Layout(line)],
            Some(shape) if shape.fits(&line) => {
                self.rows += 1;
                return self.release().chain([SerialLine::Row(line)]).collect();
            }
            Some(_) if self.rows >= FEW => return vec![SerialLine::Other(line)],
            _ => {}
        }
        let (shape, mut decided) = (LineShape::of(&line), Vec::new());
        if self.held.last().is_some_and(|last| LineShape::of(last) != shape) {
            decided.extend(self.held.drain(..).map(SerialLine::Other));
        }
        match shape {
            None => self.above.push(line),
            // The port may have opened in the middle of its first number.
            Some(_) if is_first => decided.push(SerialLine::Other(line)),
            Some(_) => self.held.push(line),
        }
        let stale = self.above.len().saturating_sub(MESSAGES);
        decided.extend(self.above.drain(..stale).map(SerialLine::Other));
        if self.held.len() >= ALIKE.max(self.rows + 1) {
            decided.extend(self.settle());
        }
        decided
    }

    /// What is still undecided, when no more will come.
    pub fn finish(mut self) -> Vec<SerialLine> {
        let are_rows = self.shape.is_none() && self.held.len() > 1;
        if are_rows { self.settle() } else { self.release().collect() }
    }

    fn release(&mut self) -> impl Iterator<Item = SerialLine> {
        self.above.drain(..).chain(self.held.drain(..)).map(SerialLine::Other)
    }

    /// Takes the lines that are held as rows.
    fn settle(&mut self) -> Vec<SerialLine> {
        let shape = self.held.last().and_then(|last| LineShape::of(last));
        let is_header = |line: &String| shape.as_ref().is_some_and(|shape| shape.is_header(line));
        let header = self.above.iter().rposition(is_header);
        let header = header.map(|at| SerialLine::Layout(self.above.remove(at)));
        let restart = std::mem::replace(&mut self.shape, shape).map(|_| SerialLine::Restart);
        self.rows = self.held.len();
        let before = self.above.drain(..).map(SerialLine::Other).chain(restart).chain(header);
        before.chain(self.held.drain(..).map(SerialLine::Row)).collect()
    }
}
