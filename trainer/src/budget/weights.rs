//! Measurements under QEMU. `docs/device.md` says how to take them again.

use std::array;

use tinytwin_runtime::internal::Tally;
use tinytwin_runtime::internal::format::{Arithmetic, sections};

use super::{Stage, Step};
use crate::model::Model;
use crate::settings::{Core, TaskKind};

/// What a set of the runtime's features takes, in bytes.
pub struct Footprint {
    pub code: usize,
    /// The deepest while loading or predicting.
    pub stack: usize,
    /// The deepest with the self-test too, and the handle of the model or its stream.
    pub ram: usize,
}

/// The fields of a [`Footprint`], each for every core.
type Figures = [[usize; 3]; 3];

/// What the `regression`, `events` and `anomaly` features add.
const REGRESSION: Figures = [[140, 120, 140], [16, 16, 16], [24, 24, 24]];
const EVENTS: Figures = [[2424, 2396, 2468], [16, 16, 16], [64, 64, 64]];
const ANOMALY: Figures = [[990, 970, 1000], [100, 60, 0], [108, 68, 0]];
/// What the `adapt` feature adds to a model that has examples, and to one that finds anomalies.
const ADAPT: Figures = [[4020, 3870, 2900], [540, 460, 228], [610, 520, 288]];
const ADAPT_ANOMALY: Figures = [[6020, 6410, 4070], [448, 400, 228], [520, 452, 288]];

/// A learner's bytes beside its examples and its scores.
pub const LEARNER_HANDLE: usize = 44;

/// A core's place in each row of figures.
pub fn column(core: Core) -> usize {
    match core {
        Core::M0 => 0,
        Core::M4f => 1,
        Core::Rv32 => 2,
    }
}

/// The runtime, with only the features that `model` needs.
pub fn footprint(model: &Model, core: Core) -> Footprint {
    let runtime = model.runtime();
    let is_float = matches!(model.message().arithmetic, Arithmetic::Float(_));
    let mut parts = vec![match (is_float, runtime.window().is_some()) {
        (false, false) => [[4472, 4048, 5448], [288, 328, 500], [440, 456, 628]],
        (false, true) => [[12759, 12469, 13617], [472, 392, 548], [676, 596, 752]],
        (true, false) => [[5056, 3616, 5968], [404, 272, 308], [520, 396, 440]],
        (true, true) => [[12748, 11764, 13916], [524, 392, 356], [716, 584, 564]],
    }];
    let has_events = model.task() == TaskKind::Events;
    parts.extend(model.section(sections::EDGES).map(|_| REGRESSION));
    parts.extend(has_events.then_some(EVENTS));
    parts.extend((model.task() == TaskKind::Anomaly).then_some(ANOMALY));
    let adapt = if runtime.finds_anomalies() { ADAPT_ANOMALY } else { ADAPT };
    parts.extend(runtime.learnt().map(|_| adapt));
    let [code, stack, ram] =
        array::from_fn(|field| parts.iter().map(|part| part[field][column(core)]).sum::<usize>());
    let tallies = if has_events { size_of::<Tally>() * runtime.classes() } else { 0 };
    Footprint { code, stack, ram: ram + tallies }
}

/// The most that a stage takes, on any readings of any type, for each instruction of its estimate.
pub fn worst(stage: Stage, core: Core) -> f64 {
    let factors: [f64; 3] = match stage {
        Stage::Pushes => [1.072, 1.098, 1.119],
        Stage::Features => [1.057, 1.070, 1.063],
        Stage::Divisions => [1.389, 1.159, 1.078],
        Stage::IntScaling => [1.259, 2.819, 1.126],
        Stage::FeatureScaling => [1.453, 1.453, 1.449],
        Stage::IntKernels => [1.069, 1.065, 1.054],
        Stage::Floats => [1.147, 1.078, 1.141],
    };
    factors[column(core)]
}

/// The instructions in one step.
pub fn of(step: Step, core: Core) -> f64 {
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
        // These two are differences between trained models with their section and without.
        Step::RangeChannel => [365.0, 280.0, 250.0],
        Step::Edge => [20.0, 14.0, 14.0],
        Step::Decode => [300.0, 200.0, 200.0],
        Step::DecodeClass => [560.0, 260.0, 260.0],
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
        Step::NearestCall => [450.0, 300.0, 480.0],
        Step::NearestCoordinate => [56.3, 36.7, 22.8],
        Step::NearestRow => [82.0, 65.0, 56.5],
        Step::NearestGroup => [28.6, 22.6, 26.7],
        Step::NearestGap => [8.3, 6.3, 10.5],
        Step::LearnClass => [33.2, 26.9, 16.5],
        Step::LearnExample => [223.5, 109.6, 132.0],
        Step::RecallCall => [667.8, 604.7, 776.7],
        Step::RecallClass => [107.3, 84.3, 67.1],
        Step::RecallExample => [114.3, 80.1, 81.6],
        Step::RecallNormal => [113.3, 62.8, 63.4],
        Step::ExampleCoordinate => [12.7, 24.0, 10.3],
        Step::ExampleGap => [9.1, 6.0, 8.1],
        Step::FloatCall => [0.00, 351.85, 0.00],
        Step::FloatInput => [323.71, 29.27, 207.93],
        Step::FloatWeight => [217.61, 4.19, 113.78],
        Step::FloatOutput => [15.28, 33.19, 44.76],
        Step::FloatProduct => [202.80, 8.36, 110.12],
        Step::FloatKernel => [370.22, 22.41, 212.93],
        Step::FloatExponential => [1208.14, 36.01, 686.45],
        Step::FloatGap => [339.49, 3.68, 193.24],
        Step::FloatLoneGap => [0.00, 3.89, 0.00],
        Step::FloatPower => [191.73, 5.29, 99.06],
        Step::FloatCoefficient => [232.06, 5.94, 124.71],
    };
    weights[column(core)]
}
