//! Lines that firmware prints by a format string, such as `I (1200) imu: (0.1, 0.2, 0.9)`.
//!
//! A separator would leave some of their numbers inside cells of text. Each such line is rewritten as its
//! values with commas between them, so that every number is a cell.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::syntax::cells;
use crate::data::{DataError, Result};
use crate::read::sheet::Cell;
use crate::read::sheet::cell::is_date_or_time;

/// A text with a number in it is a label if it takes up to so many values, as `class 2` does.
const FEW_LABELS: usize = 12;

/// A time, a number or some words, perhaps after a name.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"\p{L}\w*(?:[ _./-]\p{L}\w*)*";
    let day = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}";
    let time = format!(r"(?:{day}[ T])?\d\d?:\d\d:\d\d(?:[.:]\d+)?Z?");
    let number = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?";
    let name = format!(r#"(?<name>{words})["']?\s*[:=]\s*["']?"#);
    Regex::new(&format!("(?:{name})?(?:(?<time>{time})|(?<number>{number})|(?<words>{words}))"))
        .expect("it is valid")
});

/// Two or more numbers that each have one comma, and no other comma or point.
static DECIMAL_COMMAS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[^.,]*\d,\d+(?:[^.,\d][^.,]*\d,\d+)+[^.,]*$").expect("it is valid")
});

/// What the lines of readings have in common: all but their values and spaces.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    text: String,
    has_decimal_commas: bool,
}

impl Template {
    /// The template that most of the `sample` has, if the `separator` would lose a reading of it.
    pub fn find(sample: &[&str], separator: u8) -> Option<Self> {
        let rows = sample.iter().map(|line| cells(line, separator).collect_vec()).collect_vec();
        let loses = |column: usize| {
            let texts = rows.iter().filter_map(|row| row.get(column)).map(|cell| &**cell);
            let texts = texts.filter(|cell| Cell::parse(cell, None) == Cell::Text).collect_vec();
            let is_most = |test: fn(&str) -> bool| {
                2 * texts.iter().filter(|cell| test(cell)).count() > rows.len()
            };
            is_most(is_decoration)
                || is_most(hides_a_number) && texts.iter().unique().count() > FEW_LABELS
        };
        if !(0..rows.iter().map(Vec::len).max()?).any(loses) {
            return None;
        }
        let commas = sample.iter().filter(|line| DECIMAL_COMMAS.is_match(line)).count();
        let has_decimal_commas = 2 * commas > sample.len();
        let counts = sample.iter().map(|line| split(line, has_decimal_commas).0).counts();
        let (text, _) = counts.into_iter().find(|(_, lines)| 2 * lines > sample.len())?;
        Some(Self { text, has_decimal_commas })
    }

    /// The line's values, with commas between them. `None` if it is of another form.
    pub fn rewrite(&self, line: &str) -> Option<String> {
        let (template, values) = split(line, self.has_decimal_commas);
        (template == self.text).then_some(values)
    }
}

/// A line's template and its values. Those keep their names if the last has one, so `imu:` names none.
fn split(line: &str, has_decimal_commas: bool) -> (String, String) {
    let line = if has_decimal_commas { line.replace(',', ".") } else { line.to_owned() };
    let values = VALUE.captures_iter(&line).map(|found| {
        let value = ["time", "number", "words"].into_iter().find_map(|kind| found.name(kind));
        (found.name("name").map(|name| name.as_str()), value.map_or("", |value| value.as_str()))
    });
    let values = values.collect_vec();
    let are_named = values.last().is_some_and(|last| last.0.is_some());
    let cell = |&(name, value): &(Option<&str>, &str)| match name {
        Some(name) if are_named => format!("{name}:{value}"),
        _ => value.to_owned(),
    };
    let template = VALUE.replace_all(&line, "${name}\0").split_whitespace().collect();
    (template, values.iter().map(cell).join(","))
}

/// Whether a cell is a name with its value in the next, or a number with only marks around it.
fn is_decoration(cell: &str) -> bool {
    let bare = cell.trim_matches(|c: char| c.is_whitespace() || ";()[]{}".contains(c));
    cell.ends_with([':', '=']) || bare.parse::<f32>().is_ok_and(f32::is_finite)
}

/// Whether a cell of text holds a number that is neither part of a date nor the value of a `name:value`.
fn hides_a_number(cell: &str) -> bool {
    let found = VALUE.captures_iter(cell).collect_vec();
    let after_time =
        found.iter().skip_while(|found| is_date_or_time(cell) && found.name("time").is_none());
    let is_tag = matches!(&found[..], [only] if only.name("name").is_some() && &only[0] == cell);
    !is_tag && after_time.into_iter().any(|found| found.name("number").is_some())
}

/// Fails if each line has one named reading and the names take turns, as Teleplot has them.
pub(crate) fn require_whole_samples(sample: &[&str]) -> Result<()> {
    let name = |line: &&str| {
        let only =
            VALUE.captures_iter(line).next().filter(|found| found.name("number").is_some())?;
        Some(only.name("name")?.as_str().to_owned())
    };
    let counts = sample.iter().filter_map(name).counts();
    let recurring = counts.into_iter().filter(|&(_, lines)| lines > 2).sorted().collect_vec();
    if recurring.len() < 2
        || 10 * recurring.iter().map(|name| name.1).sum::<usize>() < 9 * sample.len()
    {
        return Ok(());
    }
    let names = recurring.iter().map(|name| &name.0).take(4).join(", ");
    let cause = format!("the lines take turns between {names}, as Teleplot has them");
    Err(DataError::new(cause, "print all the readings of a sample on one line"))
}
