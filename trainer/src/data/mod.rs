//! Labelled rows in memory, and the readers that make them from users' files.

mod dataset;
mod schema;

pub use dataset::{Dataset, Target};
pub use schema::Schema;
