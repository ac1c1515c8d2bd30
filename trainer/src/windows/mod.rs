//! From recordings of samples to windows.
//!
//! One `Windower` says where the windows lie, for training and for a model that exists. `training`
//! groups them for validation. A model of events learns from denser windows, which `events` labels.

pub(crate) mod events;
pub(crate) mod training;
pub(crate) mod windower;
