//! What every head's answer has. Each head's file adds the methods that read its own kind.

use super::classes::ClassHead;
use super::values::ValueHead;
use crate::format::range::Stray;
use crate::format::{Decay, NoveltyMeasures};
use crate::model::Model;

/// A model's answer for one input. It borrows the work buffer, where the outputs are.
///
/// Scores are integers for every kind of model; [`Model::unit`] is what one step is worth.
#[derive(Clone, Copy, Debug)]
pub struct Prediction<'w> {
    /// The class with the best score; the first, on a tie. 0 for a regression model. It is
    /// [`NO_CLASS`](Self::NO_CLASS) if the input is [out of range](Self::is_out_of_range).
    pub class: usize,
    /// True if the input is unlike the training data, as all that is out of range is. This finer test
    /// also flags about 1% of good input.
    pub unknown: bool,
    pub(super) outputs: &'w [i32],
    pub(super) meaning: Meaning,
    pub(super) unit: f32,
    pub(super) sharpness: Decay,
    pub(super) novelty: NoveltyMeasures,
    #[cfg(feature = "events")]
    pub(super) is_idle: bool,
    /// The input's coordinates after their lead, as the kernel left them. Empty if there are none.
    #[cfg(feature = "adapt")]
    pub(super) point: &'w [i32],
}

/// How to read an answer's outputs. It is the small part of a head, since answers are copied.
#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    /// A model of events answers each window as a classifier does.
    Classes(ClassHead),
    Value(ValueHead),
    /// The head turns the score into units of the threshold.
    #[cfg(feature = "anomaly")]
    Anomaly(ValueHead),
}

impl Meaning {
    #[inline(always)]
    pub fn classes(self) -> ClassHead {
        if let Self::Classes(head) = self { head } else { ClassHead::NONE }
    }
}

impl<'w> Prediction<'w> {
    /// The `class` of input that is out of range. [`Model::class_name`] has no name for it.
    pub const NO_CLASS: usize = usize::MAX;

    /// Whether the input is so far from the training data that there is no class, confidence or estimate:
    /// a reading is wild, or a channel is dead, frozen, at its rail or in other units. An anomaly model
    /// calls it an anomaly. [`Model::out_of_range`] names the channel.
    pub fn is_out_of_range(&self) -> bool {
        self.novelty.stray != Stray::NONE
    }

    /// What the outputs say, even of input that is out of range. That answer can be sure and wrong.
    pub fn best_guess(&self) -> Self {
        let class = self.meaning.classes().winner(self.outputs).0;
        Self { class, novelty: NoveltyMeasures { stray: Stray::NONE, ..self.novelty }, ..*self }
    }

    /// This answer with a head's verdict, which stands only if the input is in range.
    #[inline(always)]
    pub(super) fn decided(self, class: usize, unknown: bool) -> Self {
        let is_out = self.is_out_of_range();
        Self {
            class: if is_out { Self::NO_CLASS } else { class },
            unknown: unknown | is_out,
            ..self
        }
    }

    /// An answer that has yet to be [`decided`](Self::decided).
    #[inline(always)]
    pub(super) fn new(
        model: &Model,
        meaning: Meaning,
        outputs: &'w [i32],
        novelty: NoveltyMeasures,
    ) -> Self {
        Self {
            class: 0,
            unknown: false,
            outputs,
            meaning,
            unit: model.unit,
            sharpness: model.sharpness,
            novelty,
            #[cfg(feature = "events")]
            is_idle: false,
            #[cfg(feature = "adapt")]
            point: &[],
        }
    }

    /// The model's raw outputs: d₁ and d₂ for each problem of a twin model, one score for each
    /// problem of a folded one, or a regression model's one output. An anomaly model has its score,
    /// the used input that is most out of line, and by how much.
    pub fn outputs(&self) -> &'w [i32] {
        self.outputs
    }

    /// For the trainer, which sets the bounds that `unknown` tests.
    #[doc(hidden)]
    pub fn nearness(&self) -> NoveltyMeasures {
        self.novelty
    }

    /// Notes where in `work` the input's coordinates are, for a learner.
    #[inline(always)]
    #[cfg_attr(not(feature = "adapt"), expect(unused_variables))]
    pub(super) fn with_point(self, model: &Model, work: &'w [i32]) -> Self {
        #[cfg(feature = "adapt")]
        if let Some(body) = model.body.as_int() {
            return Self { point: body.point(&model.shape, work), ..self };
        }
        self
    }

    /// The input's coordinates. `None` for an idle answer, or one of an `f32` model.
    #[cfg(feature = "adapt")]
    #[doc(hidden)]
    #[inline(never)]
    pub fn point(&self) -> Option<crate::adapt::Point> {
        use crate::kernel::int;
        crate::adapt::Point::new(self.point.len().checked_sub(int::LEAD)?, |place| {
            match self.meaning {
                // An anomaly model does without the tuned loops, which may pack the coordinates.
                #[cfg(feature = "anomaly")]
                Meaning::Anomaly(_) => int::plain_coordinate(self.point, place),
                _ => int::coordinate(self.point, place),
            }
        })
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Prediction<'_> {
    fn format(&self, f: defmt::Formatter) {
        let Self { class, unknown, outputs, .. } = *self;
        defmt::write!(f, "class {}, unknown {}, outputs {}", class, unknown, outputs);
    }
}
