//! What the user is told. Text, JSON, HTML and Python all render these values.

mod message;
mod setting;
pub mod text;

use std::fmt;

pub(crate) use message::message;
pub use message::{Interface, Message, Spelled};
pub use setting::{Setting, SettingError};

/// Something that the user should know, which does not stop the work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    is_warning: bool,
    /// What it says.
    pub message: Message,
}

impl Diagnostic {
    pub(crate) fn note(message: impl Into<Message>) -> Self {
        Self { is_warning: false, message: message.into() }
    }

    pub(crate) fn warning(message: impl Into<Message>) -> Self {
        Self { is_warning: true, message: message.into() }
    }

    /// A warning says that a setting had no effect, or that the result may mislead. Anything else is
    /// a note of what was decided or repaired.
    pub fn is_warning(&self) -> bool {
        self.is_warning
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::printable(&self.message.to_string()))
    }
}
