//! From features and labels to a kernel machine: scale, choose a basis, solve, refine.

pub mod basis;
pub mod kernel;
pub mod machine;
pub mod refine;
pub mod scale;
pub mod solve;

pub use kernel::Kernel;
