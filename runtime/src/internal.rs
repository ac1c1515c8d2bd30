//! What the trainer of the same version uses. None of it is promised to firmware.

#[cfg(feature = "events")]
pub use crate::head::events::{Decoder, Tally};

#[cfg(feature = "adapt")]
pub mod adapt {
    pub use crate::adapt::*;
}

#[cfg(feature = "window")]
pub mod features {
    pub use crate::features::*;
}

pub mod format {
    pub use crate::format::*;
}

pub mod wire {
    pub use crate::wire::*;
}
