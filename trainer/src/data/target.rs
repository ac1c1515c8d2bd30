//! The right answer for each row.

use super::{MAX_CLASSES, Result, Truth, UNLABELLED, Words, classes};

/// What each row should be predicted as.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// One of several classes.
    Classes {
        /// In sorted order: numerically if all are numbers.
        names: Vec<String>,
        /// Each row's index into `names`.
        labels: Vec<u16>,
    },
    /// A number.
    Values(Vec<f32>),
    /// Nothing: every row is an example of what is normal.
    Normal {
        /// How many there are.
        rows: usize,
    },
}

pub(super) fn pick<T: Copy>(all: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| all[row]).collect()
}

impl Target {
    /// A class for each spelling.
    pub(crate) fn of_words(mut words: Words) -> Result<Self> {
        if words.spellings.len() > MAX_CLASSES {
            return Err(classes::too_many());
        }
        let mut names = words.spellings.clone();
        classes::sort(&mut names);
        let mut class = vec![0; names.len()];
        (0..).zip(&names).for_each(|(index, name)| class[words.code(name) as usize] = index);
        Ok(Self::Classes { names, labels: words.codes.look_up(&class) })
    }

    /// Indexes into the classes of a model that exists, which has their names.
    pub(crate) fn of_indexes(labels: Vec<u16>) -> Self {
        Self::Classes { names: Vec::new(), labels }
    }

    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Classes { labels, .. } => labels.len(),
            Self::Values(values) => values.len(),
            Self::Normal { rows } => *rows,
        }
    }

    /// Only a [`Chunk`](super::chunk::Chunk) has rows for which this is false.
    pub(crate) fn is_labelled(&self, row: usize) -> bool {
        match self {
            Self::Classes { labels, .. } => labels[row] != UNLABELLED,
            Self::Values(values) => !values[row].is_nan(),
            Self::Normal { .. } => true,
        }
    }

    /// The targets of some rows, as a batch holds them. Normal is the first of an anomaly model's classes.
    pub(crate) fn truth(&self, rows: &[usize]) -> Truth {
        match self {
            Self::Classes { labels, .. } => Truth::Classes(pick(labels, rows)),
            Self::Values(values) => Truth::Values(pick(values, rows)),
            Self::Normal { .. } => Truth::Classes(vec![0; rows.len()]),
        }
    }

    /// The targets of some rows.
    pub(crate) fn of(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes { names, labels } => {
                Self::Classes { names: names.clone(), labels: pick(labels, rows) }
            }
            Self::Values(values) => Self::Values(pick(values, rows)),
            Self::Normal { .. } => Self::Normal { rows: rows.len() },
        }
    }

    /// A row's class. The rows of a task without classes are all of one.
    pub(crate) fn stratum(&self, row: usize) -> usize {
        match self {
            Self::Classes { labels, .. } => labels[row].into(),
            Self::Values(_) | Self::Normal { .. } => 0,
        }
    }
}
