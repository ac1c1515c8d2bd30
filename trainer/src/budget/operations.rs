//! How often one prediction takes each of the runtime's operations. For a model of windows, that is
//! one whole hop.

use tinytwin_runtime::internal::KERNEL_BLOCK;
use tinytwin_runtime::internal::features::bands::FRAME;
use tinytwin_runtime::internal::features::filters::{GROUP, Header};
use tinytwin_runtime::internal::features::range::{FIRST_PROBES, SPARE_PROBES, most_probes};
use tinytwin_runtime::internal::features::{Feature, KINDS, Kind};
use tinytwin_runtime::internal::format::rules::Rules;
use tinytwin_runtime::internal::format::{Arithmetic, Dimensions, Kernel, Metric};
use tinytwin_runtime::program::Framing;

use super::work::{self, Work};
use crate::program::{Filtering, Program, Sampling, Step};

/// The share of a [`Operation::DecodeClass`] that an idle hop takes.
const IDLE_CLASS: f64 = 0.1;

/// A piece of work whose cost is about constant on a given core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`Program::operations` defines each")]
pub enum Operation {
    /// The two halves of a piece of work's price.
    Fixed(Work),
    Each(Work),
    Reading,
    Offset,
    /// Taking a sample of sound; and making the channels of a frame, with each of its bands.
    SoundSample,
    SoundFrame,
    SoundBand,
    /// The learnt filters' work: for each frame, each of its channels and each magnitude; ...
    FilterFrame,
    FilterChannel,
    FilterMagnitude,
    /// ... for each step of a layer, each four of its outputs, each 16 products, each product of a separable
    /// one's taps, and each value that moves; ...
    FilterStep,
    FilterGroup,
    FilterBlock,
    FilterTap,
    FilterMove,
    /// ... and for each sum of a segment, each feature, and each word that is cleared.
    FilterSegment,
    FilterFeature,
    FilterWord,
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
    /// The same for a window's feature, which has a loop of its own.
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

/// Operations whose cost depends on the data in about the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`Operation::stage` defines each")]
pub enum Stage {
    Skips,
    Pushes,
    SoundSamples,
    Bands,
    Filters,
    Features,
    /// A Cortex-M0 divides in software, and takes longer for a larger quotient.
    Divisions,
    IntScaling,
    FeatureScaling,
    IntKernels,
    Floats,
}

impl Operation {
    /// Every operation.
    #[rustfmt::skip]
    pub fn all() -> impl Iterator<Item = Self> {
        use {Operation::*, Work::*};
        let shared = [Push, Skip, Channel, Pair, Magnitude, Halving, Average, Points, Transform];
        let work = KINDS.map(|about| Own(about.kind)).into_iter().chain(shared);
        work.flat_map(|work| [Fixed(work), Each(work)]).chain([
            Reading, Offset, SoundSample, SoundFrame, SoundBand, FilterTap,
            FilterFrame, FilterChannel, FilterMagnitude, FilterStep, FilterGroup,
            FilterBlock, FilterMove, FilterSegment, FilterFeature, FilterWord, WindowCall, Masked, Catalogued, FirstFilter, Gather, RangeChannel,
            Edge, Decode, DecodeClass, Score, IntCall, IntInput, IntFeature, IntOwnShift,
            IntCoordinate, IntRow, IntProduct, IntProductGroup, IntKernel, IntLongKernel, IntGap,
            IntGapGroup, NearestCall, NearestCoordinate, NearestRow, NearestGroup, NearestGap,
            LearnClass, LearnExample, RecallCall, RecallClass, RecallExample, RecallNormal,
            ExampleCoordinate, ExampleGap, FloatCall, FloatInput, FloatWeight, FloatOutput,
            FloatProduct, FloatKernel, FloatExponential, FloatGap, FloatLoneGap, FloatPower,
            FloatCoefficient,
        ])
    }

    /// The stage that it belongs to.
    pub fn stage(self) -> Stage {
        use Operation::*;
        match self {
            Fixed(Work::Skip) => Stage::Skips,
            Fixed(Work::Push) | Each(Work::Push) | Reading | Offset => Stage::Pushes,
            SoundSample => Stage::SoundSamples,
            SoundFrame | SoundBand => Stage::Bands,
            _ if (FilterFrame..=FilterWord).contains(&self) => Stage::Filters,
            Fixed(Work::Average | Work::Own(Kind::Segment | Kind::Correlation)) => Stage::Divisions,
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

/// Operations with their counts. One may be listed more than once.
type Counts = Vec<(Operation, usize)>;

impl Program {
    /// Those of an answer on usual readings.
    pub fn operations(&self) -> Vec<(Operation, f64)> {
        let length = self.sampling().map_or(0, Sampling::kept_length);
        let of_step = |step: &Step| match step {
            Step::Sample(sampling) if sampling.frame == 1 => pushes(sampling),
            Step::Hear(edges) => {
                hearing(self.sampling().map_or(0, Sampling::read), edges.len()).into()
            }
            Step::Select { inputs, mask } if !mask.is_empty() => vec![(Operation::Gather, *inputs)],
            Step::CheckRange { channels, .. } => vec![(Operation::RangeChannel, *channels)],
            Step::Filter(filtering) => {
                filters(filtering, self.sampling().expect("filters take samples"))
            }
            Step::Measure { features, catalogue, .. } => measures(features, *catalogue, length),
            Step::Hold { inputs, .. } => vec![(Operation::Edge, *inputs)],
            Step::Kernels { .. } => kernels(self),
            Step::Recall { classes, examples, .. } => {
                let rule = self.learner.as_ref().expect("a model that has examples can learn");
                super::learner::recall(rule, examples.len() / rule.example_len(), *classes)
            }
            Step::FindEvents(rules) => events(rules, self.classes, length),
            _ => Vec::new(),
        };
        self.steps
            .iter()
            .flat_map(of_step)
            .map(|(operation, count)| (operation, count as f64))
            .collect()
    }

    /// The most that any readings take: a channel in doubt is probed more often.
    pub fn most_operations(&self) -> Vec<(Operation, f64)> {
        let probes = most_probes(self.sampling().map_or(0, Sampling::kept_length)) as f64;
        let most = |(operation, count): (Operation, f64)| match operation {
            Operation::RangeChannel => (
                operation,
                (count * probes).min(count * FIRST_PROBES as f64 + SPARE_PROBES as f64)
                    / FIRST_PROBES as f64,
            ),
            _ => (operation, count),
        };
        self.operations().into_iter().map(most).collect()
    }

    /// Those of a hop that a model of events finds idle. `None` if it has no such check.
    pub fn idle_operations(&self) -> Option<Vec<(Operation, f64)>> {
        let rules = self.rules().filter(|rules| rules.gate.range > 0)?;
        let mut taken = self.operations();
        taken.retain(|&(operation, _)| {
            use Operation::{FloatCall, IntCall, RangeChannel, WindowCall};
            // It still sets the window up, and makes an answer.
            operation.stage() <= Stage::Filters
                || matches!(operation, RangeChannel | WindowCall | IntCall | FloatCall)
        });
        // There are no probabilities to work out, which is most of what a class costs.
        let share = |operation| if operation == Operation::DecodeClass { IDLE_CLASS } else { 1.0 };
        let check = events(&rules, self.classes, self.sampling()?.kept_length()).into_iter();
        taken.extend(check.map(|(operation, count)| (operation, count as f64 * share(operation))));
        Some(taken)
    }
}

fn priced((work, elements): (Work, usize)) -> [(Operation, usize); 2] {
    [(Operation::Fixed(work), 1), (Operation::Each(work), elements)]
}

/// For so many `frames` of sound, which each give so many `channels`.
pub(super) fn hearing(frames: usize, channels: usize) -> [(Operation, usize); 3] {
    [
        (Operation::SoundSample, frames * FRAME),
        (Operation::SoundFrame, frames),
        (Operation::SoundBand, frames * channels),
    ]
}

fn pushes(sampling: &Sampling) -> Counts {
    let (read, kept) = (sampling.read(), sampling.kept.len());
    vec![
        (Operation::Fixed(Work::Push), read),
        (Operation::Each(Work::Push), read * kept),
        (Operation::Fixed(Work::Skip), usize::from(sampling.framing.hop) - read),
        (Operation::Reading, read * sampling.shifts.len()),
        (Operation::Offset, if sampling.offsets.is_empty() { 0 } else { read * kept }),
    ]
}

/// Overlapping windows pay only for their new frames. Others start afresh.
fn filters(filtering: &Filtering, sampling: &Sampling) -> Counts {
    let Framing { length, hop, .. } = sampling.framing;
    let mut steps =
        if hop < length { usize::from(hop) / sampling.block() } else { sampling.frames() };
    let mut counts = vec![
        (Operation::FilterFrame, steps),
        (Operation::FilterChannel, steps * sampling.kept.len()),
        (Operation::FilterMagnitude, steps * filtering.magnitudes),
        (Operation::FilterFeature, filtering.features),
        (Operation::FilterWord, if hop < length { 0 } else { filtering.words }),
    ];
    for &(Header { taps, stride, width, is_separable, segments, .. }, inputs) in &filtering.layers {
        let [taps, stride, width, segments] = [taps, stride, width, segments].map(usize::from);
        steps = if hop < length { steps / stride } else { (steps - taps) / stride + 1 };
        // Whole groups move at a time, if the stride is of such.
        let (by, kept) = (inputs * stride, inputs * (taps - stride));
        let (terms, own) = if is_separable { (inputs, taps * inputs) } else { (taps * inputs, 0) };
        counts.extend([
            (Operation::FilterStep, steps),
            (Operation::FilterGroup, steps * width / GROUP),
            (Operation::FilterBlock, steps * width * terms / GROUP.pow(2)),
            (Operation::FilterTap, steps * own),
            (
                Operation::FilterMove,
                steps * if by.is_multiple_of(GROUP) { kept / GROUP } else { kept },
            ),
            (Operation::FilterSegment, width * segments),
        ]);
    }
    counts
}

fn measures(features: &[Feature], catalogue: usize, length: usize) -> Counts {
    let is_filter = |feature: &Feature| matches!(feature.kind, Kind::Share | Kind::Excess);
    let signal = |feature: &Feature| (feature.source, feature.level, is_filter(feature));
    let runs = features.chunk_by(|a, b| signal(a) == signal(b));
    let mut counts = vec![
        (Operation::WindowCall, 1),
        (Operation::Masked, catalogue),
        (Operation::Catalogued, catalogue.min(features.len())),
        (Operation::FirstFilter, runs.filter(|run| is_filter(&run[0])).count()),
    ];
    counts.extend(work::all(features, length).into_iter().flat_map(priced));
    counts
}

/// What a model of events adds to a hop: the check for stillness, and the decoder.
fn events(rules: &Rules, classes: usize, length: usize) -> Counts {
    let check = [Work::Channel, Work::Own(Kind::Minimum), Work::Own(Kind::Maximum)];
    let check = rules.gate.places().filter(|_| rules.gate.range > 0).flat_map(|_| check);
    // The minimum and the maximum share one call.
    let counts = check
        .flat_map(|work| priced((work, length)))
        .filter(|count| count.0 != Operation::Fixed(Work::Own(Kind::Maximum)));
    counts.chain([(Operation::Decode, 1), (Operation::DecodeClass, classes)]).collect()
}

fn kernels(program: &Program) -> Counts {
    let (Dimensions { used, dims, rank, outputs, metric }, arithmetic) = program.kernels();
    let projected = usize::from(metric == Metric::Projection);
    let mut counts = vec![(Operation::Score, outputs)];
    match arithmetic {
        Arithmetic::Int(layout) => {
            let features = if program.sampling().is_some() { used } else { 0 };
            let sums = outputs * usize::from(layout.coefficient_bytes);
            counts.extend([
                (Operation::IntInput, used - features),
                (Operation::IntFeature, features),
                (Operation::IntOwnShift, (used - features) * usize::from(layout.own_shifts)),
            ]);
            if program.finds_anomalies() {
                counts.extend([
                    (Operation::NearestCall, 1),
                    (Operation::NearestCoordinate, dims),
                    (Operation::NearestRow, rank),
                    (Operation::NearestGroup, rank * (dims / 4)),
                    (Operation::NearestGap, rank * (dims % 4)),
                ]);
                return counts;
            }
            counts.extend([
                (Operation::IntCall, 1),
                (Operation::IntCoordinate, dims),
                (Operation::IntKernel, rank),
                (Operation::IntLongKernel, if dims > 16 { rank } else { 0 }),
                (Operation::IntGap, rank * dims),
                (Operation::IntGapGroup, rank * dims.div_ceil(4)),
            ]);
            for (rows, columns) in [(projected * dims, used), (sums, rank)] {
                counts.extend([
                    (Operation::IntRow, rows * columns.div_ceil(KERNEL_BLOCK)),
                    (Operation::IntProduct, rows * columns),
                    (Operation::IntProductGroup, rows * columns.div_ceil(4)),
                ]);
            }
        }
        Arithmetic::Float(layout) => {
            counts.extend([
                (Operation::FloatCall, 1),
                (Operation::FloatInput, used),
                (Operation::FloatWeight, (1 - projected) * used),
                (Operation::FloatOutput, outputs),
                (Operation::FloatProduct, projected * dims * used),
                (Operation::FloatKernel, rank),
                (Operation::FloatCoefficient, rank * outputs),
            ]);
            counts.extend(match layout.kernel {
                Kernel::Gaussian => vec![
                    (Operation::FloatExponential, rank),
                    (Operation::FloatGap, rank * dims),
                    (Operation::FloatLoneGap, rank * (dims % 4)),
                ],
                Kernel::Linear => vec![(Operation::FloatProduct, rank * dims)],
                Kernel::Polynomial { degree } => vec![
                    (Operation::FloatProduct, rank * dims),
                    (Operation::FloatPower, rank * usize::from(degree)),
                ],
            });
        }
    }
    counts
}
