//! Text that names settings, in the spelling of each interface.

use std::fmt;

/// Where the user gives settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    /// As flags: `--max-memory 2GB`.
    CommandLine,
    /// As keywords: `max_memory="2GB"`.
    Python,
}

/// Something that each interface has its own words for.
pub trait Spelled {
    /// Those of one interface.
    fn spelled(&self, interface: Interface) -> String;
}

/// A sentence for the user. It displays as the command line spells it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    command_line: String,
    python: String,
}

/// Like `format!`. Each positional argument is [`Spelled`], and a captured `{name}` is plain text.
macro_rules! message {
    ($format:literal $(, $part:expr)* $(,)?) => {
        $crate::diagnostic::Message::of(|_interface| {
            format!($format $(, $crate::diagnostic::Spelled::spelled(&$part, _interface))*)
        })
    };
}
pub(crate) use message;

impl Message {
    pub(crate) fn of(spell: impl Fn(Interface) -> String) -> Self {
        Self { command_line: spell(Interface::CommandLine), python: spell(Interface::Python) }
    }

    /// The same on the command line, and `python` there: for advice that Python follows another way,
    /// or cannot follow.
    pub(crate) fn in_python(self, python: impl Into<Self>) -> Self {
        Self { python: python.into().python, ..self }
    }
}

impl Spelled for Message {
    fn spelled(&self, interface: Interface) -> String {
        match interface {
            Interface::CommandLine => self.command_line.clone(),
            Interface::Python => self.python.clone(),
        }
    }
}

impl<T: Spelled> Spelled for &T {
    fn spelled(&self, interface: Interface) -> String {
        (*self).spelled(interface)
    }
}

impl Spelled for String {
    fn spelled(&self, _: Interface) -> String {
        self.clone()
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { command_line: text.clone(), python: text }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.command_line)
    }
}
