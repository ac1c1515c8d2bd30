//! The models of the two papers. Each is an objective, a loss and a penalty over the same factor.

use super::solve::{Form, Loss, Objective, Penalty};
use crate::settings::{Method, TaskKind};

impl Method {
    /// The method that each paper proposes for a task.
    pub(crate) fn usual(task: TaskKind) -> Self {
        match task {
            TaskKind::Classification | TaskKind::Events => Self::SrLsptsvm,
            TaskKind::Regression | TaskKind::Anomaly => Self::SrLssvm,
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
