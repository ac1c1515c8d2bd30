//! The settings that take one of a few words.

use clap::ValueEnum;

/// The training recipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Preset {
    /// The most accuracy for the bytes.
    Compact,
    /// Algorithm 1 of the paper and nothing else: features to [−1, 1], greedy pivots, f32, both axes.
    Paper,
}

/// The arithmetic that a model is stored and evaluated in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Precision {
    /// Integers alone, with 8-bit basis vectors.
    Int,
    /// 32-bit floating point.
    F32,
}

/// How features are brought to a common scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Scale {
    /// By the standard deviation, with the outer 0.1% on each side clipped.
    Standard,
    /// Likewise with the outer 2% clipped, for heavy tails.
    Robust,
    /// By the distance from the minimum to the maximum.
    Range,
    /// Not at all: the features share a unit.
    None,
}

/// What each class counts for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ClassWeight {
    /// Every row counts the same.
    #[default]
    None,
    /// Every class counts the same.
    Balanced,
}

/// The similarity between two inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum KernelKind {
    /// exp(−γ‖x − z‖²)
    #[default]
    Gaussian,
    /// γ x·z
    Linear,
    /// (γ x·z + 1)^degree
    Polynomial,
}

/// How training rows are picked as basis vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Pivots {
    /// By what they explain of the labels.
    Guided,
    /// By the kernel matrix alone.
    Greedy,
}
