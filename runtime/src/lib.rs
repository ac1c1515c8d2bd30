//! Evaluates a tinytwin model in place, from flash, with the same bits out on every target.
//!
//! A model is checked once, by [`Model::from_bytes`]. After that only the input can be wrong.
//! Nothing here allocates or panics, and integer models need no floating-point routine.
//! This crate cannot train: the `tinytwin` command does that.
//!
//! ```
//! use tinytwin_runtime::{Error, Model, include_model};
//!
//! static IRIS: &[u8] = include_model!("../examples/iris.model");
//!
//! let model = Model::from_bytes(IRIS)?;
//! let mut work = [0; 128]; // at least `model.work_len()`
//! model.self_test(&mut work)?;
//!
//! let answer = model.predict(&[5.1, 3.5, 1.4, 0.2], &mut work)?;
//! assert_eq!(answer.class, 0);
//! assert!(!answer.unknown);
//!
//! // A wild reading gets no class, and the model says which it was.
//! let answer = model.predict(&[5.1, 3500.0, 1.4, 0.2], &mut work)?;
//! assert_eq!(model.class_name(answer.class), None);
//! assert_eq!(model.out_of_range(&answer), Some(1));
//!
//! // Readings may be integers too, and a wrong count is an error.
//! let wrong = model.predict(&[5i16, 3, 1], &mut work);
//! assert_eq!(wrong.err(), Some(Error::FeatureCount { expected: 4, got: 3 }));
//! # Ok::<(), Error>(())
//! ```
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! | --- | --- | --- |
//! | `int`, `f32`, `window`, `regression`, `events`, `anomaly` | yes | Each kind of model that [`Model::from_bytes`] loads. An exported module needs no feature |
//! | `adapt` | | `Learner`, and models from `tinytwin adapt` |
//! | `update` | | `Slots`, which replaces the model in any `embedded-storage` flash, `Updater` and `Store` |
//! | `nalgebra` | | `Model::predict_vector` |
//! | `micromath` | | `Model::predict_axes`, `Stream::push_axes` |
//! | `heapless` | | `Votes`, `Prediction::score_buffer`, `Prediction::probability_buffer` |
//! | `defmt` | | `defmt::Format` for [`Error`] and [`Prediction`] |
//! | `portable` | | Plain Rust in place of the Cortex-M assembly and SSE2, with the same results |
#![no_std]
#![deny(unsafe_code, missing_docs)]

mod adapt;
mod error;
mod features;
mod format;
mod head;
mod hint;
mod include;
mod integer;
#[doc(hidden)]
pub mod internal;
mod kernel;
mod model;
mod predict;
#[doc(hidden)]
pub mod program;
mod reading;

mod self_test;
#[cfg(feature = "update")]
mod update;
#[cfg(any(feature = "micromath", feature = "nalgebra"))]
mod vectors;
mod view;
mod wire;

#[cfg(feature = "adapt")]
pub use adapt::Learner;
pub use error::{Error, Feature};
pub use features::{Inbox, Listener, Sampler, Stream, Window};
pub use head::anomalies::{Alarm, Cause, Measure};
#[cfg(feature = "heapless")]
pub use head::buffers::Votes;
pub use head::events::{Event, Events};
pub use head::prediction::Prediction;
// `include_model!` and exported modules name it.
#[doc(hidden)]
pub use include::Aligned;
pub use model::Model;
pub use reading::Reading;
#[cfg(feature = "update")]
pub use update::{Fit, Guard, Heard, Memory, Room, Slots, Store, UpdateError, Updater};
pub use wire::Responder;
