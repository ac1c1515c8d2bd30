//! How a model does on each kind of event.

use askama::Template;

use super::Context;
use super::table::Table;
use crate::metrics::Detections;

#[derive(Template)]
#[template(path = "events.html")]
pub(super) struct Kinds {
    table: Table,
    delays: Option<[String; 2]>,
    is_training: bool,
}

impl Kinds {
    pub fn new(page: &Context, detections: &Detections) -> Self {
        Self {
            table: Table::new(&page.summary.classes, |class| class.name.into(), page.digits),
            delays: detections.delays_in_words(page.rate),
            is_training: page.fit.is_some(),
        }
    }
}
