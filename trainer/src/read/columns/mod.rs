//! Which columns are features.
//!
//! For training, `joined` lines up the columns of all the files and `roles` decides. For a model that
//! exists, `matching` finds the columns that it takes.

pub(crate) mod clashes;
pub(crate) mod joined;
mod leaks;
pub(crate) mod matching;
mod precision;
mod roles;
