//! Files as people save them, to data.
//!
//! `source` finds the files. Each form of file has a reader (`table`, `wav`, `archive`, `impulse`,
//! `sensors`), which gives its cells as a `sheet`. `columns`, `labels` and `times` then decide what
//! those mean, which makes a `Chunk` of them. An `array` is a chunk from the start. For training, `collect`
//! makes one chunk of all the files. For a model that exists, `stream` takes them a chunk at a time.
//!
//! A module uses only those above it here:
//!
//! 1. `sheet`, `array`
//! 2. `table`, `wav`, `impulse`
//! 3. `times`, `archive`
//! 4. `sensors`, `label_file`
//! 5. `source`
//! 6. `labels`
//! 7. `columns`
//! 8. `collect`, `stream`

mod archive;
mod array;
mod collect;
mod columns;
mod impulse;
mod label_file;
mod labels;
mod sensors;
mod sheet;
mod source;
mod stream;
pub(crate) mod table;
mod times;
mod wav;

pub use array::{Array, Coded};
pub(crate) use collect::{Inspector, read_with};
pub use collect::{read_bytes, read_files};
pub use sheet::csv_cell;
pub use source::files;
pub use stream::{Batches, Coverage};
pub(crate) use times::rate;

use crate::settings::{Budget, FileOptions, Front, TaskKind, WindowOptions};

/// How to read data files. The default works everything out from the files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// What training will learn. A model that exists overrules it.
    pub task: TaskKind,
    /// What the columns are, and how they are written.
    pub files: FileOptions,
    /// How training cuts samples into windows.
    pub windows: WindowOptions,
    /// Training takes every reading as it is, however far from the others.
    pub keep_glitches: bool,
    /// A table's rate is read too, as that of windows always is.
    pub(crate) needs_rate: bool,
    /// The front end that training is asked for, and its limits. They decide what is taken as sound, and at which rate.
    pub(crate) front: Option<Front>,
    pub(crate) budget: Budget,
    /// Present once WAV files are known to hold sound.
    pub(crate) hearing: Option<wav::Hearing>,
    /// Files in which no labels are found are read without any.
    pub(crate) may_lack_labels: bool,
    /// For [`Batches`]: a file without labels is an error and a row without one is
    /// left out, so that every batch has its truth.
    pub require_labels: bool,
    /// For [`Batches`] that requires labels: a file that has no other takes its name as its
    /// class, although no file is named for a class of the model.
    pub new_classes: bool,
    /// For [`Batches`], unless labels are required: they are passed over, so that
    /// no batch has its truth and windows lie where a device's would.
    pub ignore_labels: bool,
}
