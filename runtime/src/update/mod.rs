//! Replacing the model in flash, so that a power cut leaves the old one or the new one.

mod error;
mod fit;
mod memory;
mod seal;
mod slots;
mod updater;

pub use error::{Room, UpdateError};
pub use fit::Fit;
pub use memory::Memory;
pub use slots::Slots;
pub use updater::{Heard, Updater};
