//! Files as people save them, to data.
//!
//! A file goes through `source` (which files), `text` (lines), `dialect` (how they are written) and
//! `parser` (cells), or else through `forms`, which decodes those that are no tables. For training, `gather` joins the files, `casting` says what each column
//! is, `table` builds the dataset and `gaps` finds the recordings in it. For prediction, `matching`
//! finds the model's columns, `feed` takes them and [`Batches`] streams them. An [`Array`] joins those two ways at their last
//! steps, `rows` and `stretches`.

mod array;
mod batches;
mod body;
mod casting;
mod cell;
mod clock;
mod dialect;
mod digits;
mod feed;
mod flags;
mod forms;
mod gaps;
mod gather;
mod groups;
mod label;
mod lines;
mod live;
mod matching;
mod names;
mod naming;
mod options;
mod parser;
mod quotes;
mod roles;
mod rows;
mod samples;
mod sheet;
pub(crate) mod sieve;
mod source;
mod spans;
mod stretches;
mod syntax;
mod table;
mod text;

pub use crate::windows::Coverage;
pub use array::{Array, Coded};
pub use batches::Batches;
pub use cell::csv_cell;
pub use options::{Decimal, ReadOptions};
pub use source::files;
pub use table::{read, read_bytes};
