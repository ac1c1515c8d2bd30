//! The models of the two papers. Each is a family, a loss and a penalty over the same factor.

use clap::ValueEnum;

/// The model that `--preset paper` fits.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Two axes a problem. Each keeps its own class tight about that class's mean, and sends the
    /// other class to 1.
    Twin,
    /// One function with a free bias, drawn to ±1 or to a regression's target: the LS-SVM.
    Single,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// ξ²/2
    Squared,
    /// min(ξ², τ²)/2
    Truncated,
    /// Truncated, for a regression whose τ follows the errors. It starts without the rows that a
    /// stiff fit rejects.
    Screened,
    /// ρξ²/2, with ρ from the errors of the plain fit.
    Weighted,
    /// ρξ²/2, with ρ from the fit's own errors.
    Reweighted,
    /// max(ξ, 0); twin axes only.
    Hinge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Penalty {
    /// c‖v‖²/2
    Squared,
    /// c‖α‖₁; with the squared loss only.
    Absolute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub family: Family,
    pub loss: Loss,
    pub penalty: Penalty,
}

impl Method {
    pub(crate) fn form(self) -> Form {
        use Family::{Single, Twin};
        let (family, loss) = match self {
            Self::SrLsptsvm | Self::RLsptsvm => (Twin, Loss::Truncated),
            Self::Lsptsvm | Self::Flsptsvm => (Twin, Loss::Squared),
            Self::WLsptsvm => (Twin, Loss::Weighted),
            Self::Ptsvm => (Twin, Loss::Hinge),
            Self::LsSvm => (Single, Loss::Squared),
            Self::WlsSvm => (Single, Loss::Weighted),
            Self::IrlsSvm => (Single, Loss::Reweighted),
            Self::RlsSvm | Self::SrLssvm => (Single, Loss::Truncated),
        };
        let penalty = if self == Self::Flsptsvm { Penalty::Absolute } else { Penalty::Squared };
        Form { family, loss, penalty }
    }

    pub(crate) fn is_sparse(self) -> bool {
        matches!(self, Self::SrLsptsvm | Self::SrLssvm)
    }
}
