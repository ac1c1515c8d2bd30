//! Random numbers, order statistics and dense linear algebra. Matrices are column-major.
//!
//! Parallel work is cut into pieces of a fixed size and summed in a fixed order, so that results do
//! not depend on the number of threads.

mod cholesky;
mod packed;
mod pages;
mod product;
pub mod random;
mod real;
mod simd;
mod small;
pub mod statistics;

pub use cholesky::Cholesky;
pub use packed::{Packed, gram};
pub use pages::zeros;
pub use product::{View, gemm, product};
pub use real::Real;
pub use simd::{axpy, dot, exp_f32, exp_f64, vectorised};
pub use small::multiply;
