//! What the user can say about a file when the reader's guess is not wanted.

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// How to read data files. The default works everything out from the files.
///
/// A column is given by its name, its position counted from 1, `first` or `last`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The label column, or `file` or `folder` to take each file's class from that name.
    pub label: Option<String>,
    /// In place of `label`, a regular expression. A file's class is the first capture in its path.
    pub label_from: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to use as features although they look like a time or an ID.
    pub keep: Vec<String>,
    /// The column (or `file`) whose equal values mark rows that validation must not separate.
    pub group: Option<String>,
    /// In place of `group`, a regular expression. Files whose paths give the same first capture are
    /// one group.
    pub group_from: Option<String>,
    /// The label is a number to estimate, not a class.
    pub regression: bool,
    /// The rows are consecutive samples, and each run of a label is one event to find. An open window
    /// is chosen from the events' lengths.
    pub events: bool,
    /// The rows are all normal, for a model that finds anomalies. A label column is left out.
    pub anomaly: bool,
    /// For events, the label of "nothing happens", which rows without a label get too. By default `none`.
    pub background: Option<String>,
    /// Whether the first row of the table names its columns.
    pub header: Option<bool>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// Labels that differ only in letter case are different classes.
    pub case_sensitive: bool,
    /// The rows are consecutive samples, to be cut into windows of this many.
    pub window: Option<usize>,
    /// The samples from one window to the next; by default, half a window.
    pub hop: Option<usize>,
    /// The samples in a second, whatever a column of times says.
    pub rate: Option<f64>,
    /// Each line is one window of so many channels.
    pub channels: Option<usize>,
    /// Such a line gives one channel after another, and not one sample after another.
    pub planar: bool,
    /// Blocks of rows between blank lines are not taken as windows.
    pub no_captures: bool,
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
