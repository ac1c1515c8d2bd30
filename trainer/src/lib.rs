//! Turns labelled sensor data into a kernel classifier of a few kilobytes, for
//! [`tinytwin_runtime`] to evaluate on a microcontroller.
//!
//! Every score and accuracy that this crate reports comes from the runtime, run on the encoded
//! bytes. It is made for tables of up to a few thousand numeric features; it is no good at images,
//! audio or text.
#![deny(unsafe_code, missing_docs)]

mod atomic;
mod basis;
pub mod cost;
pub mod data;
mod encode;
mod error;
mod eval;
pub mod export;
mod inspect;
mod kernel;
mod linalg;
mod machine;
mod method;
mod model;
mod params;
mod progress;
mod random;
mod refine;
mod report;
mod scale;
mod search;
mod solve;
mod statistics;
#[cfg(test)]
mod testing;
pub mod verify;
mod window;

pub use atomic::write_atomically;
pub use error::Error;
pub use eval::{Confusion, Evaluation, Residuals};
pub use inspect::Description;
pub use kernel::Kernel;
pub use method::Method;
pub use model::Model;
pub use params::{Params, Precision, Preset, Scale};
pub use progress::Progress;
pub use report::Report;
pub use search::{Fit, Suspect, Warning, audit};
pub use tinytwin_runtime as runtime;
pub use window::Windowing;
