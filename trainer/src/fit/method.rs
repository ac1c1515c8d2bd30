//! The models of the two papers. Each is an objective, a loss and a penalty over the same factor.

use std::fmt;

use super::solve::{Form, Loss, Objective, Penalty};
use crate::Task;

/// The model that [`Preset::Paper`](crate::Preset::Paper) fits.
///
/// The twin family (Zhou et al., 2023) only classifies; the LS-SVM family (Yang et al., 2014) also
/// does regression. All but the two sparse methods use every row as a basis vector, unless a rank
/// or a budget says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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

impl Method {
    /// Every method, with its spelling on the command line.
    pub const NAMED: &[(&str, Self)] = &[
        ("sr-lsptsvm", Self::SrLsptsvm),
        ("r-lsptsvm", Self::RLsptsvm),
        ("lsptsvm", Self::Lsptsvm),
        ("w-lsptsvm", Self::WLsptsvm),
        ("ptsvm", Self::Ptsvm),
        ("flsptsvm", Self::Flsptsvm),
        ("ls-svm", Self::LsSvm),
        ("wls-svm", Self::WlsSvm),
        ("irls-svm", Self::IrlsSvm),
        ("rls-svm", Self::RlsSvm),
        ("sr-lssvm", Self::SrLssvm),
    ];

    /// The method that each paper proposes for a task.
    pub(crate) fn usual(task: Task) -> Self {
        match task {
            Task::Classification | Task::Events => Self::SrLsptsvm,
            Task::Regression | Task::Anomaly => Self::SrLssvm,
        }
    }

    pub(crate) fn form(self) -> Form {
        use Objective::{Single, Twin};
        let (objective, loss, penalty) = match self {
            Self::SrLsptsvm | Self::RLsptsvm => (Twin, Loss::Truncated, Penalty::Squared),
            Self::Lsptsvm => (Twin, Loss::Squared, Penalty::Squared),
            Self::WLsptsvm => (Twin, Loss::Weighted, Penalty::Squared),
            Self::Ptsvm => (Twin, Loss::Hinge, Penalty::Squared),
            Self::Flsptsvm => (Twin, Loss::Squared, Penalty::Absolute),
            Self::LsSvm => (Single, Loss::Squared, Penalty::Squared),
            Self::WlsSvm => (Single, Loss::Weighted, Penalty::Squared),
            Self::IrlsSvm => (Single, Loss::Reweighted, Penalty::Squared),
            Self::RlsSvm | Self::SrLssvm => (Single, Loss::Truncated, Penalty::Squared),
        };
        Form { objective, loss, penalty }
    }

    pub(crate) fn is_sparse(self) -> bool {
        matches!(self, Self::SrLsptsvm | Self::SrLssvm)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = Self::NAMED.iter().find(|(_, method)| method == self);
        f.write_str(named.expect("every method is named").0)
    }
}
