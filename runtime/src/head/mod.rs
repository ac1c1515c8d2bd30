//! From a model's outputs to its answer.

#[cfg(feature = "heapless")]
mod buffers;
mod prediction;

#[cfg(feature = "heapless")]
pub use buffers::Votes;
pub use prediction::Prediction;
