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

/// The model that [`Preset::Paper`] fits.
///
/// The twin family (Zhou et al., 2023) only classifies; the LS-SVM family (Yang et al., 2014) also
/// does regression. All but the two sparse methods use every row as a basis vector, unless a rank
/// or a budget says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Method {
    /// Twin axes with the truncated squared loss, on a small basis.
    SrLsptsvm,
    /// Twin axes with the truncated squared loss.
    RLsptsvm,
    /// Twin axes with the squared loss.
    Lsptsvm,
    /// Twin axes, fitted again with weights from the first fit's errors.
    WLsptsvm,
    /// Twin axes with the hinge loss.
    Ptsvm,
    /// Twin axes with the squared loss and a 1-norm penalty, which drops basis vectors.
    Flsptsvm,
    /// One function with the squared loss.
    LsSvm,
    /// One function, fitted again with weights from the first fit's errors.
    WlsSvm,
    /// One function, reweighted until its errors settle.
    IrlsSvm,
    /// One function with the truncated squared loss.
    RlsSvm,
    /// One function with the truncated squared loss, on a small basis.
    SrLssvm,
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
