//! Two slots in each runtime, over one simulated flash that loses power. The C side needs `cc`.
#![cfg(unix)]

#[path = "updates/c_twin.rs"]
mod c_twin;
#[path = "updates/firmware.rs"]
mod firmware;
#[path = "updates/nor.rs"]
mod nor;
#[path = "updates/power_cuts.rs"]
mod power_cuts;
#[path = "updates/protocol.rs"]
mod protocol;
#[path = "updates/refusals.rs"]
mod refusals;
#[path = "updates/rust_twin.rs"]
mod rust_twin;
