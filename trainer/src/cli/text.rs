//! Results, for people to read.

use std::iter::{once, repeat_n};

use super::table::{Column, table};
use crate::budget::Estimate;
use crate::metrics::figure::{Figure, Prominence};
use crate::metrics::{Confusion, Row, Summary};

/// A table's margin has room for the number of a class, up to `#999`.
const MARGIN: Column = Column::Right(4);
const FIGURE: Column = Column::Right(8);
const MAX_GROUPS: usize = 40;

/// What was scored, in the plural.
pub fn counted(summary: &Summary) -> &'static str {
    summary.counted.unwrap_or("rows")
}

/// What `eval` prints.
pub fn evaluation(summary: &Summary) -> Vec<String> {
    let mut lines = vec![format!("{} {}: {}", summary.count, counted(summary), summary.headline)];
    let more = summary.figures.iter().filter(|figure| figure.prominence == Prominence::Evaluation);
    let more = Vec::from_iter(more.map(Figure::to_string));
    lines.extend((!more.is_empty()).then(|| more.join(", ")));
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
        [mark(at), row.name.into()]
            .into_iter()
            .chain(row.figures.iter().map(Figure::cell))
            .collect()
    };
    let cells = once(heading.map(String::from).collect()).chain(rows.iter().enumerate().map(line));
    let columns =
        [MARGIN, Column::Left(0)].into_iter().chain(repeat_n(FIGURE, first.figures.len()));
    table(&Vec::from_iter(columns), &Vec::from_iter(cells))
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
    if let [worst, .., best] = groups
        && let (Some(figure), Some(best)) = (worst.figures.last(), best.figures.last())
        && figure.value != best.value
    {
        lines.push(format!("The worst group is {}: {figure}", worst.name));
    }
    lines
}

/// What the check for stillness saves a model of events.
pub fn idle(cost: &Estimate) -> Option<String> {
    let (idle, mean) = cost.instructions_idle.zip(cost.instructions_mean)?;
    Some(format!(
        "A hop takes about {idle} while nothing moves, and {mean} on average over the training recordings"
    ))
}
