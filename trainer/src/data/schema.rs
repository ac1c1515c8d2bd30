//! What the host remembers about the training file's columns.

use super::Fingerprint;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum LabelPlace {
    #[default]
    Last,
    At(usize),
    /// The classes were file or folder names.
    Path,
}

/// How the training data's columns were laid out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// The names of the feature columns; empty when the data had none or they were not stored.
    pub(crate) names: Vec<String>,
    pub(crate) fingerprint: Option<Fingerprint>,
    pub(crate) label: LabelPlace,
    /// The columns that were neither a feature nor the label, in order.
    pub(crate) skipped: Vec<usize>,
    /// A LIBSVM file counted its features from 0.
    pub(crate) zero_based: bool,
    /// The samples in a second. A model keeps it in a section of its own.
    pub(crate) rate: Option<f32>,
    /// The name of the label's column, which a model does not keep.
    pub(crate) target: Option<String>,
}

impl Schema {
    /// Of a file that has `width` columns, with these `names` or none.
    pub(crate) fn new(
        names: &[String],
        width: usize,
        features: &[usize],
        label: Option<usize>,
    ) -> Self {
        let is_skipped = |c: &usize| Some(*c) != label && features.binary_search(c).is_err();
        Self {
            names: features.iter().filter_map(|&c| names.get(c).cloned()).collect(),
            label: match label {
                Some(column) if column + 1 == width => LabelPlace::Last,
                Some(column) => LabelPlace::At(column),
                None => LabelPlace::Path,
            },
            skipped: (0..width).filter(is_skipped).collect(),
            target: label.and_then(|column| names.get(column)).cloned(),
            ..Self::default()
        }
    }

    /// The training file's number of columns and its label column, given its number of features.
    pub(crate) fn layout(&self, features: usize) -> (usize, Option<usize>) {
        let others = features + self.skipped.len();
        match self.label {
            LabelPlace::Last => (others + 1, Some(others)),
            LabelPlace::At(column) => (others + 1, Some(column)),
            LabelPlace::Path => (others, None),
        }
    }
}
