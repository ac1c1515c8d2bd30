//! A model lowered to what a device does: steps, buffers and constants.
//!
//! `export` prints a [`Program`] as Rust and as C, and `budget` prices it.

mod lower;
mod parts;
mod scales;

use std::ops::Range;

use tinytwin_runtime::internal::adapt::{Constants, Rule};
use tinytwin_runtime::internal::features::filters::Header;
use tinytwin_runtime::internal::features::{Feature, Gain};
use tinytwin_runtime::internal::format::anomaly::Scoring;
use tinytwin_runtime::internal::format::rules::Rules;
use tinytwin_runtime::internal::format::{Arithmetic, Dimensions};
use tinytwin_runtime::program::{Answer, Framing};

pub use parts::Part;
pub use scales::Scales;

/// Some of a program's constants.
pub type Table = Range<usize>;

/// All that firmware needs of a model.
#[derive(Clone, Debug)]
pub struct Program {
    /// From readings to the answer, in order.
    pub steps: Vec<Step>,
    /// What the steps' tables lie in.
    pub constants: Vec<u8>,
    /// The memory that it works in.
    pub buffers: Buffers,
    /// The classes, with any that examples added ...
    pub classes: usize,
    /// ... and the bytes of their names.
    pub name_bytes: usize,
    /// What a learner goes by, if the model can learn.
    pub learner: Option<Rule>,
    /// The size of the model file, which firmware that loads it holds in place of the constants.
    pub file_bytes: usize,
}

/// One stage of a prediction. The runtime's `Program` has a method for each, which says what it does.
#[derive(Clone, Debug)]
pub enum Step {
    Sample(Sampling),
    /// The edges of the bands.
    Hear(Table),
    ScaleCounts(Vec<Gain>),
    Select {
        inputs: usize,
        mask: Table,
    },
    /// `channels` is those that are probed, and 0 for a row.
    CheckRange {
        bounds: Table,
        usual_limit: u8,
        channels: usize,
    },
    Filter(Filtering),
    /// A loader finds the features in a `catalogue` of this length, unless it is 0.
    Measure {
        list: Table,
        features: Vec<Feature>,
        catalogue: usize,
    },
    Hold {
        edges: Table,
        inputs: usize,
    },
    Kernels {
        dimensions: Dimensions,
        arithmetic: Arithmetic,
        arrays: Table,
    },
    ScoreAnomalies(Scoring),
    Answer(Answer),
    Recall {
        constants: Constants,
        classes: usize,
        examples: Table,
    },
    FindEvents(Rules),
    SelfTest {
        digest: [u8; 2],
        tests_features: bool,
    },
}

/// From readings to the samples that a stream keeps. The tables' lengths count the channels.
#[derive(Clone, Debug)]
pub struct Sampling {
    pub framing: Framing,
    /// The samples that it counts as one: more than 1 for sound.
    pub frame: usize,
    pub shifts: Table,
    pub offsets: Table,
    pub kept: Table,
    /// The ring keeps one frame in so many.
    pub thinning: usize,
}

/// Learnt filters.
#[derive(Clone, Debug)]
pub struct Filtering {
    pub section: Table,
    pub magnitudes: usize,
    /// Each layer, with the inputs in each of its steps.
    pub layers: Vec<(Header, usize)>,
    pub features: usize,
    /// What they keep between frames.
    pub words: usize,
}

impl Sampling {
    /// The samples of the sensor's for each one that is kept.
    pub fn block(&self) -> usize {
        usize::from(self.framing.stride) << self.framing.halvings
    }

    /// The frames in a window ...
    pub fn frames(&self) -> usize {
        usize::from(self.framing.length) / self.block()
    }

    /// ... and those of them that the ring keeps.
    pub fn kept_length(&self) -> usize {
        self.frames().div_ceil(self.thinning)
    }

    /// The samples of a hop that are not skipped.
    pub fn read(&self) -> usize {
        self.framing.hop.div_ceil(self.framing.stride.into()).into()
    }
}

/// The memory that a program works in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Buffers {
    /// The samples that may come while a window is answered.
    pub slack: usize,
    /// The `i16` readings of a window, and of that with its slack.
    pub stream: usize,
    pub inbox: usize,
    /// Those of both that lie before the ring, and the first of those that hold a frame of sound.
    pub front: usize,
    pub frame: usize,
    /// The words of the Rust runtime's work buffer, and those that a whole window of sound adds.
    pub work: usize,
    pub whole: usize,
    /// C lays its own out from the words that the features need, ...
    pub scratch: usize,
    /// ... the numbers in an answer of the model as it was trained, the sums that make those, ...
    pub outputs: usize,
    pub sums: usize,
    /// ... and the room for the sums or for the scores that examples give.
    pub room: usize,
}

impl Program {
    /// `None` for a model of rows.
    pub fn sampling(&self) -> Option<&Sampling> {
        if let Some(Step::Sample(sampling)) = self.steps.first() { Some(sampling) } else { None }
    }

    /// `None` unless the model has learnt filters.
    pub fn filtering(&self) -> Option<&Filtering> {
        self.steps.iter().find_map(|step| {
            if let Step::Filter(filtering) = step { Some(filtering) } else { None }
        })
    }

    /// The shape of the kernel machine, and its arithmetic.
    pub fn kernels(&self) -> (Dimensions, Arithmetic) {
        let kernels = self.steps.iter().find_map(|step| match *step {
            Step::Kernels { dimensions, arithmetic, .. } => Some((dimensions, arithmetic)),
            _ => None,
        });
        kernels.expect("every model has them")
    }

    /// `None` unless the model finds events.
    pub fn rules(&self) -> Option<Rules> {
        self.steps
            .iter()
            .find_map(|step| if let Step::FindEvents(rules) = step { Some(*rules) } else { None })
    }

    /// Whether it scores the distance to the nearest basis vector.
    pub fn finds_anomalies(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::ScoreAnomalies(_)))
    }
}
