//! Turns labelled sensor data into a kernel classifier of a few kilobytes, for
//! [`tinytwin_runtime`] to evaluate on a microcontroller.
//!
//! Every score and accuracy that this crate reports comes from the runtime, run on the encoded
//! bytes. It is made for tables of up to a few thousand numeric features; it is no good at images,
//! audio or text.
//!
//! ```
//! use tinytwin::read::{self, ReadOptions};
//! use tinytwin::{Model, Params};
//!
//! let log = "amps,bar,state
//!     0.1,0.0,idle\n0.2,0.1,idle\n0.1,0.1,idle
//!     2.0,3.1,running\n2.2,2.9,running\n1.9,3.0,running
//!     3.4,0.2,blocked\n3.6,0.1,blocked\n3.3,0.3,blocked";
//! let (rows, _notices) = read::read_bytes("pump.csv", log.as_bytes(), &ReadOptions::default())?;
//!
//! let mut params = Params::default();
//! params.budget.bytes = Some(256);
//! let model: Model = params.fit(&rows)?.model;
//! assert!(model.as_bytes().len() <= 256);
//!
//! let classes = model.predict(&[2.1, 3.0], |answer| answer.class)?;
//! assert_eq!(model.classes()[classes[0]], "running");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`read::read`] takes files and folders, [`Model::save`] writes the model, and [`export`] turns
//! it into Rust, C or a flash image.
#![deny(unsafe_code, missing_docs)]

mod adapt;
mod assess;
pub mod budget;
#[doc(hidden)]
pub mod cli;
pub mod data;
pub mod diagnostic;
mod error;
pub mod export;
mod fit;
mod front;
mod math;
pub mod metrics;
mod model;
mod pipeline;
mod progress;
pub mod read;
mod search;
pub mod settings;
mod stop;
mod task;
#[cfg(test)]
mod testing;
pub mod verify;
mod windows;

pub use adapt::Adapter;
pub use assess::{Description, Report, SuspectLabel, audit};
pub use diagnostic::Diagnostic;
pub use error::Error;
pub use metrics::Metrics;
pub use model::{DetectedEvent, Model};
pub use progress::Progress;
pub use search::FitResult;
pub use settings::Params;
pub use stop::Stop;
pub use tinytwin_runtime as runtime;
