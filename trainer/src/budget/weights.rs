//! Measurements under QEMU. `docs/device.md` says how to take them again.

use super::{Board, Step};

/// A loaded model on a 32-bit core.
pub const HANDLE_BYTES: usize = 128;

/// What depends only on the runtime's features.
pub struct Build {
    pub code: usize,
    pub stack: usize,
}

pub fn column(board: Board) -> usize {
    match board {
        Board::M0 => 0,
        Board::M4f => 1,
        Board::Rv32 => 2,
    }
}

pub fn build(board: Board, float: bool, window: bool) -> Build {
    let (code, stack) = match (float, window) {
        (false, false) => ([4224, 3876, 5272], [288, 328, 500]),
        (true, false) => ([4884, 3484, 5800], [404, 272, 308]),
        (false, true) => ([9594, 8646, 9194], [416, 360, 532]),
        (true, true) => ([9952, 8328, 9884], [444, 360, 340]),
    };
    Build { code: code[column(board)], stack: stack[column(board)] }
}

/// The instructions in one step.
pub fn of(step: Step, board: Board) -> f64 {
    let weights: [f64; 3] = match step {
        Step::Gather => [26.97, 21.84, 19.91],
        Step::Score => [18.13, 12.67, 4.39],
        Step::IntCall => [553.55, 360.75, 879.74],
        Step::IntInput => [59.04, 23.92, 59.80],
        Step::IntOwnShift => [4.11, 4.88, 1.58],
        Step::IntCoordinate => [15.29, 7.26, 8.10],
        Step::IntRow => [19.42, 10.21, 37.94],
        Step::IntProduct => [3.29, 0.86, 0.81],
        Step::IntProductGroup => [0.00, 2.30, 14.42],
        Step::IntKernel => [33.01, 16.17, 50.49],
        Step::IntLongKernel => [3.20, 11.49, 0.00],
        Step::IntGap => [4.90, 0.01, 0.00],
        Step::IntGapGroup => [1.63, 8.81, 27.44],
        Step::FloatCall => [1403.39, 365.07, 909.47],
        Step::FloatInput => [321.06, 32.15, 198.34],
        Step::FloatOutput => [35.19, 34.03, 45.64],
        Step::FloatProduct => [233.18, 8.26, 125.32],
        Step::FloatKernel => [153.14, 22.27, 93.17],
        Step::FloatExponential => [1370.10, 34.79, 767.40],
        Step::FloatGap => [347.65, 3.38, 196.52],
        Step::FloatLoneGap => [7.57, 5.23, 0.00],
        Step::FloatPower => [150.76, 5.21, 73.98],
        Step::FloatCoefficient => [230.18, 5.93, 124.89],
    };
    weights[column(board)]
}
