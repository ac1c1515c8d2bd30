//! Text with a row of cells on each line.
//!
//! `blocks` decodes the bytes, `dialect` works out from the first block how they are written, and `parser`
//! turns each block into a sheet. `open` ties those together.

mod blocks;
mod dialect;
mod live;
mod open;
mod parser;
mod printed;
mod quotes;
mod row_shape;
pub(crate) mod serial;
mod syntax;

pub(crate) use blocks::{Blocks, Bytes};
pub(crate) use dialect::{Dialect, Format, too_wide};
pub(crate) use live::Live;
pub(crate) use open::{Input, Opened};
pub(crate) use parser::{Parser, Times};
pub(crate) use syntax::{cells, has_hash_labels, is_blank, is_comment};
