//! Labelled rows in memory, and the readers that make them from users' files.

mod batch;
pub(crate) mod classes;
pub(crate) mod codes;
pub(crate) mod dataset;
pub(crate) mod error;
pub(crate) mod fingerprint;
pub(crate) mod framing;
mod grouping;
pub(crate) mod origins;
pub(crate) mod schema;
pub(crate) mod timeline;
pub(crate) mod words;

pub use batch::{Batch, InputSchema, Truth};
pub use dataset::{Dataset, Target};
pub use error::DataError;
pub use framing::Framing;
pub(crate) use grouping::Grouping;
pub(crate) use schema::Schema;

pub use crate::settings::MAX_FEATURES;
/// The most classes that a table may have.
pub const MAX_CLASSES: usize = 1_000;
/// The longest line that a file may have, in bytes.
pub const MAX_LINE: usize = 1 << 20;
/// Leaves room for the label and for columns that are left out.
pub(crate) const MAX_COLUMNS: usize = MAX_FEATURES + 64;
