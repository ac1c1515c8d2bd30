//! From a model's outputs to its answer.

#[cfg(feature = "anomaly")]
pub mod anomaly;
#[cfg(feature = "heapless")]
mod buffers;
#[cfg(feature = "events")]
pub mod events;
mod prediction;

#[cfg(feature = "heapless")]
pub use buffers::Votes;
pub use prediction::Prediction;
