//! Files as people save them, to data.
//!
//! `source` finds the files. Each form of file has a reader (`table`, `wav`, `archive`, `impulse`,
//! `sensors`), which gives its cells as a `sheet`. `columns`, `labels` and `times` then decide what
//! those mean, which makes a `Chunk` of them. An `array` is a chunk from the start. For training, `collect`
//! makes one chunk of all the files. For a model that exists, `stream` takes them a chunk at a time.
//!
//! A folder uses only those above it here:
//!
//! 1. `sheet`, `array`
//! 2. `table`, `wav`, `impulse`
//! 3. `times`, `archive`
//! 4. `sensors`
//! 5. `source`
//! 6. `labels`
//! 7. `columns`
//! 8. `collect`, `stream`

mod archive;
mod array;
mod collect;
mod columns;
mod impulse;
mod labels;
mod options;
mod sensors;
mod sheet;
mod source;
mod stream;
pub(crate) mod table;
mod times;
mod wav;

pub use array::{Array, Coded};
pub use collect::{read_bytes, read_files};
pub use options::ReadOptions;
pub use sheet::cell::csv_cell;
pub use source::list::files;
pub use stream::Batches;
pub use stream::coverage::Coverage;
