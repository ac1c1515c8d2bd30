//! Results, for people to read.

use std::iter::{chain, once, repeat_n};

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::budget::Estimate;
use crate::diagnostic::text::printable;
use crate::metrics::figure::{Figure, Prominence};
use crate::metrics::{Confusion, Row, Summary};

/// A table's margin has room for the number of a class, up to `#999`.
const MARGIN: Column = Column::Right(4);
const FIGURE: Column = Column::Right(8);
const MAX_GROUPS: usize = 40;
/// A wider cell pushes the rest of its own row to the right, and no other.
const MAX_WIDTH: usize = 64;

/// What was scored, in the plural.
pub fn counted(summary: &Summary) -> &'static str {
    summary.counted.unwrap_or("rows")
}

/// What `eval` prints.
pub fn evaluation(summary: &Summary, range: Option<String>) -> Vec<String> {
    let mut lines = vec![format!("{} {}: {}", summary.count, counted(summary), summary.headline)];
    let more = summary.figures.iter().filter(|figure| figure.prominence == Prominence::Evaluation);
    lines.extend(Some(more.format(", ").to_string()).filter(|more| !more.is_empty()));
    lines.extend(range);
    lines.extend(tables(summary, summary.confusion));
    lines
}

/// The classes, with a `matrix` of what each was taken for, and then the groups.
pub fn tables(summary: &Summary, matrix: Option<&Confusion>) -> Vec<String> {
    let classes = match matrix {
        Some(confusion) => with_matrix(&summary.classes, confusion),
        None => figure_table("class", &summary.classes, |_| String::new()),
    };
    [classes, summary.remarks.clone(), groups(&summary.groups)].concat()
}

/// A heading, and a line for each row that starts with its `mark`. Empty if there are no rows.
fn figure_table(kind: &str, rows: &[Row], mark: impl Fn(usize) -> String) -> Vec<String> {
    let Some(first) = rows.first() else { return Vec::new() };
    let heading = ["", kind].into_iter().chain(first.figures.iter().map(|figure| figure.name));
    let line = |(at, row): (usize, &Row)| {
        chain([mark(at), row.name.into()], row.figures.iter().map(Figure::cell)).collect()
    };
    let cells = once(heading.map(String::from).collect()).chain(rows.iter().enumerate().map(line));
    let columns = chain([MARGIN, Column::Left(0)], repeat_n(FIGURE, first.figures.len()));
    table(&columns.collect_vec(), &cells.collect_vec())
}

fn with_matrix(classes: &[Row], confusion: &Confusion) -> Vec<String> {
    let number = |class: usize| format!("#{}", class + 1);
    let counts = confusion.counts().iter().map(|row| row.iter().map(u64::to_string).collect());
    let cells = Vec::from_iter(once(Vec::from_iter((0..classes.len()).map(number))).chain(counts));
    let widest = cells.iter().flatten().map(String::len).max().unwrap_or(0);
    let matrix = table(&vec![Column::Right(widest); classes.len()], &cells);

    let mut left = figure_table("class", classes, number);
    left.insert(1, " ".repeat(left[0].len()));
    let right = once("predicted as".into()).chain(matrix);
    left.iter().zip(right).map(|(left, right)| format!("{left}  | {right}")).collect()
}

/// A line for each of the worst groups, and one that names the worst.
fn groups(groups: &[Row]) -> Vec<String> {
    let (listed, others) = groups.split_at(groups.len().min(MAX_GROUPS));
    let mut lines = figure_table("group", listed, |_| String::new());
    if !others.is_empty() {
        lines.push(format!("     and {} more, which --json lists", others.len()));
    }
    lines.extend(
        worst_group(groups).map(|(name, figure)| format!("The worst group is {name}: {figure}")),
    );
    lines
}

/// Its name and its figure, unless all are alike.
pub fn worst_group<'a>(groups: &'a [Row]) -> Option<(&'a str, &'a Figure)> {
    let [worst, .., best] = groups else { return None };
    let (figure, best) = (worst.figures.last()?, best.figures.last()?);
    (figure.value != best.value).then_some((worst.name, figure))
}

/// What the check for stillness saves a model of events.
pub fn idle(cost: &Estimate) -> Option<String> {
    let (idle, mean) = cost
        .instructions_idle
        .filter(|&idle| idle < cost.instructions)
        .zip(cost.instructions_mean)?;
    Some(format!(
        "A hop takes about {idle} instructions while nothing moves, and {mean} on average over the training recordings"
    ))
}

/// The side that a column's cells keep to, and its least width.
#[derive(Clone, Copy)]
pub enum Column {
    Left(usize),
    Right(usize),
}

/// A line for each row, with a space between cells. Rows may stop short of the last column.
pub fn table(columns: &[Column], rows: &[Vec<String>]) -> Vec<String> {
    // A cell is measured as it will be printed.
    let measure = |cell: &String| printable(cell).width();
    let width = |(at, &(Column::Left(least) | Column::Right(least))): (usize, &Column)| {
        let widths = rows.iter().filter_map(|row| row.get(at)).map(measure);
        widths.filter(|&width| width <= MAX_WIDTH).fold(least, usize::max)
    };
    let widths = Vec::from_iter(columns.iter().enumerate().map(width));
    let padded = |(at, cell): (usize, &String)| {
        let padding = " ".repeat(widths[at].saturating_sub(measure(cell)));
        match columns[at] {
            Column::Left(_) => format!("{cell}{padding}"),
            Column::Right(_) => format!("{padding}{cell}"),
        }
    };
    rows.iter().map(|row| row.iter().enumerate().map(padded).join(" ")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_and_combining_characters_line_up() {
        let names = ["walk", "走る", "cafe\u{301}", "a\u{202e}", "走り回る"];
        let rows =
            names.iter().zip([7, 12, 345, 6, 0]).map(|(&name, n)| vec![name.into(), n.to_string()]);
        let lines = table(&[Column::Left(0), Column::Right(4)], &rows.collect_vec());
        assert_eq!(lines[..3], ["walk        7", "走る       12", "cafe\u{301}      345"]);
        assert_eq!(lines[3..], ["a\u{202e}          6", "走り回る    0"]);
    }
}
