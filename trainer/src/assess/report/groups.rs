//! How the model does on each person, machine or day.

use askama::Template;

use super::numbers::Digits;
use super::paths::CommonFolder;
use super::table::Table;
use crate::metrics::{Row, Summary};

/// With more groups than this, the page lists the worst.
const MAX_LISTED: usize = 40;

#[derive(Template)]
#[template(path = "groups.html")]
pub(super) struct Groups {
    count: usize,
    worst: String,
    table: Table,
}

impl Groups {
    /// `None` unless the data was read with groups.
    pub fn new(summary: &Summary, folder: &CommonFolder) -> Option<Self> {
        let name = |group: &Row| folder.removed_from(group.name);
        let (worst, count) = (name(summary.groups.first()?), summary.groups.len());
        let listed = &summary.groups[..count.min(MAX_LISTED)];
        Some(Self { count, worst, table: Table::new(listed, name, Digits::of(summary)) })
    }
}
