//! Measurements under QEMU. `docs/device.md` says how to take them again.

use super::{Board, Stage, Step};

/// What depends only on the runtime's features.
pub struct Build {
    pub code: usize,
    /// The deepest while loading or predicting.
    pub stack: usize,
    /// The deepest with the self-test too, and the handle of the model or its stream.
    pub ram: usize,
}

pub fn column(board: Board) -> usize {
    match board {
        Board::M0 => 0,
        Board::M4f => 1,
        Board::Rv32 => 2,
    }
}

pub fn build(board: Board, float: bool, window: bool) -> Build {
    let figures: [[usize; 3]; 3] = match (float, window) {
        (false, false) => [[4472, 4048, 5448], [288, 328, 500], [440, 456, 628]],
        (false, true) => [[12433, 12205, 13359], [456, 376, 548], [652, 572, 744]],
        (true, false) => [[5056, 3616, 5968], [404, 272, 308], [520, 396, 440]],
        (true, true) => [[12748, 11764, 13916], [508, 376, 356], [692, 560, 556]],
    };
    let [code, stack, ram] = figures.map(|figure| figure[column(board)]);
    Build { code, stack, ram }
}

/// The most that a stage takes, on any readings of any type, for each instruction of its estimate.
pub fn worst(stage: Stage, board: Board) -> f64 {
    let factors: [f64; 3] = match stage {
        Stage::Pushes => [1.072, 1.098, 1.119],
        Stage::Features => [1.057, 1.070, 1.063],
        Stage::Divisions => [1.389, 1.159, 1.078],
        Stage::IntScaling => [1.259, 2.819, 1.126],
        Stage::FeatureScaling => [1.453, 1.453, 1.449],
        Stage::IntKernels => [1.069, 1.065, 1.054],
        Stage::Floats => [1.147, 1.078, 1.137],
    };
    factors[column(board)]
}

/// The instructions in one step.
pub fn of(step: Step, board: Board) -> f64 {
    let weights: [f64; 3] = match step {
        Step::Fixed(work) => work.price().fixed.map(f64::from),
        Step::Each(work) => work.price().each.map(f64::from),
        Step::Reading => [12.70, 5.50, 6.29],
        Step::Offset => [25.17, 38.13, 20.97],
        Step::WindowCall => [146.48, 83.01, 222.17],
        Step::Masked => [15.59, 16.58, 14.32],
        Step::Catalogued => [248.14, 5.35, 95.45],
        Step::FirstFilter => [191.56, 121.32, 131.91],
        Step::Gather => [26.66, 21.15, 20.09],
        Step::Score => [19.68, 13.93, 6.64],
        Step::IntCall => [611.16, 377.21, 893.68],
        Step::IntInput | Step::IntFeature => [58.65, 23.75, 60.15],
        Step::IntOwnShift => [5.23, 5.29, 3.87],
        Step::IntCoordinate => [13.93, 6.94, 6.05],
        Step::IntRow => [16.24, 8.76, 36.26],
        Step::IntProduct => [3.40, 1.37, 0.74],
        Step::IntProductGroup => [0.00, 0.53, 14.88],
        Step::IntKernel => [30.50, 15.64, 48.48],
        Step::IntLongKernel => [1.83, 11.04, 0.00],
        Step::IntGap => [4.44, 0.04, 0.00],
        Step::IntGapGroup => [3.78, 8.85, 27.76],
        Step::FloatCall => [0.00, 360.53, 0.00],
        Step::FloatInput => [339.45, 29.24, 216.66],
        Step::FloatOutput => [32.81, 33.34, 53.70],
        Step::FloatProduct => [199.41, 8.36, 108.43],
        Step::FloatKernel => [412.96, 22.38, 234.41],
        Step::FloatExponential => [1125.38, 34.16, 643.46],
        Step::FloatGap => [350.05, 3.87, 198.69],
        Step::FloatLoneGap => [0.00, 4.46, 0.00],
        Step::FloatPower => [206.24, 5.42, 106.47],
        Step::FloatCoefficient => [231.18, 5.94, 124.29],
    };
    weights[column(board)]
}
