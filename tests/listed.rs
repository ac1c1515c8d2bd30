//! Models that list their window features, in the runtime alone.

#[path = "listed/bands.rs"]
mod bands;
#[path = "listed/definitions.rs"]
mod definitions;
#[path = "device/layers.rs"]
#[allow(dead_code, reason = "other tests use the rest")]
mod layers;
#[path = "device/lists.rs"]
mod lists;
#[path = "listed/sections.rs"]
mod sections;
#[path = "listed/streams.rs"]
mod streams;
#[path = "device/synthetic.rs"]
#[expect(dead_code, reason = "the device tests use the rest")]
mod synthetic;
