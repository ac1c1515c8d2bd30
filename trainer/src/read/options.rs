//! All that a reader is told.

use crate::settings::{FileOptions, TaskKind, WindowOptions};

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
    /// For [`Batches`](super::Batches): a file without labels is an error and a row without one is
    /// left out, so that every batch has its truth.
    pub require_labels: bool,
    /// For [`Batches`](super::Batches) that requires labels: a file that has no other takes its name as its
    /// class, although no file is named for a class of the model.
    pub new_classes: bool,
    /// For [`Batches`](super::Batches), unless labels are required: they are passed over, so that
    /// no batch has its truth and windows lie where a device's would.
    pub ignore_labels: bool,
}
