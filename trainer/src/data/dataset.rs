//! The table that training starts from.

use super::Schema;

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
}

/// Rows of finite readings, each with a label or a target value.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) features: usize,
    /// Row after row, missing cells already filled.
    pub(crate) values: Vec<f32>,
    pub(crate) target: Target,
    /// Rows with the same number stay on the same side of every validation split.
    pub(crate) groups: Option<Vec<u32>>,
    /// Each column's median, which stands in for its missing cells.
    pub(crate) medians: Vec<f32>,
    /// How many cells were missing.
    pub(crate) filled: usize,
    pub(crate) schema: Schema,
}

impl Dataset {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.len() / self.features
    }

    /// The number of readings in a row.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The readings of one row. Panics if there is no such row.
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.features..][..self.features]
    }

    /// The labels or target values.
    pub fn target(&self) -> &Target {
        &self.target
    }
}
