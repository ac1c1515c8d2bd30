//! Kernel values between blocks of points, in f64. A point is a column.

use nalgebra::DMatrix;
use tinytwin_runtime::internal::format;

use crate::math::{View, dot, exp_f64, gemm, vectorised};
use crate::settings::{Basis, KernelKind};

/// The similarity between two inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kernel {
    /// exp(−γ‖x − z‖²)
    #[default]
    Gaussian,
    /// γ x·z
    Linear,
    /// (γ x·z + 1)^degree
    Polynomial {
        /// At least 1.
        degree: u8,
    },
}

impl Kernel {
    pub(crate) fn of(basis: &Basis) -> Self {
        match basis.kernel {
            KernelKind::Gaussian => Self::Gaussian,
            KernelKind::Linear => Self::Linear,
            KernelKind::Polynomial => Self::Polynomial { degree: basis.degree.unwrap_or(3) },
        }
    }

    pub(crate) fn stored(self) -> format::Kernel {
        match self {
            Self::Gaussian => format::Kernel::Gaussian,
            Self::Linear => format::Kernel::Linear,
            Self::Polynomial { degree } => format::Kernel::Polynomial { degree },
        }
    }

    /// k(x, z), given x·z and ‖x‖² + ‖z‖².
    #[inline(always)]
    pub(crate) fn at(self, gamma: f64, product: f64, norms: f64) -> f64 {
        match self {
            Self::Gaussian => exp_f64(gamma * (2.0 * product - norms).min(0.0)),
            Self::Linear => gamma * product,
            Self::Polynomial { degree } => (gamma * product + 1.0).powi(degree.into()),
        }
    }

    /// The matrix of k(aᵢ, bⱼ), where `b` holds whole points end to end and `gammas[i]` goes with aᵢ.
    pub(crate) fn block(self, gammas: &[f64], a: &DMatrix<f64>, b: &[f64]) -> DMatrix<f64> {
        let (dims, count) = a.shape();
        let mut out = DMatrix::zeros(count, b.len() / dims);
        gemm(1.0, View::of(a).t(), View::new(b, dims), 0.0, out.as_mut_slice(), count);
        let norms: Vec<f64> = a.column_iter().map(|point| point.norm_squared()).collect();
        vectorised(
            #[inline(always)]
            || {
                for (column, point) in out.as_mut_slice().chunks_mut(count).zip(b.chunks(dims)) {
                    let norm = dot(point, point);
                    let entries = column.iter_mut().zip(&norms).zip(gammas);
                    // Naming the variant takes the match out of the loop, which then vectorises.
                    if self == Self::Gaussian {
                        for ((entry, other), &gamma) in entries {
                            *entry = Self::Gaussian.at(gamma, *entry, norm + other);
                        }
                    } else {
                        entries
                            .for_each(|((entry, _), &gamma)| *entry = self.at(gamma, *entry, 0.0));
                    }
                }
            },
        );
        out
    }
}
