//! A table of classes or groups. `parts.html` draws it.

use askama::Template;

use super::Context;
use super::numbers::{Digits, Percent};
use crate::metrics::Row;
use crate::metrics::figure::{Figure, Quantity};

/// With more groups than this, the page lists the worst.
const MAX_GROUPS: usize = 40;

pub(super) struct Table {
    pub headings: Vec<&'static str>,
    pub lines: Vec<Line>,
}

pub(super) struct Line {
    pub name: String,
    pub cells: Vec<String>,
    /// The last figure, if it is a share. It follows the cells, with a bar.
    pub bar: Option<Percent>,
}

impl Table {
    pub fn new(rows: &[Row], name: impl Fn(&Row) -> String, digits: Digits) -> Self {
        let line = |row: &Row| {
            let count = match row.figures[0].value {
                Some(Quantity::Count(count)) => count,
                _ => 0,
            };
            let (figures, bar) = match &row.figures[..] {
                [others @ .., Figure { value: Some(Quantity::Share(share)), .. }] => {
                    (others, Some(Percent::among(*share, count)))
                }
                all => (all, None),
            };
            let cell = |figure: &Figure| digits.figure(figure, count).unwrap_or("-".into());
            Line { name: name(row), cells: figures.iter().map(cell).collect(), bar }
        };
        let headings = rows.iter().take(1).flat_map(|row| &row.figures).map(|figure| figure.title);
        Self { headings: headings.collect(), lines: rows.iter().map(line).collect() }
    }

    pub fn has_bars(&self) -> bool {
        self.lines.iter().any(|line| line.bar.is_some())
    }
}

/// How the model does on each person, machine or day.
#[derive(Template)]
#[template(path = "groups.html")]
pub(super) struct Groups {
    count: usize,
    worst: String,
    table: Table,
}

impl Groups {
    /// `None` unless the data was read with groups.
    pub fn new(page: &Context) -> Option<Self> {
        let groups = &page.summary.groups;
        let name = |group: &Row| page.folder.removed_from(group.name);
        let table = Table::new(&groups[..groups.len().min(MAX_GROUPS)], name, page.digits);
        Some(Self { count: groups.len(), worst: name(groups.first()?), table })
    }
}
