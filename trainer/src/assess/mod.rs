//! What a model is and how well it does: `eval`, `audit`, `inspect` and the report.

mod eval;
mod events;
mod inspect;
mod report;
mod weights;
mod windowing;
mod wording;

pub use crate::search::objective::SuspectLabel;
pub use crate::task::audit;
pub use inspect::Description;
pub use report::Report;
pub use windowing::Windowing;
