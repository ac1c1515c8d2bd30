//! What is learnt.

use crate::diagnostic::{Interface, Setting, Spelled};

use super::word;

/// The job that a model does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TaskKind {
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

impl TaskKind {
    /// Whether labels and answers are named classes.
    pub fn has_classes(self) -> bool {
        matches!(self, Self::Classification | Self::Events)
    }
}

/// What the user writes to ask for the task.
impl Spelled for TaskKind {
    fn spelled(&self, interface: Interface) -> String {
        match (interface, self) {
            (Interface::CommandLine, _) => Setting::TASK.set_to(word(*self)).to_string(),
            (Interface::Python, Self::Classification) => "TinyTwinClassifier".into(),
            (Interface::Python, Self::Regression) => "TinyTwinRegressor".into(),
            (Interface::Python, Self::Events) => "TinyTwinEvents".into(),
            (Interface::Python, Self::Anomaly) => "TinyTwinDetector".into(),
        }
    }
}
