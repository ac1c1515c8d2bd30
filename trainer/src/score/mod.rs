//! How well answers match the truth.

mod confusion;
mod groups;
mod residuals;

pub use confusion::Confusion;
pub(crate) use confusion::Guess;
pub use groups::Group;
pub use residuals::Residuals;

/// How a model did on labelled rows, for any [`Task`](crate::Task).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "there is one per model")]
pub enum Performance {
    /// Of a classifier.
    Classes(Confusion),
    /// Of a regression model.
    Values(Residuals),
}

impl Performance {
    /// The number of rows counted.
    pub fn rows(&self) -> u64 {
        match self {
            Self::Classes(confusion) => confusion.rows(),
            Self::Values(residuals) => residuals.rows(),
        }
    }

    /// The result on each group, the worst first. Empty unless the data was read with groups.
    pub fn groups(&self) -> Vec<Group> {
        match self {
            Self::Classes(confusion) => confusion.groups.worst_first(),
            Self::Values(residuals) => residuals.groups.worst_first(),
        }
    }
}

/// The [`Performance`] of a classifier or a regression model. It will never have another variant.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "there is one per model")]
pub enum Evaluation {
    /// Of a classifier.
    Classes(Confusion),
    /// Of a regression model.
    Values(Residuals),
}

impl Evaluation {
    /// The number of rows counted.
    pub fn rows(&self) -> u64 {
        match self {
            Self::Classes(confusion) => confusion.rows(),
            Self::Values(residuals) => residuals.rows(),
        }
    }

    pub(crate) fn of(performance: Performance) -> Self {
        match performance {
            Performance::Classes(confusion) => Self::Classes(confusion),
            Performance::Values(residuals) => Self::Values(residuals),
        }
    }
}

impl From<Evaluation> for Performance {
    fn from(evaluation: Evaluation) -> Self {
        match evaluation {
            Evaluation::Classes(confusion) => Self::Classes(confusion),
            Evaluation::Values(residuals) => Self::Values(residuals),
        }
    }
}
