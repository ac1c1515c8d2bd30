//! The progress bar. indicatif draws it on standard error, and only if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::progress::Progress;

pub struct Bar(ProgressBar);

impl Bar {
    /// The bar disappears when it is dropped.
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}%")
            .expect("a valid template");
        Self(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
    }
}

impl Progress for Bar {
    fn stage(&self, name: &str, steps: u64) {
        self.0.reset();
        self.0.set_length(steps);
        self.0.set_message(name.to_owned());
    }

    fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }
}
