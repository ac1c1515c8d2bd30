//! Evaluates a tinytwin model in place, from flash, with the same bits out on every target.
//!
//! A model is checked once, by [`Model::from_bytes`]. After that only the input can be wrong.
//! Nothing here allocates or panics, and integer models use no floating-point arithmetic.
//! This crate cannot train: the `tinytwin` command does that.
#![no_std]
#![deny(unsafe_code, missing_docs)]

#[cfg(not(any(feature = "int", feature = "f32")))]
compile_error!("enable the `int` feature, the `f32` feature, or both");

mod decay;
mod decode;
mod error;
#[cfg(feature = "f32")]
mod float;
#[doc(hidden)]
pub mod format;
mod include;
#[cfg(feature = "int")]
mod int;
mod model;
mod prediction;
mod reading;
mod self_test;
mod shape;
#[cfg(feature = "window")]
#[doc(hidden)]
pub mod window;

pub use error::{Error, Feature};
pub use include::Aligned;
pub use model::Model;
pub use prediction::Prediction;
pub use reading::Reading;
#[cfg(feature = "window")]
#[doc(inline)]
pub use window::{Stream, Window};
