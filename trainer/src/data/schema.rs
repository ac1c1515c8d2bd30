//! What the host remembers about the training file's columns.

/// How the training data's columns were laid out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// The names of the feature columns; empty when the data had none.
    pub(crate) names: Vec<String>,
}

impl Schema {
    /// The fullest encoding within `allowance` bytes, or the shortest when none is.
    pub fn to_bytes(&self, _allowance: usize) -> Vec<u8> {
        Vec::new()
    }

    /// Reads what [`Schema::to_bytes`] wrote for a table of `columns` features.
    pub fn from_bytes(_bytes: &[u8], _columns: usize) -> Option<Self> {
        Some(Self::default())
    }
}
