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
        (false, false) => [[4532, 4066, 5604], [288, 328, 500], [440, 456, 628]],
        (false, true) => [[13287, 13029, 14283], [472, 392, 500], [676, 596, 736]],
        (true, false) => [[5002, 3656, 6016], [404, 296, 356], [528, 420, 480]],
        (true, true) => [[13474, 12560, 14756], [492, 392, 340], [692, 592, 588]],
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
        Stage::IntScaling => [1.764, 3.605, 1.552],
        Stage::FeatureScaling => [1.553, 2.083, 1.451],
        Stage::IntKernels => [1.068, 1.075, 1.060],
        Stage::Floats => [1.126, 1.080, 1.133],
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
        Step::WindowCall => [212.07, 115.59, 321.03],
        Step::Masked => [15.59, 16.58, 14.32],
        Step::Catalogued => [248.14, 5.35, 95.45],
        Step::FirstFilter => [191.56, 121.32, 131.91],
        Step::Gather => [26.24, 20.71, 20.10],
        // These two are differences between trained models with their section and without.
        Step::RangeChannel => [365.0, 280.0, 250.0],
        Step::Edge => [20.0, 14.0, 14.0],
        Step::Decode => [300.0, 200.0, 200.0],
        Step::DecodeClass => [560.0, 260.0, 260.0],
        Step::Score => [21.23, 14.99, 8.15],
        Step::IntCall => [556.70, 376.12, 847.75],
        Step::IntInput | Step::IntFeature => [58.25, 22.60, 59.53],
        Step::IntOwnShift => [5.18, 5.98, 2.99],
        Step::IntCoordinate => [13.15, 5.46, 6.95],
        Step::IntRow => [19.03, 9.48, 37.61],
        Step::IntProduct => [3.28, 1.45, 1.17],
        Step::IntProductGroup => [0.00, 0.03, 12.98],
        Step::IntKernel => [30.76, 15.53, 48.28],
        Step::IntLongKernel => [1.17, 11.21, 0.00],
        Step::IntGap => [4.72, 0.16, 0.00],
        Step::IntGapGroup => [2.91, 8.48, 27.79],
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
        Step::FloatCall => [47.18, 330.27, 145.34],
        Step::FloatInput => [263.20, 47.17, 171.09],
        Step::FloatWeight => [263.58, 5.38, 120.73],
        Step::FloatOutput => [37.84, 25.63, 44.30],
        Step::FloatProduct => [224.36, 8.12, 119.79],
        Step::FloatKernel => [255.98, 25.21, 155.34],
        Step::FloatExponential => [1331.30, 32.90, 729.05],
        Step::FloatGap => [337.11, 3.65, 192.65],
        Step::FloatLoneGap => [0.00, 3.95, 0.00],
        Step::FloatPower => [166.01, 5.34, 86.76],
        Step::FloatCoefficient => [229.82, 5.95, 124.59],
    };
    weights[column(core)]
}
