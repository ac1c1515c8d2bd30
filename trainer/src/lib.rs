//! The trainer.

pub mod data;
pub mod verify;
