//! What the examples and the harness share: a board, and the model in its flash.
#![no_std]
#![deny(missing_docs)]

pub mod board;
pub mod slot;
pub mod text;
