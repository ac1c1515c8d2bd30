//! Turns labelled sensor data into a kernel classifier of a few kilobytes, for
//! [`tinytwin_runtime`] to evaluate on a microcontroller.
//!
//! Every score and accuracy that this crate reports comes from the runtime, run on the encoded
//! bytes. It is made for tables of up to a few thousand numeric features; it is no good at images,
//! audio or text.
//!
//! ```
//! use tinytwin::data::{self, ReadOptions};
//! use tinytwin::{Model, Params};
//!
//! let log = "amps,bar,state
//!     0.1,0.0,idle\n0.2,0.1,idle\n0.1,0.1,idle
//!     2.0,3.1,running\n2.2,2.9,running\n1.9,3.0,running
//!     3.4,0.2,blocked\n3.6,0.1,blocked\n3.3,0.3,blocked";
//! let (rows, _notices) = data::read_bytes("pump.csv", log.as_bytes(), &ReadOptions::default())?;
//!
//! let mut params = Params::default();
//! params.budget = Some(256);
//! let model: Model = params.fit(&rows)?.model;
//! assert!(model.as_bytes().len() <= 256);
//!
//! let classes = model.predict(&[2.1, 3.0], |answer| answer.class)?;
//! assert_eq!(model.classes()[classes[0]], "running");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`data::read`] takes files and folders, [`Model::save`] writes the model, and [`export`] turns
//! it into Rust, C or a flash image.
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
