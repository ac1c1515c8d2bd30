//! Which models a firmware can run.

use super::{Room, UpdateError};
use crate::model::Model;
use crate::wire::names_digest;

/// The inputs and the buffers that the firmware has. A model that needs others is refused.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    readings: usize,
    stream: Option<usize>,
    classes: usize,
    accepts: fn(&Model) -> bool,
    /// The digest of a built-in model's classes, or 0.
    pub(super) names: u32,
}

impl Fit {
    /// The firmware gives rows of this many readings.
    pub const fn rows(readings: usize) -> Self {
        Self { readings, stream: None, classes: usize::MAX, accepts: |_| true, names: 0 }
    }

    /// It pushes samples of this many channels to a `Stream` that has room for `stream` readings.
    pub const fn samples(channels: usize, stream: usize) -> Self {
        Self { stream: Some(stream), ..Self::rows(channels) }
    }

    /// It has room for at most this many classes.
    pub const fn classes(self, classes: usize) -> Self {
        Self { classes, ..self }
    }

    /// It also has a test of its own, such as of the classes' names.
    pub const fn only(self, accepts: fn(&Model) -> bool) -> Self {
        Self { accepts, ..self }
    }

    /// It runs this model until a slot holds one, so `tinytwin send` holds the first update to the same classes.
    pub fn built_in(self, model: &Model) -> Self {
        Self { names: names_digest(model), ..self }
    }

    pub(super) fn check(&self, model: &Model, work: &mut [i32]) -> Result<(), UpdateError> {
        UpdateError::unless_within(Room::Work, model.work_len(), work.len())?;
        let (readings, stream) = inputs(model);
        if stream.is_some() != self.stream.is_some() {
            return Err(UpdateError::OtherKind);
        }
        if readings != self.readings {
            return Err(UpdateError::OtherInputs { needed: readings, got: self.readings });
        }
        UpdateError::unless_within(Room::Stream, stream.unwrap_or(0), self.stream.unwrap_or(0))?;
        UpdateError::unless_within(Room::Classes, model.classes(), self.classes)?;
        model.self_test(work)?;
        if (self.accepts)(model) { Ok(()) } else { Err(UpdateError::Declined) }
    }
}

/// The readings in a row or a sample, and those that a stream keeps.
fn inputs(model: &Model) -> (usize, Option<usize>) {
    if let Some(window) = model.window() {
        return (window.channels(), Some(window.stream_len()));
    }
    (model.input_len(), None)
}
