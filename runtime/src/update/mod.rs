//! Replacing a model or a learner's block in flash, so that a power cut leaves the old one or the new one.

mod error;
mod fit;
mod guard;
mod memory;
mod seal;
mod slots;
mod store;
mod updater;

pub use error::{Room, UpdateError};
pub use fit::Fit;
pub use guard::Guard;
pub use memory::Memory;
pub use slots::Slots;
pub use store::Store;
pub use updater::{Heard, Updater};
