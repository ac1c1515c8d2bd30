//! What the user is told. Text, JSON, HTML and Python all render these values.

mod message;
mod setting;
pub mod text;

use std::fmt;

pub(crate) use message::message;
pub use message::{Interface, Message, Spelled};
pub use setting::{Setting, SettingError};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Something was decided or repaired.
    Note,
    /// A setting had no effect, or the result may not mean what the user takes it to.
    Warning,
}

/// Something that the user should know, which does not stop the work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What it says.
    pub message: Message,
}

impl Diagnostic {
    pub(crate) fn note(message: impl Into<Message>) -> Self {
        Self { severity: Severity::Note, message: message.into() }
    }

    pub(crate) fn warning(message: impl Into<Message>) -> Self {
        Self { severity: Severity::Warning, message: message.into() }
    }

    /// Whether its severity is [`Severity::Warning`].
    pub fn is_warning(&self) -> bool {
        self.severity == Severity::Warning
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::printable(&self.message.to_string()))
    }
}
