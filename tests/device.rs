//! Tests that need QEMU or a cross compiler. `scripts/test` installs those, and runs these.

#[path = "device/anomalies.rs"]
mod anomalies;
#[path = "device/arduino.rs"]
mod arduino;
#[path = "device/budgets.rs"]
mod budgets;
#[path = "device/c_costs.rs"]
mod c_costs;
#[path = "device/c_firmware.rs"]
mod c_firmware;
#[path = "device/c_header.rs"]
mod c_header;
#[path = "device/c_loader.rs"]
mod c_loader;
#[path = "device/c_models.rs"]
mod c_models;
#[path = "device/c_streams.rs"]
mod c_streams;
#[path = "device/estimates.rs"]
mod estimates;
#[path = "device/events.rs"]
mod events;
#[path = "device/examples.rs"]
mod examples;
#[path = "device/firmware.rs"]
mod firmware;
#[path = "device/images.rs"]
mod images;
#[path = "device/learning.rs"]
mod learning;
#[path = "device/linking.rs"]
mod linking;
#[path = "device/lists.rs"]
mod lists;
#[path = "device/pages.rs"]
mod pages;
#[path = "device/rust_module.rs"]
mod rust_module;
#[path = "device/same_bits.rs"]
mod same_bits;
mod support;
#[path = "device/synthetic.rs"]
mod synthetic;
#[path = "device/updates.rs"]
mod updates;
#[path = "device/verify.rs"]
mod verify;
