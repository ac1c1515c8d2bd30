//! Choosing basis vectors by pivoted Cholesky: K ≈ P Pᵀ, without ever forming K.

mod greedy;
mod guided;

pub use greedy::greedy;
pub use guided::guided;
use nalgebra::DMatrix;

use crate::Kernel;
use crate::linalg::{Cholesky, View, product};

/// The factor P, and the points that it pivoted on.
pub struct Factor {
    /// Row after row of P, `stride` apart; only the first `rank` entries of each are in use.
    entries: Vec<f64>,
    stride: usize,
    /// The basis B, as indexes of points, in the order chosen.
    pub pivots: Vec<usize>,
}

impl Factor {
    fn empty(rows: usize, max_rank: usize) -> Self {
        Self { entries: vec![0.0; rows * max_rank], stride: max_rank, pivots: Vec::new() }
    }

    pub fn rank(&self) -> usize {
        self.pivots.len()
    }

    pub fn rows(&self) -> usize {
        self.entries.len() / self.stride
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f64] {
        &self.entries[index * self.stride..][..self.rank()]
    }

    /// Pᵀ
    pub fn transposed(&self) -> View<'_, f64> {
        View::new(&self.entries, self.stride).rows(0..self.rank())
    }

    /// Some rows of P, as columns.
    pub fn gather(&self, rows: &[usize]) -> DMatrix<f64> {
        let mut entries = Vec::with_capacity(rows.len() * self.rank());
        rows.iter().for_each(|&row| entries.extend_from_slice(self.row(row)));
        DMatrix::from_vec(self.rank(), rows.len(), entries)
    }

    /// The factor on a given basis of Gaussians, with its P_B. `nugget` is added to the basis's own
    /// kernel matrix, which turns a penalty c‖v‖² into c(αᵀKα + nugget ‖α‖²) and so keeps α small
    /// enough to round. The basis need not be among the points, so `pivots` only counts it.
    pub fn on(
        basis: &DMatrix<f64>,
        gammas: &[f64],
        nugget: f64,
        points: &DMatrix<f64>,
    ) -> Option<(Self, Cholesky)> {
        let rank = basis.ncols();
        let own = Kernel::Gaussian.block(gammas, basis, basis.as_slice());
        let lower = Cholesky::new(own + DMatrix::identity(rank, rank) * nugget)?;
        let kernel = Kernel::Gaussian.block(gammas, basis, points.as_slice());
        let entries = product(View::of(&lower.inverse_factor()), View::of(&kernel)).data.into();
        Some((Self { entries, stride: rank, pivots: (0..rank).collect() }, lower))
    }

    /// P_B, which is the Cholesky factor of the basis's own kernel matrix.
    pub fn on_basis(&self) -> Cholesky {
        Cholesky::from_factor(self.gather(&self.pivots).transpose())
    }
}
