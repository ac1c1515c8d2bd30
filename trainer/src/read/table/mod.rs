//! Text with a row of cells on each line.
//!
//! `blocks` decodes the bytes, `dialect` works out from the first block how they are written, and `parser`
//! turns each block into a sheet. `open` ties those together.

pub(crate) mod blocks;
pub(crate) mod dialect;
pub(crate) mod live;
pub(crate) mod open;
pub(crate) mod parser;
pub(crate) mod quotes;
pub(crate) mod row_shape;
pub(crate) mod serial;
pub(crate) mod syntax;
