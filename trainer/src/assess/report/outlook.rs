//! What to expect on new data, and on each group.

use askama::Template;

use super::numbers::{Count, Number, Percent};
use crate::{Group, Outlook, Performance};

/// With more groups than this, the page lists the worst.
const MAX_LISTED: usize = 40;

#[derive(Template)]
#[template(path = "outlook.html")]
pub(super) struct Expectation<'a>(pub &'a Outlook);

#[derive(Template)]
#[template(path = "groups.html")]
pub(super) struct Groups {
    /// The worst first.
    all: Vec<Group>,
    has_classes: bool,
    is_events: bool,
}

impl Groups {
    /// `None` unless the data was read with groups.
    pub fn new(performance: &Performance) -> Option<Self> {
        let (all, has_classes) =
            (performance.groups(), !matches!(performance, Performance::Values(_)));
        (!all.is_empty()).then_some(Self {
            all,
            has_classes,
            is_events: matches!(performance, Performance::Events(_)),
        })
    }

    /// Each group's name and rows, and its result as an accuracy and as a mean error.
    fn listed(&self) -> impl Iterator<Item = (&str, Count, Percent, Number)> {
        let listed = self.all.iter().take(MAX_LISTED);
        listed.map(|group| {
            (&*group.name, Count(group.rows), Percent(1.0 - group.error), Number(group.error))
        })
    }
}
