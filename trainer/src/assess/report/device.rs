//! What the model takes on a device.

use askama::Template;

use super::numbers::{Count, Percent};
use crate::budget::{Board, Estimate};
use crate::{Description, Model, budget};

#[derive(Template)]
#[template(path = "bytes.html")]
pub(super) struct Bytes<'a> {
    about: &'a Description,
    /// A part of the file, its bytes, and their share.
    parts: Vec<(String, Count, Percent)>,
}

impl<'a> Bytes<'a> {
    pub fn new(about: &'a Description) -> Self {
        let part = |&(name, bytes): &(&str, usize)| {
            (name.replace('_', " "), bytes.into(), Percent(bytes as f64 / about.bytes as f64))
        };
        Self { about, parts: about.sections.iter().map(part).collect() }
    }
}

#[derive(Template)]
#[template(path = "cores.html")]
pub(super) struct Cores {
    /// A board, with bytes of flash, bytes of RAM, and instructions.
    costs: Vec<(Board, Count, Count, Count)>,
    /// For events, the instructions of an idle hop and of the mean one.
    idle: Vec<(Board, Count, Count)>,
}

impl Cores {
    pub fn new(model: &Model) -> Self {
        let cost = |board: Board| {
            let Estimate { flash_bytes, ram_bytes, instructions, .. } =
                budget::estimate(model, board);
            (board, flash_bytes.into(), ram_bytes.into(), Count(instructions))
        };
        let idle = |board: Board| {
            let Estimate { instructions_idle, instructions_mean, .. } =
                budget::estimate(model, board);
            Some((board, Count(instructions_idle?), Count(instructions_mean?)))
        };
        Self {
            costs: Board::ALL.into_iter().map(cost).collect(),
            idle: Board::ALL.into_iter().filter_map(idle).collect(),
        }
    }
}
