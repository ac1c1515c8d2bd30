//! The settings of each stage of training.

use std::ops::RangeInclusive;

use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use super::{
    ClassWeight, Core, Front, GENERAL, KernelKind, Pivots, Precision, Scale, parse, settings,
};

const FIXING: &str = "Fixing a choice (otherwise it is searched)";
/// Products of two such numbers stay far inside the range of `f64`.
const POSITIVE: RangeInclusive<f64> = 1e-15..=1e15;
/// The most feature columns that a table may have.
pub const MAX_FEATURES: usize = 16_384;

settings! {
    /// What the device can spare.
    #[derive(Copy)]
    pub struct Budget under GENERAL;
    {
        /// The most flash that the model adds to a program, with all its code, such as 8KB (1 KB = 1024 bytes)
        #[arg(value_name = "SIZE", value_parser = parse::device_size)]
        flash: Option<usize> => FLASH = "flash",
        /// The most RAM for the stream's inbox, the buffers and the stack together, such as 2KB
        #[arg(value_name = "SIZE", value_parser = parse::device_size)]
        ram: Option<usize> => RAM = "ram",
        /// The core's clock, such as 48MHz. The model must keep up with the samples at that
        #[arg(value_name = "HZ", value_parser = parse::clock)]
        clock: Option<f64> => CLOCK = "clock",
        /// The most of that clock that the model may take, such as 10%
        #[arg(value_name = "SHARE", value_parser = parse::share)]
        cpu: Option<f64> => CPU = "cpu",
        /// The core that flash, RAM and time are counted on
        #[arg(value_name = "CORE", default_value = "m4f", ignore_case = true)]
        core: Core => CORE = "core",
        /// Count those for firmware that loads the model at run time, and not for an export
        loader: bool => LOADER = "loader",
        /// The most that the model file may take, such as 900 or 4KB
        /// [default: the smallest model up to 16 KB that is as good as any; for anomalies, 4KB]
        #[arg(value_name = "SIZE", value_parser = parse::device_size)]
        bytes: Option<usize> => BUDGET = "budget",
        /// The most instructions for one prediction, with all the pushes of its hop, such as 20000 or 20k
        #[arg(value_name = "N", value_parser = parse::count)]
        instructions: Option<u64> => INSTRUCTIONS = "instructions",
    }
}

settings! {
    /// What training and an audit share.
    pub struct Common under GENERAL;
    {
        /// "balanced" makes every class count the same, however few its rows
        #[arg(value_name = "WEIGHT", default_value = "none", ignore_case = true)]
        class_weight: ClassWeight => CLASS_WEIGHT = "class-weight",
        /// The same seed, data and machine give the same result
        #[arg(value_name = "N", default_value_t = 0)]
        seed: u64 => SEED = "seed",
        /// The most memory that training may take [default: 4GB]
        #[arg(value_name = "SIZE", value_parser = parse::size)]
        max_memory: Option<u64> => MAX_MEMORY = "max-memory",
    }
}

impl Common {
    pub(crate) fn is_balanced(&self) -> bool {
        self.class_weight == ClassWeight::Balanced
    }

    /// The most bytes that training may take.
    pub(crate) fn memory(&self) -> u64 {
        self.max_memory.unwrap_or(4 << 30)
    }
}

settings! {
    /// What is tuned once the machine is fitted.
    pub struct Calibration under GENERAL;
    {
        /// The share of familiar input that may be called unknown or an anomaly, such as 0.05 or 5% [default: 1%]
        #[arg(value_name = "RATE", value_parser = parse::share)]
        false_reject: Option<f64> => FALSE_REJECT = "false-reject" in 0.0..=0.5,
        /// With --task events, how many false alarms are as bad as one miss. Raise it to miss fewer [default: 1]
        #[arg(value_name = "X")]
        miss_cost: Option<f64> => MISS_COST = "miss-cost" in 0.01..=100.0,
        /// With --task events, the most false alarms in an hour of held-out recordings
        #[arg(value_name = "N")]
        false_alarms: Option<f64> => FALSE_ALARMS = "false-alarms" in 0.0..=1e6,
        /// Tune a table's model for learning on the device, as is always done for windows
        learner: bool => LEARNER = "learner",
    }
}

impl Calibration {
    pub(crate) fn false_reject(&self) -> f64 {
        self.false_reject.unwrap_or(0.01)
    }
}

settings! {
    /// The way from features to the kernel's coordinates.
    pub struct Inputs under FIXING;
    {
        /// What makes a window's features
        #[arg(value_name = "FRONT", ignore_case = true)]
        front: Option<Front> => FRONT = "front",
        /// How features are scaled
        #[arg(value_name = "SCALE", ignore_case = true)]
        scale: Option<Scale> => SCALE = "scale",
        /// Use only the N most useful features
        #[arg(value_name = "N")]
        features: Option<usize> => FEATURES = "features" in 1..=MAX_FEATURES,
        /// Project the features to N dimensions; 0 for no projection
        #[arg(value_name = "N")]
        projection: Option<usize> => PROJECTION = "projection" in 0..=MAX_INT_DIMS,
    }
}

settings! {
    /// The kernel and its basis vectors.
    pub struct Basis under FIXING;
    {
        /// The number of basis vectors
        #[arg(value_name = "N")]
        rank: Option<usize> => RANK = "rank",
        /// Linear and polynomial kernels need --preset paper or --method
        #[arg(value_name = "KERNEL", default_value = "gaussian", ignore_case = true)]
        kernel: KernelKind => KERNEL = "kernel",
        /// The polynomial kernel's degree [default: 3]
        #[arg(value_name = "N")]
        degree: Option<u8> => DEGREE = "degree" in 1..=10,
        /// The kernel's γ, on scaled features
        #[arg(value_name = "X")]
        gamma: Option<f64> => GAMMA = "gamma" in POSITIVE,
        /// Choose basis vectors with the labels, or greedily as the paper does
        #[arg(value_name = "PIVOTS", ignore_case = true)]
        pivots: Option<Pivots> => PIVOTS = "pivots",
    }
}

settings! {
    /// The first solution, in the paper's symbols.
    pub struct Solver under FIXING;
    {
        /// The weight of the other class's loss on the first axis; an LS-SVM's C
        #[arg(value_name = "X")]
        c1: Option<f64> => C1 = "c1" in POSITIVE,
        /// The same on the second axis [default: c1]
        #[arg(value_name = "X")]
        c2: Option<f64> => C2 = "c2" in POSITIVE,
        /// The penalty on the first axis's norm
        #[arg(value_name = "X")]
        c3: Option<f64> => C3 = "c3" in POSITIVE,
        /// The same on the second axis [default: c3]
        #[arg(value_name = "X")]
        c4: Option<f64> => C4 = "c4" in POSITIVE,
        /// Where the loss is truncated; "inf" for nowhere. In regression, in the label's units
        #[arg(value_name = "X")]
        tau: Option<f64> => TAU = "tau",
        /// The truncation stops at a change below this [default: 0.01]
        #[arg(value_name = "X")]
        tolerance: Option<f64> => TOLERANCE = "tol" in POSITIVE,
        /// Discount rows whose labels look wrong
        #[arg(value_name = "SWITCH", ignore_case = true, value_parser = parse::switch())]
        robust: Option<bool> => ROBUST = "robust",
    }
}

impl Solver {
    /// The paper's, if open.
    pub(crate) fn tolerance(&self) -> f64 {
        self.tolerance.unwrap_or(1e-2)
    }
}

settings! {
    /// Gradient descent from the first solution.
    pub struct Refinement under FIXING;
    {
        /// Refine basis, metric and coefficients by gradient descent
        #[arg(value_name = "SWITCH", ignore_case = true, value_parser = parse::switch())]
        enabled: Option<bool> => REFINE = "refine",
        /// Refinement's penalty on the coefficients
        #[arg(value_name = "X")]
        decay: Option<f64> => DECAY = "decay" in 0.0..=1e6,
        /// The noise that refinement adds to features, in units of their scale
        #[arg(value_name = "X")]
        jitter: Option<f64> => JITTER = "jitter" in 0.0..=10.0,
        /// The noise that it adds along the differences between groups, in units of those
        #[arg(value_name = "X")]
        drift: Option<f64> => DRIFT = "drift" in 0.0..=10.0,
        /// The number of refinement steps
        #[arg(value_name = "N")]
        steps: Option<usize> => STEPS = "steps" in 1..=10_000_000,
    }
}

settings! {
    /// How the model's numbers are stored.
    pub struct Storage under FIXING;
    {
        /// Integer models are smaller, and need no FPU [default: int]
        #[arg(value_name = "PRECISION", ignore_case = true, help_heading = GENERAL)]
        precision: Option<Precision> => PRECISION = "precision",
        /// Fold each class's two axes into one, when there are more than two classes
        #[arg(value_name = "SWITCH", ignore_case = true, value_parser = parse::switch())]
        fold: Option<bool> => FOLD = "fold",
        /// The width of an integer model's coefficients
        #[arg(value_name = "BITS", value_parser = parse::either("16", "8"))]
        wide_coefficients: Option<bool> => COEFFICIENT_BITS = "coefficient-bits",
    }
}
