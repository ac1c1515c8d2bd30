//! Measurements under QEMU. `docs/device.md` says how to take them again.

use super::{Board, Step};

/// A loaded model on a 32-bit core.
pub const HANDLE_BYTES: usize = 128;

/// What depends only on the runtime's features.
pub struct Build {
    pub code: usize,
    pub stack: usize,
}

fn column(board: Board) -> usize {
    match board {
        Board::M0 => 0,
        Board::M4f => 1,
        Board::Rv32 => 2,
    }
}

pub fn build(board: Board, float: bool, window: bool) -> Build {
    let (code, stack) = match (float, window) {
        (false, false) => ([4200, 3950, 4400], [288, 304, 400]),
        (true, false) => ([5000, 3200, 5000], [288, 280, 300]),
        (false, true) => ([9000, 9000, 9000], [500, 500, 500]),
        (true, true) => ([9000, 9000, 9000], [500, 500, 500]),
    };
    Build { code: code[column(board)], stack: stack[column(board)] }
}

/// The instructions in one step.
pub fn of(step: Step, board: Board) -> f64 {
    let weights: [f64; 3] = match step {
        _ => [1.0, 1.0, 1.0],
    };
    weights[column(board)]
}
