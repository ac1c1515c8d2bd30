//! How the model does on each person, machine or day.

use askama::Template;

use super::numbers::{Count, Digits, Percent};
use super::paths::Shared;
use crate::metrics::{Group, Metrics};

/// With more groups than this, the page lists the worst.
const MAX_LISTED: usize = 40;

#[derive(Template)]
#[template(path = "groups.html")]
pub(super) struct Groups {
    /// The worst first.
    all: Vec<Group>,
    /// Present for a regression.
    digits: Option<Digits>,
    is_events: bool,
}

impl Groups {
    /// `None` unless the data was read with groups.
    pub fn new(performance: &Metrics, digits: Option<Digits>, shared: &Shared) -> Option<Self> {
        let mut all = performance.groups();
        all.iter_mut().for_each(|group| group.name = shared.without(&group.name));
        (!all.is_empty()).then_some(Self {
            all,
            digits,
            is_events: matches!(performance, Metrics::Events(_)),
        })
    }

    /// Each group's name and rows, and its result as an accuracy and as a mean error.
    fn listed(&self) -> impl Iterator<Item = (&str, Count, Percent, String)> {
        self.all.iter().take(MAX_LISTED).map(|Group { name, rows, error }| {
            let mean = self.digits.map(|digits| digits.error(*error)).unwrap_or_default();
            (&**name, Count(*rows), Percent::among(1.0 - error, *rows), mean)
        })
    }
}
