//! What a module from `tinytwin export` is made of: a [`Program`] of steps over constants, which is
//! built and checked by the compiler, and then run by the same code as a loaded model.
//!
//! Users keep such modules in their firmware, so these names only ever gain company.

mod run;

use core::ops::Range;

pub use crate::adapt::Constants;
use crate::adapt::{Learnt, Rule};
pub use crate::features::Gain;
use crate::features::bands::Bands;
use crate::features::filters::Filters;
use crate::features::{Needs, Window, needs};
pub use crate::format::anomaly::Scoring;
use crate::format::range::NO_LIMIT;
pub use crate::format::rules::{Gate, Rules};
use crate::format::shape::Shape;
pub use crate::format::{
    Decay, Dimensions, FloatLayout, Head, IntLayout, Kernel, Metric, NoveltyBounds,
};
use crate::format::{HEADER_LEN, MAX_CLASSES, MAX_INPUTS, MAX_RANK};
use crate::head::anomalies::Scorer;
use crate::head::{self};
use crate::include::Aligned;
use crate::kernel::float::FloatModel;
use crate::kernel::int::IntModel;
pub use run::{Fixed, Listener, Sampler, Stream};

/// Names a module's program, so that each step is compiled for it alone.
pub trait Steps: 'static {
    /// The program.
    const PROGRAM: &'static Program;
}

/// A model as constants. Each method adds a step, and takes its tables as ranges of the constants.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    constants: &'static [u8],
    /// A model of rows has a window of no length.
    window: Window<'static>,
    needs: Needs,
    gains: &'static [Gain],
    shape: Shape<'static>,
    edges: &'static [u8],
    /// `None` until the kernels are added.
    arrays: Option<Arrays>,
    head: head::Head,
    rules: Option<Rules>,
    scorer: Option<Scorer>,
    learnt: Option<Learnt<'static>>,
    self_test: [u8; 2],
    tests_features: bool,
    work_len: usize,
}

#[derive(Clone, Copy, Debug)]
enum Arrays {
    Int(IntModel<'static>),
    Float(FloatModel<'static>),
}

/// How samples are cut into windows, and how far their rate is lowered.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "`Window` has the same fields")]
pub struct Framing {
    pub length: u16,
    pub hop: u16,
    pub stride: u8,
    pub halvings: u8,
}

/// What the outputs mean.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "`Message` has the same fields")]
pub struct Answer {
    pub head: Head,
    pub unit: f32,
    pub sharpness: Decay,
    pub familiar: NoveltyBounds,
}

impl Program {
    /// A program of no steps, whose work buffer has `work_len` words.
    pub const fn new(constants: &'static Aligned<[u8]>, work_len: usize) -> Self {
        let none = &[];
        let (sharpness, familiar) = (
            Decay { shift: 0, rate: 0 },
            NoveltyBounds { max_reach: 0, min_support: 0, min_score: 0 },
        );
        Self {
            constants: &constants.0,
            window: Window {
                length: 0,
                hop: 0,
                shifts: none,
                groups: none,
                offsets: &[],
                kept: none,
                bands: Bands::NONE,
                filters: Filters::NONE,
                list: none,
                stride: 1,
                halvings: 0,
                kept_length: 0,
                spare: 0,
            },
            needs: Needs::NONE,
            gains: &[],
            shape: Shape {
                inputs: 0,
                mask: none,
                used: 0,
                metric: Metric::Diagonal,
                dims: 0,
                rank: 0,
                outputs: 0,
                bounds: none,
                usual_limit: NO_LIMIT,
            },
            edges: none,
            arrays: None,
            head: head::Head::new(
                Head::Regression { offset: 0.0 },
                false,
                0.0,
                sharpness,
                familiar,
            ),
            rules: None,
            scorer: None,
            learnt: None,
            self_test: [0; 2],
            tests_features: false,
            work_len,
        }
    }

    const fn table(&self, place: Range<usize>) -> &'static [u8] {
        self.constants.split_at(place.end).0.split_at(place.start).1
    }

    /// Turns the `kept` channels' readings into samples, and keeps a window of them.
    pub const fn sample(
        mut self,
        framing: Framing,
        shifts: Range<usize>,
        offsets: Range<usize>,
        kept: Range<usize>,
    ) -> Self {
        let Framing { length, hop, stride, halvings } = framing;
        let (shifts, offsets, kept) =
            (self.table(shifts), self.table(offsets).as_chunks().0, self.table(kept));
        let kept_length = length / ((stride as u16) << halvings);
        self.window = Window {
            length,
            hop,
            shifts,
            offsets,
            kept,
            stride,
            halvings,
            kept_length,
            ..self.window
        };
        self
    }

    /// Takes the samples as sound. The window is then of frames, and keeps channels that these bands make.
    pub const fn hear(mut self, edges: Range<usize>) -> Self {
        self.window.bands = Bands::new(self.table(edges)).unwrap();
        self.needs = self.needs.with(Needs::SOUND);
        self
    }

    /// Takes integer readings as a sensor's counts, with a gain for each channel.
    pub const fn scale_counts(self, gains: &'static [Gain]) -> Self {
        Self { gains, ..self }
    }

    /// Checks that a window's channels, or a row's inputs, are in range.
    pub const fn check_range(mut self, bounds: Range<usize>, usual_limit: u8) -> Self {
        (self.shape.bounds, self.shape.usual_limit) = (self.table(bounds), usual_limit);
        self
    }

    /// Runs learnt filters over the samples, and takes their features.
    pub const fn filter(mut self, section: Range<usize>) -> Self {
        assert!(section.end.is_multiple_of(size_of::<u32>()));
        self.window = self.window.filtered(self.table(section)).unwrap();
        self.needs = self.needs.with(Needs::FILTERS);
        self
    }

    /// Takes the features in a list.
    pub const fn measure(mut self, list: Range<usize>) -> Self {
        self.window.list = self.table(list);
        self.needs = self.needs.with(needs(self.window.list));
        self
    }

    /// Takes those of a row's `inputs` that a mask lets through.
    pub const fn select(mut self, inputs: usize, mask: Range<usize>) -> Self {
        (self.shape.inputs, self.shape.mask) = (inputs, self.table(mask));
        self
    }

    /// Holds each scaled input to its edges.
    pub const fn hold(self, edges: Range<usize>) -> Self {
        Self { edges: self.table(edges), ..self }
    }

    const fn shaped(mut self, dimensions: Dimensions) -> Self {
        let Dimensions { used, dims, rank, outputs, metric } = dimensions;
        assert!(
            matches!(used, 1..=MAX_INPUTS)
                && matches!(rank, 1..=MAX_RANK)
                && dims >= 1
                && dims <= used
        );
        assert!(
            outputs >= 1
                && outputs <= 2 * MAX_CLASSES
                && (matches!(metric, Metric::Projection) || dims == used)
        );
        self.shape = Shape { used, dims, rank, outputs, metric, ..self.shape };
        self
    }

    /// Sums the kernels of an integer model.
    pub const fn int_kernels(
        self,
        dimensions: Dimensions,
        layout: IntLayout,
        arrays: Range<usize>,
    ) -> Self {
        // The assembly relies on these checks, which the loader makes too.
        assert!(
            HEADER_LEN <= arrays.start
                && arrays.start < arrays.end
                && arrays.end < self.constants.len()
        );
        let shaped = self.shaped(dimensions);
        Self {
            arrays: Some(Arrays::Int(
                IntModel::new(&shaped.shape, layout, self.constants, arrays).unwrap(),
            )),
            ..shaped
        }
    }

    /// Sums the kernels of an `f32` model.
    pub const fn float_kernels(
        self,
        dimensions: Dimensions,
        layout: FloatLayout,
        arrays: Range<usize>,
    ) -> Self {
        assert!(arrays.start.is_multiple_of(size_of::<f32>()));
        let (shaped, bytes) = (self.shaped(dimensions), self.table(arrays));
        #[expect(unsafe_code)]
        // SAFETY: the constants are aligned, so these are, and any four bytes are an `f32`.
        let words = unsafe {
            core::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len() / size_of::<f32>())
        };
        Self {
            arrays: Some(Arrays::Float(
                FloatModel::new(&shaped.shape, layout, bytes, words).unwrap(),
            )),
            ..shaped
        }
    }

    /// Scores the distance to the nearest basis vector, in place of the sum of kernels.
    pub const fn score_anomalies(self, scoring: Scoring) -> Self {
        let Some(Arrays::Int(arrays)) = &self.arrays else { panic!("the kernels come first") };
        Self { scorer: Some(Scorer { scoring, distance_shift: arrays.distance_shift() }), ..self }
    }

    /// Turns the outputs into an answer.
    pub const fn answer(self, answer: Answer) -> Self {
        let Answer { head, unit, sharpness, familiar } = answer;
        Self {
            head: head::Head::new(head, self.scorer.is_some(), unit, sharpness, familiar),
            ..self
        }
    }

    /// Takes learnt examples into account, which bring the classes to so many.
    pub const fn recall(
        self,
        constants: Constants,
        classes: usize,
        examples: Range<usize>,
    ) -> Self {
        let rule = Rule::new(constants, &self.head, self.shape.dims, self.scorer);
        Self {
            learnt: Some(Learnt { rule, classes, examples: self.table(examples), names: &[] }),
            ..self
        }
    }

    /// Passes over still windows, and turns answers into events.
    pub const fn find_events(self, rules: Rules) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// Sets the digest that the self-test expects, and whether that covers the features.
    pub const fn self_test(self, digest: [u8; 2], tests_features: bool) -> Self {
        Self { self_test: digest, tests_features, ..self }
    }
}
