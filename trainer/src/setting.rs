//! The settings of training, as errors, warnings and choices name them.
//!
//! [`Error::Setting`] and [`Fit::choices`](crate::Fit::choices) give a setting as the command line
//! spells it. This table is all that training knows of those spellings.

use std::fmt;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Budget,
    ClassWeight,
    CoefficientBits,
    C1,
    C2,
    C3,
    C4,
    Decay,
    Degree,
    Drift,
    Examples,
    FalseRejection,
    Features,
    Fold,
    Gamma,
    Instructions,
    Jitter,
    Kernel,
    Learner,
    Memory,
    Method,
    MissCost,
    Pivots,
    Precision,
    Preset,
    Projection,
    Ram,
    Rank,
    Refine,
    Robust,
    Scale,
    Steps,
    Sweep,
    Task,
    Tau,
    Tolerance,
}

impl Setting {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Budget => "--budget",
            Self::ClassWeight => "--class-weight",
            Self::CoefficientBits => "--coefficient-bits",
            Self::C1 => "--c1",
            Self::C2 => "--c2",
            Self::C3 => "--c3",
            Self::C4 => "--c4",
            Self::Decay => "--decay",
            Self::Degree => "--degree",
            Self::Drift => "--drift",
            Self::Examples => "--examples",
            Self::FalseRejection => "--false-reject",
            Self::Features => "--features",
            Self::Fold => "--fold",
            Self::Gamma => "--gamma",
            Self::Instructions => "--instructions",
            Self::Jitter => "--jitter",
            Self::Kernel => "--kernel",
            Self::Learner => "--learner",
            Self::Memory => "--max-memory",
            Self::Method => "--method",
            Self::MissCost => "--miss-cost",
            Self::Pivots => "--pivots",
            Self::Precision => "--precision",
            Self::Preset => "--preset",
            Self::Projection => "--projection",
            Self::Ram => "--ram",
            Self::Rank => "--rank",
            Self::Refine => "--refine",
            Self::Robust => "--robust",
            Self::Scale => "--scale",
            Self::Steps => "--steps",
            Self::Sweep => "--sweep",
            Self::Task => "--task",
            Self::Tau => "--tau",
            Self::Tolerance => "--tol",
        }
    }

    /// The error whose message is this setting's name, and then `problem`.
    pub fn refused(self, problem: impl Into<String>) -> Error {
        Error::Setting { name: self.flag(), problem: problem.into() }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.flag())
    }
}
