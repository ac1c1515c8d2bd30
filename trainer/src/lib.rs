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
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `cli` (default) | The `tinytwin` command, `clap::ValueEnum` for [`cost::Board`], and `verify` |
//! | `verify` | The `verify` module, which compares firmware with the host |
//!
//! With `default-features = false`, a program compiles no argument parser, progress bar, serial
//! port or ELF reader.
#![deny(unsafe_code, missing_docs)]

mod adapt;
mod assess;
mod budget;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod data;
mod encode;
mod error;
pub mod export;
mod fit;
mod front;
mod job;
mod math;
mod model;
mod params;
mod progress;
mod read;
mod score;
mod search;
mod setting;
mod stop;
#[cfg(test)]
mod testing;
#[cfg(feature = "verify")]
pub mod verify;
mod windows;

/// What a model will take on a device: flash, RAM and instructions.
///
/// Instructions are a weighted count of the runtime's steps. The weights are fitted to QEMU's counts
/// for firmware built with `opt-level = "s"` and LTO, and tests hold the result to within 15%.
pub mod cost {
    pub use crate::budget::{Board, Estimate, Learning, estimate, learning, runtime_features};
    #[doc(hidden)]
    pub use crate::budget::{Stage, Step, ceiling, steps};
    #[doc(hidden)]
    pub use crate::front::work;
}

pub use adapt::Adapter;
pub use assess::{Clue, Description, Report, Suspect, Windowing, audit};
pub use data::Task;
pub use error::Error;
pub use fit::{Kernel, Method, Scale};
pub use model::{Causes, Model, Spotted, check_writable, write_atomically};
pub use params::{Params, Precision, Preset};
pub use progress::Progress;
pub use score::{
    Alarms, Confusion, Detections, Evaluation, EventCounts, Group, Performance, Residuals,
};
pub use search::{Fit, Gain, Outlook, Size, Warning};
pub use stop::Stop;
pub use tinytwin_runtime as runtime;
