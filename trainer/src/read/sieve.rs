//! Telling a board's rows of readings from all else that it prints, a line at a time.

use super::body::Body;
use super::cell::Cell;
use super::syntax::{self, cells};
use super::text::strip_colour_codes;

/// So many lines in a row that are alike are the readings. Boot messages seldom manage three.
const ALIKE: usize = 4;

/// Until so many rows are saved, a longer run of another form takes their place, as after a countdown.
const FEW: usize = 20;
/// A header may be followed by a few messages.
const MESSAGES: usize = 8;

/// How a row is written: its separator, whether its cells are tagged, which of them are words, and their tags.
#[derive(Clone, PartialEq)]
struct Shape(u8, bool, Vec<bool>, String);

impl Shape {
    fn under(line: &str, separator: u8, tagged: bool) -> Self {
        let (mut words, mut tags) = (Vec::new(), String::new());
        for cell in cells(line, separator) {
            let (tag, text) = syntax::tagged(&cell).filter(|_| tagged).unwrap_or(("", &cell));
            words.push(Cell::parse(text, None) == Cell::Text);
            tags += tag;
        }
        Self(separator, tagged, words, tags)
    }

    /// `None` unless the line is numbers, with at most a time and a label among them.
    fn of(line: &str) -> Option<Self> {
        let body = Body::find(&[line])?;
        let shape = Self::under(line, body.separator, body.tagged);
        let words = shape.2.iter().filter(|&&is_word| is_word).count();
        let is_labelled = shape.2 == [false, true] && !body.tagged && body.separator != b' ';
        (words <= 2 && 2 * words < shape.2.len() || is_labelled).then_some(shape)
    }

    /// A label may be a word in one row and a number in the next.
    fn fits(&self, line: &str) -> bool {
        let Self(_, _, own, tags) = Self::under(line, self.0, self.1);
        let is_like =
            own.len() == self.2.len() && own.iter().zip(&self.2).all(|(own, usual)| own <= usual);
        is_like && tags == self.3 && own.contains(&false)
    }

    fn is_header(&self, line: &str) -> bool {
        let own = Self::under(line, self.0, false).2;
        let is_name = |cell: &str| !cell.ends_with(['.', ':', '!']);
        !self.1
            && own.len() == self.2.len()
            && !own.contains(&false)
            && cells(line, self.0).all(|cell| is_name(&cell))
    }
}

/// What became of a line.
pub(crate) enum Sifted {
    Row(String),
    /// The names of the columns, or the blank line after a capture.
    Layout(String),
    Other(String),
    /// The rows so far were no readings after all.
    Restart,
}

#[derive(Default)]
pub(crate) struct Sieve {
    /// The rows', once it is settled.
    shape: Option<Shape>,
    rows: usize,
    /// The latest lines that are alike but not of that shape, and the lines of words before them.
    held: Vec<String>,
    above: Vec<String>,
    has_begun: bool,
}

impl Sieve {
    /// Takes a whole line, and returns those whose fate is now known.
    pub fn push(&mut self, line: &str) -> Vec<Sifted> {
        let mut line = line.to_owned();
        strip_colour_codes(&mut line);
        let line = line.trim().to_owned();
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        match &self.shape {
            None if line.is_empty() => return Vec::new(),
            Some(_) if line.is_empty() => return vec![Sifted::Layout(line)],
            Some(shape) if shape.fits(&line) => {
                self.rows += 1;
                return self.let_go().chain([Sifted::Row(line)]).collect();
            }
            Some(_) if self.rows >= FEW => return vec![Sifted::Other(line)],
            _ => {}
        }
        let (shape, mut sifted) = (Shape::of(&line), Vec::new());
        if self.held.last().is_some_and(|last| Shape::of(last) != shape) {
            sifted.extend(self.held.drain(..).map(Sifted::Other));
        }
        match shape {
            None => self.above.push(line),
            // The port may have opened in the middle of its first number.
            Some(_) if is_first => sifted.push(Sifted::Other(line)),
            Some(_) => self.held.push(line),
        }
        sifted.extend(
            self.above.drain(..self.above.len().saturating_sub(MESSAGES)).map(Sifted::Other),
        );
        if self.held.len() >= ALIKE.max(self.rows + 1) {
            sifted.extend(self.settle());
        }
        sifted
    }

    /// What is still undecided, when no more will come.
    pub fn finish(mut self) -> Vec<Sifted> {
        if self.shape.is_none() && self.held.len() > 1 {
            self.settle()
        } else {
            self.let_go().collect()
        }
    }

    fn let_go(&mut self) -> impl Iterator<Item = Sifted> {
        self.above.drain(..).chain(self.held.drain(..)).map(Sifted::Other)
    }

    /// Takes the lines that are held as rows.
    fn settle(&mut self) -> Vec<Sifted> {
        let shape = self.held.last().and_then(|last| Shape::of(last));
        let header = self
            .above
            .iter()
            .rposition(|line| shape.as_ref().is_some_and(|shape| shape.is_header(line)));
        let header = header.map(|at| Sifted::Layout(self.above.remove(at)));
        let restart = std::mem::replace(&mut self.shape, shape).map(|_| Sifted::Restart);
        self.rows = self.held.len();
        let before = self.above.drain(..).map(Sifted::Other).chain(restart).chain(header);
        before.chain(self.held.drain(..).map(Sifted::Row)).collect()
    }
}
