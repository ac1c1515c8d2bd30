//! Labelled rows in memory: a `Chunk` as it is read, a [`Dataset`] for training, and a [`Batch`] for
//! a model that exists.

mod axes;
mod batch;
mod chunk;
pub(crate) mod classes;
mod dataset;
pub(crate) mod error;
mod fingerprint;
mod framing;
pub(crate) mod glitches;
pub(crate) mod health;
pub(crate) mod missing;
mod origins;
mod schema;
mod sound;
pub(crate) mod spectrogram;
mod summary;
mod survey;
mod target;
pub(crate) mod timeline;
mod words;

pub(crate) use axes::axes;
pub(crate) use batch::Place;
pub use batch::{Batch, InputSchema, Truth};
pub(crate) use chunk::{Chunk, MIN_CAPTURE, NamedGroups, UNLABELLED_ROWS, is_uniform, split};
pub(crate) use classes::UNLABELLED;
pub use dataset::Dataset;
pub(crate) use dataset::{Grouping, Layout};
pub use error::DataError;
pub(crate) use error::{Remarks, place};
pub(crate) use fingerprint::Fingerprint;
pub use framing::Framing;
pub(crate) use origins::Origins;
pub(crate) use schema::{LabelPlace, Schema};
pub(crate) use sound::Sound;
pub(crate) use survey::{Survey, Timing};
pub use target::Target;
pub(crate) use timeline::{Recording, Span, Timeline};
pub(crate) use words::{Words, folded};

/// The result of reading data.
pub(crate) type Result<T, E = DataError> = std::result::Result<T, E>;

/// The most classes that a table may have.
pub const MAX_CLASSES: usize = 1_000;
/// The longest line that a file may have, in bytes.
pub const MAX_LINE: usize = 1 << 20;
/// Leaves room for the label and for columns that are left out.
pub(crate) const MAX_COLUMNS: usize = crate::settings::MAX_FEATURES + 64;
