//! Choosing basis vectors by pivoted Cholesky: K ≈ P Pᵀ, without ever forming K.

mod factor;
mod greedy;
mod guided;

pub use factor::{Factor, Row, single};
pub use greedy::{greedy, greedy_in_mixed_precision};
pub use guided::guided;
