//! Labelled rows in memory, and the readers that make them from users' files.
//!
//! A file goes through `source` (which files), `text` (lines), `dialect` (how they are written) and
//! `parser` (cells). For training, `gather` joins the files, `label` and `roles` say what each column
//! is, `table` builds the [`Dataset`] and `recordings` cuts it into windows. For prediction,
//! `matching` finds the model's columns and [`Batches`] streams them.

mod batches;
mod body;
mod cell;
mod classes;
mod cutter;
mod dataset;
mod dialect;
mod error;
mod fingerprint;
mod framing;
mod gather;
mod label;
mod matching;
mod names;
mod options;
mod origins;
mod parser;
mod recordings;
mod roles;
mod schema;
mod sheet;
mod source;
mod syntax;
mod table;
mod text;

pub use batches::{Batch, Batches, Expected, Truth};
pub use cell::csv_cell;
pub use dataset::{Dataset, Target};
pub use error::{DataError, Notice};
pub use framing::Framing;
pub use options::{Decimal, ReadOptions};
pub(crate) use schema::Schema;
pub use table::{read, read_bytes};

/// The most feature columns that a table may have.
pub const MAX_FEATURES: usize = 16_384;
/// The most classes that a table may have.
pub const MAX_CLASSES: usize = 1_000;
/// The longest line that a file may have, in bytes.
pub const MAX_LINE: usize = 1 << 20;
/// Leaves room for the label and for columns that are left out.
const MAX_COLUMNS: usize = MAX_FEATURES + 64;
