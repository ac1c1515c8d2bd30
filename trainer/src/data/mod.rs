//! Labelled rows in memory: a `Chunk` as it is read, a [`Dataset`] for training, and a [`Batch`] for
//! a model that exists.

mod batch;
pub(crate) mod chunk;
pub(crate) mod classes;
pub(crate) mod codes;
pub(crate) mod dataset;
pub(crate) mod error;
pub(crate) mod fingerprint;
pub(crate) mod framing;
mod grouping;
pub(crate) mod missing;
pub(crate) mod origins;
pub(crate) mod schema;
mod summary;
mod target;
pub(crate) mod timeline;
pub(crate) mod words;

pub use batch::{Batch, InputSchema, Truth};
pub use dataset::Dataset;
pub use error::DataError;
pub use framing::Framing;
pub(crate) use grouping::Grouping;
pub(crate) use schema::Schema;
pub use target::Target;

/// The most classes that a table may have.
pub const MAX_CLASSES: usize = 1_000;
/// The longest line that a file may have, in bytes.
pub const MAX_LINE: usize = 1 << 20;
/// Leaves room for the label and for columns that are left out.
pub(crate) const MAX_COLUMNS: usize = crate::settings::MAX_FEATURES + 64;
