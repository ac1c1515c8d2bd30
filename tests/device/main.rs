//! Tests that need QEMU or a cross compiler. `scripts/test` installs those, and runs these.
//!
//! The modules are public for `benches/calibrate.rs`, which measures with their helpers.

pub mod anomalies;
pub mod arduino;
pub mod boards;
pub mod budgets;
pub mod c_firmware;
pub mod c_header;
pub mod c_loader;
pub mod c_models;
pub mod c_streams;
pub mod caps;
pub mod costs;
pub mod estimates;
pub mod events;
pub mod examples;
pub mod firmware;
pub mod images;
pub mod layers;
mod learning;
pub mod linking;
pub mod lists;
pub mod markdown;
pub mod pages;
pub mod rust_module;
pub mod same_bits;
pub mod snippets;
pub mod sound;
#[path = "../support.rs"]
pub mod support;
pub mod synthetic;
pub mod updates;
pub mod verify;
