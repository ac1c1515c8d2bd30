//! What a model of windows looks at.

use askama::Template;

use super::numbers::Percent;
use crate::assess::Windowing;

#[derive(Template)]
#[template(path = "importance.html")]
pub(super) struct Importance {
    lines: Vec<(Percent, String)>,
    remarks: Vec<String>,
}

impl Importance {
    pub fn new(window: &Windowing) -> Self {
        let lines =
            window.summary().into_iter().map(|(weight, words)| (Percent::new(weight), words));
        Self { lines: lines.collect(), remarks: window.remarks() }
    }
}
