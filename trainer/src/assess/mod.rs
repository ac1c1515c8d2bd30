//! What a model is and how well it does: `eval`, `inspect` and the report.

mod eval;
mod events;
mod inspect;
mod report;
mod weights;
mod windowing;
mod wording;

pub use inspect::Description;
pub use report::Report;
pub use windowing::Windowing;
