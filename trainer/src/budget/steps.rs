//! How often one prediction takes each of the runtime's steps. For a model of windows, that is
//! one whole hop.

use tinytwin_runtime::Window;
use tinytwin_runtime::internal::KERNEL_BLOCK;
use tinytwin_runtime::internal::adapt::Learnt;
use tinytwin_runtime::internal::features::range::channel_bounds;
use tinytwin_runtime::internal::features::{Feature, Kind, Shared};
use tinytwin_runtime::internal::format::{Arithmetic, Dimensions, Kernel, Message, Metric};

use super::work::{self, Work};
use crate::model::Model;

/// A window's feature is below 2²⁰, and a shifted input saturates at 2³⁰.
const SAFE_SHIFT: i8 = 10;
/// The share of a [`Step::DecodeClass`] that an idle hop takes.
const IDLE_CLASS: f64 = 0.1;

/// A piece of work whose cost is about constant on a given core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`steps` defines each")]
pub enum Step {
    /// The two halves of a price in the runtime's table.
    Fixed(Work),
    Each(Work),
    Reading,
    Offset,
    WindowCall,
    Masked,
    Catalogued,
    FirstFilter,
    Gather,
    /// The check of a window's range, for each channel.
    RangeChannel,
    /// Holding one input of a regression to its edges.
    Edge,
    /// Turning an answer into an event, and each class in that.
    Decode,
    DecodeClass,
    Score,
    IntCall,
    IntInput,
    /// An `IntInput` that cannot overflow when it is shifted, and so never takes the slowest path.
    IntFeature,
    IntOwnShift,
    IntCoordinate,
    IntRow,
    IntProduct,
    IntProductGroup,
    IntKernel,
    IntLongKernel,
    IntGap,
    IntGapGroup,
    /// An anomaly model's search for its nearest basis vector, which takes coordinates four at a time.
    NearestCall,
    NearestCoordinate,
    NearestRow,
    NearestGroup,
    NearestGap,
    /// A learner's work.
    LearnClass,
    LearnExample,
    RecallCall,
    RecallClass,
    RecallExample,
    RecallNormal,
    ExampleCoordinate,
    ExampleGap,
    FloatCall,
    FloatInput,
    FloatWeight,
    FloatOutput,
    FloatProduct,
    FloatKernel,
    FloatExponential,
    FloatGap,
    FloatLoneGap,
    FloatPower,
    FloatCoefficient,
}

/// Steps whose cost depends on the data in about the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`Step::stage` defines each")]
pub enum Stage {
    Pushes,
    Features,
    /// A Cortex-M0 divides in software, and takes longer for a larger quotient.
    Divisions,
    IntScaling,
    FeatureScaling,
    IntKernels,
    Floats,
}

impl Step {
    /// The stage that it belongs to.
    pub fn stage(self) -> Stage {
        use Step::*;
        const PUSH: Work = Work::Shared(Shared::Push);
        match self {
            Fixed(PUSH | Work::Shared(Shared::Skip)) | Each(PUSH) | Reading | Offset => {
                Stage::Pushes
            }
            Fixed(Work::Shared(Shared::Mean) | Work::Own(Kind::Segment | Kind::Correlation)) => {
                Stage::Divisions
            }
            Fixed(_) | Each(_) | WindowCall | Masked | Catalogued | FirstFilter => Stage::Features,
            RangeChannel => Stage::Features,
            Decode | DecodeClass => Stage::Divisions,
            IntInput | IntOwnShift => Stage::IntScaling,
            IntFeature => Stage::FeatureScaling,
            _ if self < FloatCall => Stage::IntKernels,
            _ => Stage::Floats,
        }
    }
}

/// Each step with its count. A step may be listed more than once.
pub fn steps(model: &Model) -> Vec<(Step, f64)> {
    let message = model.message();
    let mut steps = evaluation(&message, model.runtime().finds_anomalies());
    match model.runtime().window() {
        Some(window) => steps.extend(front(&window, &message)),
        None if message.mask.is_empty() => {}
        None => steps.push((Step::Gather, message.inputs as usize)),
    }
    steps.extend([(Step::RangeChannel, probed_channels(model)), (Step::Edge, model.edges().1)]);
    steps.extend(events(model));
    if let Some(Learnt { rule, classes, examples, .. }) = model.runtime().learnt() {
        steps.extend(super::learner::recall(&rule, examples.len() / rule.example_len(), classes));
    }
    steps.into_iter().map(|(step, count)| (step, count as f64)).collect()
}

/// The channels whose range is checked in each window.
pub fn probed_channels(model: &Model) -> usize {
    let model = model.runtime();
    let bounds = model.window().and_then(|window| channel_bounds(&window, model.bounds().0));
    bounds.map_or(0, |(_, channels)| channels.len())
}

/// The steps of a hop that a model of events finds idle. `None` if it has no such check.
pub fn idle_steps(model: &Model) -> Option<Vec<(Step, f64)>> {
    model.runtime().rules().filter(|rules| rules.gate.range > 0)?;
    let is_taken = |step: Step| step.stage() == Stage::Pushes || step == Step::RangeChannel;
    let pushes = steps(model).into_iter().filter(|&(step, _)| is_taken(step));
    // There are no probabilities to work out, which is most of what a class costs.
    let cheap = |(step, count): (Step, usize)| {
        (step, count as f64 * if step == Step::DecodeClass { IDLE_CLASS } else { 1.0 })
    };
    Some(pushes.chain(events(model).into_iter().map(cheap)).collect())
}

/// What a model of events adds to a hop: the check for stillness, and the decoder.
fn events(model: &Model) -> Vec<(Step, usize)> {
    let model = model.runtime();
    let Some((rules, window)) = model.rules().zip(model.window()) else { return Vec::new() };
    let check = [Work::Shared(Shared::Channel), Work::Own(Kind::Minimum), Work::Own(Kind::Maximum)];
    let check = rules.gate.places().filter(|_| rules.gate.range > 0).flat_map(|_| check);
    let steps =
        check.flat_map(|work| [(Step::Fixed(work), 1), (Step::Each(work), window.kept_length())]);
    // The minimum and the maximum are found in one pass.
    let steps = steps.filter(|(step, _)| *step != Step::Fixed(Work::Own(Kind::Maximum)));
    steps.chain([(Step::Decode, 1), (Step::DecodeClass, model.classes())]).collect()
}

/// From a hop's readings to the features.
fn front(window: &Window, message: &Message) -> Vec<(Step, usize)> {
    let features: Vec<Feature> = window.selected(message.mask).collect();
    let is_filter = |feature: &Feature| matches!(feature.kind, Kind::Share | Kind::Excess);
    let signal = |feature: &Feature| (feature.source, feature.level, is_filter(feature));
    let runs = features.chunk_by(|a, b| signal(a) == signal(b));
    let catalogued = usize::from(!window.is_listed());
    let read = work::read(window);
    let mut steps = vec![
        (Step::Reading, read * window.channels()),
        (Step::Offset, read * window.kept_channels() * usize::from(window.has_offsets())),
        (Step::WindowCall, 1),
        (Step::Masked, catalogued * window.catalogue_len()),
        (Step::Catalogued, catalogued * features.len()),
        (Step::FirstFilter, runs.filter(|run| is_filter(&run[0])).count()),
    ];
    for (work, elements) in work::hop(window, message.mask) {
        steps.extend([(Step::Fixed(work), 1), (Step::Each(work), elements)]);
    }
    steps
}

fn evaluation(message: &Message, is_nearest: bool) -> Vec<(Step, usize)> {
    let Dimensions { used, dims, rank, outputs, metric } = message.dimensions();
    let projected = usize::from(metric == Metric::Projection);
    let mut steps = vec![(Step::Score, outputs)];
    match message.arithmetic {
        Arithmetic::Int(layout) => {
            let (places, arrays) = message.laid_out();
            let shifts = arrays[places.shifts].iter().cycle().take(used);
            let is_safe = |&&shift: &&u8| !message.window.is_empty() && shift as i8 <= SAFE_SHIFT;
            let features = shifts.filter(is_safe).count();
            let sums = outputs * usize::from(layout.coefficient_bytes);
            steps.extend([
                (Step::IntInput, used - features),
                (Step::IntFeature, features),
                (Step::IntOwnShift, used * usize::from(layout.own_shifts)),
            ]);
            if is_nearest {
                steps.extend([
                    (Step::NearestCall, 1),
                    (Step::NearestCoordinate, dims),
                    (Step::NearestRow, rank),
                    (Step::NearestGroup, rank * (dims / 4)),
                    (Step::NearestGap, rank * (dims % 4)),
                ]);
                return steps;
            }
            steps.extend([
                (Step::IntCall, 1),
                (Step::IntCoordinate, dims),
                (Step::IntKernel, rank),
                (Step::IntLongKernel, if dims > 16 { rank } else { 0 }),
                (Step::IntGap, rank * dims),
                (Step::IntGapGroup, rank * dims.div_ceil(4)),
            ]);
            for (rows, columns) in [(projected * dims, used), (sums, rank)] {
                steps.extend([
                    (Step::IntRow, rows * columns.div_ceil(KERNEL_BLOCK)),
                    (Step::IntProduct, rows * columns),
                    (Step::IntProductGroup, rows * columns.div_ceil(4)),
                ]);
            }
        }
        Arithmetic::Float(layout) => {
            steps.extend([
                (Step::FloatCall, 1),
                (Step::FloatInput, used),
                (Step::FloatWeight, (1 - projected) * used),
                (Step::FloatOutput, outputs),
                (Step::FloatProduct, projected * dims * used),
                (Step::FloatKernel, rank),
                (Step::FloatCoefficient, rank * outputs),
            ]);
            steps.extend(match layout.kernel {
                Kernel::Gaussian => vec![
                    (Step::FloatExponential, rank),
                    (Step::FloatGap, rank * dims),
                    (Step::FloatLoneGap, rank * (dims % 4)),
                ],
                Kernel::Linear => vec![(Step::FloatProduct, rank * dims)],
                Kernel::Polynomial { degree } => vec![
                    (Step::FloatProduct, rank * dims),
                    (Step::FloatPower, rank * usize::from(degree)),
                ],
            });
        }
    }
    steps
}
