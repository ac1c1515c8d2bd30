//! Tests that need QEMU or a cross compiler. `scripts/test` installs those, and runs these.

#[path = "device/firmware.rs"]
mod firmware;
#[path = "device/same_bits.rs"]
mod same_bits;
#[path = "device/synthetic.rs"]
mod synthetic;
