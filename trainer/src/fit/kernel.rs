//! Kernel values between blocks of points, in f64. A point is a column.

use nalgebra::DMatrix;
use tinytwin_runtime::internal::format;

use crate::math::{View, dot, exp_f64, product, vectorised};
use crate::settings::{Basis, KernelKind};

/// The similarity between two inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// exp(−γ‖x − z‖²)
    Gaussian,
    /// γ x·z
    Linear,
    /// (γ x·z + 1)^degree, where the degree is at least 1.
    Polynomial { degree: u8 },
}

impl Kernel {
    pub fn of(basis: &Basis) -> Self {
        match basis.kernel {
            KernelKind::Gaussian => Self::Gaussian,
            KernelKind::Linear => Self::Linear,
            KernelKind::Polynomial => Self::Polynomial { degree: basis.degree.unwrap_or(3) },
        }
    }

    pub fn stored(self) -> format::Kernel {
        match self {
            Self::Gaussian => format::Kernel::Gaussian,
            Self::Linear => format::Kernel::Linear,
            Self::Polynomial { degree } => format::Kernel::Polynomial { degree },
        }
    }

    /// k(x, z), given x·z and ‖x‖² + ‖z‖².
    #[inline(always)]
    pub fn at(self, gamma: f64, product: f64, norms: f64) -> f64 {
        match self {
            Self::Gaussian => exp_f64(gamma * (2.0 * product - norms).min(0.0)),
            Self::Linear => gamma * product,
            Self::Polynomial { degree } => (gamma * product + 1.0).powi(degree.into()),
        }
    }

    /// The matrix of k(aᵢ, bⱼ), where `b` holds whole points end to end and `gammas[i]` goes with aᵢ.
    pub fn block(self, gammas: &[f64], a: &DMatrix<f64>, b: &[f64]) -> DMatrix<f64> {
        let (dims, count) = a.shape();
        let mut out = product(View::of(a).t(), View::new(b, dims));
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
