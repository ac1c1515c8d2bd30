//! What keeps rows together in validation, which decides what its figures cover.

use crate::diagnostic::text::{listed, printable};

/// The most names that a sentence lists.
const MOST_NAMED: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Grouping {
    /// A table has no groups, so neighbouring rows stay together.
    #[default]
    Stretches,
    /// Some class has so few recordings that they were cut.
    PartsOfRecordings,
    Recordings,
    Files,
    /// The user's groups, by their numbers.
    Named(Vec<String>),
}

impl Grouping {
    /// What validation holds out.
    pub fn held_out(&self) -> String {
        match self {
            Self::Stretches => "stretches of neighbouring rows".into(),
            Self::PartsOfRecordings => "parts of the recordings".into(),
            Self::Recordings => "whole recordings".into(),
            Self::Files => "whole files".into(),
            Self::Named(names) => {
                let mut names: Vec<String> =
                    names.iter().map(|name| printable(name).into()).collect();
                super::classes::sort(&mut names);
                format!("whole groups ({})", listed(names, MOST_NAMED))
            }
        }
    }

    /// Each group's name, if the user named them.
    pub fn names(&self) -> Option<&[String]> {
        if let Self::Named(names) = self { Some(names) } else { None }
    }
}
