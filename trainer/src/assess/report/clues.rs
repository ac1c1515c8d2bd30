//! What a model of windows looks at.

use askama::Template;

use super::numbers::Percent;
use crate::assess::Windowing;

#[derive(Template)]
#[template(path = "clues.html")]
pub(super) struct Clues {
    lines: Vec<(Percent, String)>,
    remarks: Vec<String>,
}

impl Clues {
    pub fn new(window: &Windowing) -> Self {
        let lines =
            window.summary().into_iter().map(|(weight, words)| (Percent::new(weight), words));
        Self { lines: lines.collect(), remarks: window.remarks() }
    }
}
