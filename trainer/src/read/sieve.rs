//! Telling a board's rows of readings from all else that it prints, a line at a time.

use super::body::Body;
use super::cell::Cell;
use super::syntax::{self, cells};
use super::text::strip_colour_codes;

/// So many lines in a row that are alike are the readings. Boot messages seldom manage three.
const ALIKE: usize = 4;

/// How a row is written: its separator, whether its cells are tagged, and which of them are words.
#[derive(Clone, PartialEq)]
struct Shape(u8, bool, Vec<bool>);

impl Shape {
    fn under(line: &str, separator: u8, tagged: bool) -> Self {
        let is_word = |cell: &str| {
            let tag = syntax::tagged(cell).filter(|_| tagged);
            Cell::parse(tag.map_or(cell, |tag| tag.1), None) == Cell::Text
        };
        Self(separator, tagged, cells(line, separator).map(|cell| is_word(&cell)).collect())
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
        let own = Self::under(line, self.0, self.1).2;
        own.len() == self.2.len()
            && own.iter().zip(&self.2).all(|(own, usual)| own <= usual)
            && own.contains(&false)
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
}

#[derive(Default)]
pub(crate) struct Sieve {
    /// The rows', once it is settled.
    shape: Option<Shape>,
    /// Until then, the latest lines that are alike, and the last line of words before them.
    held: Vec<String>,
    above: Option<String>,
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
            Some(_) if line.is_empty() => return vec![Sifted::Layout(line)],
            Some(shape) if shape.fits(&line) => return vec![Sifted::Row(line)],
            Some(_) => return vec![Sifted::Other(line)],
            None if line.is_empty() => return Vec::new(),
            None => {}
        }
        let (shape, mut sifted) = (Shape::of(&line), Vec::new());
        if self.held.last().is_some_and(|last| Shape::of(last) != shape) {
            sifted.extend(self.held.drain(..).map(Sifted::Other));
        }
        match shape {
            None => sifted.extend(self.above.replace(line).map(Sifted::Other)),
            // The port may have opened in the middle of its first number.
            Some(_) if is_first => sifted.push(Sifted::Other(line)),
            Some(_) => self.held.push(line),
        }
        if self.held.len() == ALIKE {
            sifted.extend(self.settle());
        }
        sifted
    }

    /// Takes the lines that are held as rows. Call it when no more will come.
    pub fn settle(&mut self) -> Vec<Sifted> {
        let Some(shape) = self.held.last().and_then(|last| Shape::of(last)) else {
            return self.above.take().map(Sifted::Other).into_iter().collect();
        };
        let above = self.above.take().map(|line| {
            if shape.is_header(&line) { Sifted::Layout(line) } else { Sifted::Other(line) }
        });
        self.shape = Some(shape);
        above.into_iter().chain(self.held.drain(..).map(Sifted::Row)).collect()
    }
}
