//! Files as people save them, to data.
//!
//! A file goes through `source` (which files), `text` (lines), `dialect` (how they are written) and
//! `parser` (cells). For training, `gather` joins the files, `label` and `roles` say what each column
//! is, `table` builds the dataset and `gaps` finds the recordings in it. For prediction, `matching`
//! finds the model's columns and [`Batches`] streams them. An [`Array`] joins those two ways at their last
//! steps, `rows` and `stretches`.

mod array;
mod batches;
mod body;
mod cell;
mod dialect;
mod flags;
mod gaps;
mod gather;
mod groups;
mod label;
mod matching;
mod names;
mod options;
mod parser;
mod quotes;
mod roles;
mod rows;
mod sheet;
mod source;
mod spans;
mod stretches;
mod syntax;
mod table;
mod text;

pub use array::{Array, Coded};
pub use batches::Batches;
pub use cell::csv_cell;
pub use options::{Decimal, ReadOptions};
pub use source::files;
pub use table::{read, read_bytes};
