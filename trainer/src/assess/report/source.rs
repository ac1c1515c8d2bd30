//! Where the figures come from.

use askama::Template;

use super::labels::Mistakes;
use crate::assess::Description;
use crate::search::FitResult;

#[derive(Clone, Debug)]
pub(super) enum Source<'a> {
    /// Training's own validation, on the data that `summary` describes.
    Training { fit: &'a FitResult, summary: String },
    /// Labelled rows that a finished model was given.
    Evaluation { mistakes: Mistakes },
}

#[derive(Template)]
#[template(path = "read.html")]
pub(super) struct Read<'a> {
    pub source: &'a Source<'a>,
    pub notices: Vec<String>,
    pub rows: u64,
    pub counted: Option<&'static str>,
    pub about: &'a Description,
}
