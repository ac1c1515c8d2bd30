//! What a model is and how well it does: `eval`, `inspect` and the report.

pub(crate) mod comparison;
mod eval;
mod inspect;
mod range;
pub(crate) mod recordings;
mod report;
mod responses;
mod windowing;
mod wording;

pub use inspect::Description;
pub use range::{OutOfRange, RangeTally};
pub use report::Report;
pub use windowing::Windowing;
