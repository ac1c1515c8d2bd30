//! What is learnt.

/// The job that a model does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// Naming one of several classes.
    #[default]
    Classification,
    /// Estimating a number.
    Regression,
    /// Finding each gesture, fall or knock in a stream, once.
    Events,
    /// Telling how far input is from normal data, which is all that training sees.
    Anomaly,
}

impl Task {
    /// Every task.
    pub const ALL: &[Self] = &[Self::Classification, Self::Regression, Self::Events, Self::Anomaly];

    /// The task's name, as the command line and JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Classification => "classification",
            Self::Regression => "regression",
            Self::Events => "events",
            Self::Anomaly => "anomaly",
        }
    }

    /// Whether labels and answers are named classes.
    pub fn has_classes(self) -> bool {
        match self {
            Self::Classification | Self::Events => true,
            Self::Regression | Self::Anomaly => false,
        }
    }
}
