//! How one line falls into cells.

use std::borrow::Cow;

use itertools::Itertools;

use super::quotes;

/// The trimmed, unquoted cells of a line. A space as the separator stands for any run of blanks.
pub(crate) fn cells(line: &str, separator: u8) -> Cells<'_> {
    let rest = if separator == b' ' { line.trim() } else { line };
    Cells { rest: Some(rest), separator }
}

pub(crate) struct Cells<'a> {
    rest: Option<&'a str>,
    separator: u8,
}

impl<'a> Cells<'a> {
    /// Takes the next cell if it is a plain finite number that a separator ends. Most cells are,
    /// and this reads their bytes once.
    #[inline]
    pub fn number(&mut self) -> Option<f32> {
        let rest = self.rest?;
        let (number, end) = fast_float2::parse_partial::<f32, _>(rest).ok()?;
        (number.is_finite() && rest.as_bytes().get(end) == Some(&self.separator)).then(|| {
            self.rest = Some(&rest[end + 1..]);
            number
        })
    }

    /// Takes what is left of the cell from the start of `text`.
    #[inline]
    fn cut(&mut self, text: &'a str) -> &'a str {
        let end = match self.separator {
            b' ' => text.bytes().position(|byte| byte == b' ' || byte == b'\t'),
            separator => text.bytes().position(|byte| byte == separator),
        };
        self.rest = end.map(|end| &text[end + 1..]);
        &text[..end.unwrap_or(text.len())]
    }

    /// The cell that starts after an opening quote, if the quote is closed.
    fn unquote(&mut self, inside: &'a str) -> Option<Cow<'a, str>> {
        let close = quotes::closing(inside.as_bytes())?;
        let (text, after) = (inside[..close].trim(), self.cut(&inside[close + 1..]).trim_end());
        let plain = after.is_empty() && !text.contains('"');
        Some(if plain { text.into() } else { (text.replace("\"\"", "\"") + after).into() })
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cow<'a, str>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let mut rest = self.rest?;
        if rest.as_bytes().first().is_some_and(|&byte| byte <= b'"') {
            let is_spaced = self.separator == b' ';
            rest = if is_spaced { rest.trim_start() } else { rest.trim_start_matches(' ') };
            if let Some(cell) = rest.strip_prefix('"').and_then(|inside| self.unquote(inside)) {
                return Some(cell);
            }
        }
        let cell = self.cut(rest);
        let bare = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
        let trimmed = bare(cell.as_bytes().first()) && bare(cell.as_bytes().last());
        Some(if trimmed { cell } else { cell.trim() }.into())
    }
}

/// Whether the line has nothing but separators, as a spreadsheet saves an empty row.
pub(crate) fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || ",;|\"\u{1a}".contains(c))
}

/// The text of a comment line. It is empty for a rule such as `-----` or an ARFF declaration.
pub(crate) fn comment(line: &str) -> Option<&str> {
    const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#DIV/", "#VALUE", "#REF", "#NUM", "#NAME"];
    const DECLARATIONS: [&str; 5] = ["@relation", "@attribute", "@inputs", "@outputs", "@data"];
    let line = line.trim_start();
    let is_rule = line.bytes().all(|byte| b"-=,;|\t ".contains(&byte))
        && (line.contains("--") || line.contains("=="));
    let declares = |word| line.to_lowercase().starts_with(word);
    let is_declaration = line.starts_with('@') && DECLARATIONS.into_iter().any(declares);
    if is_rule || is_declaration || line.starts_with("```") {
        return Some("");
    }
    let text = line.strip_prefix(['#', '%']).or_else(|| line.strip_prefix("//"))?;
    (!SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error))).then_some(text)
}

/// The name that an ARFF line declares.
pub(crate) fn attribute(line: &str) -> Option<String> {
    let (word, rest) = line.trim_start().split_once(char::is_whitespace)?;
    let rest = Some(rest.trim_start()).filter(|_| word.eq_ignore_ascii_case("@attribute"))?;
    let name = match rest.strip_prefix(['\'', '"']) {
        Some(quoted) => quoted.split(['\'', '"']).next(),
        None => rest.split([' ', '\t', '{']).next(),
    };
    name.map(String::from)
}

pub(crate) fn is_comment(line: &str, has_hash_labels: bool) -> bool {
    comment(line).is_some() && !(has_hash_labels && hash_label(line).is_some())
}

/// A line's first cell, if a number follows it.
fn leading_label(line: &str) -> Option<&str> {
    let (first, rest) = line.trim_start().split_once([',', ';', '\t', '|', ' '])?;
    starts_as_number(rest.trim_start()).then_some(first)
}

fn starts_as_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
}

fn hash_label(line: &str) -> Option<&str> {
    leading_label(line)?.strip_prefix('#').filter(|label| !label.is_empty())
}

/// Whether a `#` starts labels. In a row that is commented out, it stands before a reading or before a
/// label that other rows have.
pub(crate) fn has_hash_labels<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> bool {
    const RECURRING: usize = 3;
    let marked = lines.clone().filter_map(hash_label).counts();
    let mut plain = lines.filter_map(leading_label);
    marked.values().any(|&rows| rows >= RECURRING)
        && !plain.any(|first| starts_as_number(first) || marked.contains_key(first))
}

/// The parts of `name:value` or `name=value`, as Arduino's serial plotter takes readings.
pub(crate) fn tagged(cell: &str) -> Option<(&str, &str)> {
    let (name, value) = cell.split_once([':', '='])?;
    name.starts_with(char::is_alphabetic).then(|| (name.trim(), value.trim()))
}

/// A LIBSVM line's label, which may be absent, and its `index:value` items.
pub(crate) fn sparse(line: &str) -> (&str, impl Iterator<Item = &str>) {
    let mut items = line.split('#').next().unwrap_or_default().split_whitespace().peekable();
    let label = items.next_if(|item| !item.contains(':')).unwrap_or_default();
    (label, items.filter(|item| !item.starts_with("qid:")))
}

/// The parts of a LIBSVM item.
pub(crate) fn indexed(item: &str) -> Option<(usize, &str)> {
    let (index, value) = item.split_once(':')?;
    Some((index.parse().ok()?, value))
}
