//! From a model's outputs to its answer.

use crate::Model;
use crate::format::{Decay, Head, KERNEL_ONE, NoveltyBounds, NoveltyMeasures};

/// No window that is evaluated has this: a sum of kernel values is far less.
#[cfg(feature = "events")]
const IDLE: NoveltyMeasures = NoveltyMeasures { reach: 0, support: u32::MAX };

/// A model's answer for one input. It borrows the work buffer, where the outputs are.
///
/// Scores are integers for every kind of model; [`Model::unit`] is what one step is worth.
#[derive(Clone, Copy, Debug)]
pub struct Prediction<'w> {
    /// The class with the best score; the first, on a tie. 0 for a regression model.
    pub class: usize,
    /// True if the input is far from everything seen in training. `class` is still the best guess.
    pub unknown: bool,
    best: i32,
    outputs: &'w [i32],
    head: Head,
    unit: f32,
    sharpness: Decay,
    nearness: NoveltyMeasures,
    /// The input's coordinates after their lead, as the kernel left them. Empty if there are none.
    #[cfg(feature = "adapt")]
    point: &'w [i32],
}

impl<'w> Prediction<'w> {
    /// A probability of 1, in [`probabilities`](Self::probabilities).
    pub const CERTAIN: u16 = u16::MAX;

    #[inline]
    pub(crate) fn new(
        model: &Model,
        outputs: &'w [i32],
        nearness: NoveltyMeasures,
        familiar: &NoveltyBounds,
    ) -> Self {
        let (class, best) = match model.head {
            Head::Folded { classes: 3.. } => first_largest(outputs.iter().copied()),
            head => first_largest((0..head.classes()).map(|class| score(head, outputs, class))),
        };
        let unknown = nearness.reach > familiar.max_reach
            || nearness.support < familiar.min_support
            || (model.head.classes() > 2
                && best >> NoveltyBounds::SCORE_SHIFT < familiar.min_score);
        let Model { head, unit, sharpness, .. } = *model;
        Self {
            class,
            unknown,
            best,
            outputs,
            head,
            unit,
            sharpness,
            nearness,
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

    /// Each class's score. The largest wins.
    pub fn scores(&self) -> impl ExactSizeIterator<Item = i32> + Clone + use<'w> {
        let Self { head, outputs, .. } = *self;
        (0..head.classes()).map(move |class| score(head, outputs, class))
    }

    /// How far the best score is ahead of the next. 0 for a regression model.
    pub fn margin(&self) -> u32 {
        let rivals = self.scores().enumerate().filter(|&(class, _)| class != self.class);
        rivals.map(|(_, score)| self.best.abs_diff(score)).min().unwrap_or(0)
    }

    /// Each class's calibrated probability, out of [`CERTAIN`](Self::CERTAIN). They add up to
    /// exactly that, and the predicted class's is larger than any other.
    ///
    /// ```
    /// # use tinytwin_runtime::{Model, Prediction, include_model};
    /// # let model = Model::from_bytes(include_model!("../../examples/iris.model"))?;
    /// # let mut work = [0; 128];
    /// let answer = model.predict(&[6.0, 2.8, 4.9, 1.7], &mut work)?;
    /// assert_eq!(answer.probabilities().sum::<u16>(), Prediction::CERTAIN);
    /// assert_eq!(answer.probabilities().max(), Some(answer.confidence()));
    /// # Ok::<(), tinytwin_runtime::Error>(())
    /// ```
    pub fn probabilities(&self) -> impl ExactSizeIterator<Item = u16> + use<'w> {
        let Self { class: winner, best, sharpness, .. } = *self;
        let weights = self.scores().enumerate().map(move |(class, score)| {
            if class == winner { 0 } else { sharpness.at(best.abs_diff(score)).min(KERNEL_ONE - 1) }
        });
        let total = weights.clone().sum::<u32>() + KERNEL_ONE;
        let share = move |weight: u32| (weight * u32::from(Self::CERTAIN)).checked_div(total);
        let shares = weights.map(move |weight| share(weight).unwrap_or(0) as u16);
        let rest = Self::CERTAIN - shares.clone().sum::<u16>();
        shares.enumerate().map(move |(class, share)| if class == winner { rest } else { share })
    }

    /// The predicted class's probability, out of [`CERTAIN`](Self::CERTAIN). 0 for a regression model.
    pub fn confidence(&self) -> u16 {
        self.probabilities().nth(self.class).unwrap_or(0)
    }

    /// A regression model's estimate, or an anomaly model's score with the threshold at 1. `None` for
    /// a classifier.
    pub fn value(&self) -> Option<f32> {
        match (self.head, self.outputs) {
            (Head::Regression { offset }, &[output, ..]) => {
                Some(output as f32 * self.unit + offset)
            }
            _ => None,
        }
    }

    /// Whether a model of events found the window so still that it computed no features. The class is
    /// then the background.
    #[cfg(feature = "events")]
    pub fn is_idle(&self) -> bool {
        self.nearness == IDLE
    }

    /// The answer for such a window, with outputs that leave no doubt.
    #[cfg(feature = "events")]
    pub(crate) fn idle(model: &Model, background: usize, outputs: &'w mut [i32]) -> Self {
        const SURE: i32 = crate::format::OUTPUT_LIMIT;
        for (at, output) in outputs.iter_mut().enumerate() {
            *output = match model.head {
                Head::Twin { .. } if (at / 2 == background) == (at % 2 == 1) => SURE,
                Head::Twin { .. } => 0,
                _ if at == background => SURE,
                _ => -SURE,
            };
        }
        let Model { head, unit, sharpness, .. } = *model;
        Self {
            class: background,
            unknown: false,
            best: SURE,
            outputs,
            head,
            unit,
            sharpness,
            nearness: IDLE,
            #[cfg(feature = "adapt")]
            point: &[],
        }
    }

    /// The answer of an anomaly model.
    #[cfg(feature = "anomaly")]
    pub(crate) fn judged(model: &Model, outputs: &'w [i32; 3], reach: u32) -> Self {
        let Model { head, unit, sharpness, .. } = *model;
        let (unknown, nearness) =
            (outputs[0] as u32 > Self::THRESHOLD, NoveltyMeasures { reach, support: 0 });
        Self {
            class: 0,
            unknown,
            best: 0,
            outputs,
            head,
            unit,
            sharpness,
            nearness,
            #[cfg(feature = "adapt")]
            point: &[],
        }
    }

    /// The outputs, if they are an anomaly model's.
    #[cfg(feature = "anomaly")]
    pub(crate) fn judgement(&self) -> Option<[i32; 3]> {
        self.outputs.try_into().ok().filter(|_| matches!(self.head, Head::Regression { .. }))
    }

    /// For the trainer, which sets the bounds that `unknown` tests.
    #[doc(hidden)]
    pub fn nearness(&self) -> NoveltyMeasures {
        self.nearness
    }
}

#[cfg(feature = "adapt")]
impl<'w> Prediction<'w> {
    /// The same, knowing where in `work` its input's coordinates are.
    #[inline(always)]
    pub(crate) fn located(self, model: &Model, work: &'w [i32]) -> Self {
        match &model.body {
            crate::model::Body::Int(body) => Self { point: body.point(&model.shape, work), ..self },
            #[cfg(feature = "f32")]
            _ => self,
        }
    }

    /// The input's coordinates. `None` for an idle answer, or one of an `f32` model.
    #[doc(hidden)]
    #[inline(never)]
    pub fn point(&self) -> Option<crate::adapt::Point> {
        use crate::kernel::int::{LEAD, coordinate, plain_coordinate};
        // An anomaly model does without the tuned loops, and so leaves them as they are.
        let is_plain = matches!(self.head, Head::Regression { .. }) && self.outputs.len() > 1;
        crate::adapt::Point::new(self.point.len().checked_sub(LEAD)?, |place| {
            if is_plain {
                plain_coordinate(self.point, place)
            } else {
                coordinate(self.point, place)
            }
        })
    }

    /// The same input with a new score for each class. It is unknown no longer if it `is_familiar`.
    #[inline(always)]
    pub(crate) fn rescored(&self, scores: &'w mut [i32], is_familiar: bool) -> Option<Self> {
        let head = Head::Folded { classes: scores.len() as u32 };
        if let [first, second] = scores {
            *first = (*first - *second) >> 1;
        }
        let outputs = scores.get(..head.outputs())?;
        let (class, best) =
            first_largest((0..head.classes()).map(|class| score(head, outputs, class)));
        Some(Self { class, unknown: self.unknown && !is_familiar, best, outputs, head, ..*self })
    }

    /// The same input with an anomaly model's new outputs.
    #[cfg(feature = "anomaly")]
    #[inline(always)]
    pub(crate) fn rejudged(&self, outputs: &'w [i32; 3]) -> Self {
        Self { unknown: outputs[0] as u32 > Self::THRESHOLD, outputs, ..*self }
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Prediction<'_> {
    fn format(&self, f: defmt::Formatter) {
        let Self { class, unknown, outputs, .. } = *self;
        defmt::write!(f, "class {}, unknown {}, outputs {}", class, unknown, outputs);
    }
}

#[inline(always)]
fn first_largest(scores: impl Iterator<Item = i32>) -> (usize, i32) {
    let mut best = (0, i32::MIN);
    for (class, score) in scores.enumerate() {
        if score > best.1 {
            best = (class, score);
        }
    }
    best
}

/// Two classes share one problem, whose score is the first's and, negated, the second's.
#[inline(always)]
fn score(head: Head, outputs: &[i32], class: usize) -> i32 {
    let (problem, sign) = if head.classes() == 2 && class == 1 { (0, -1) } else { (class, 1) };
    let score = match head {
        Head::Twin { .. } => outputs.as_chunks().0.get(problem).map(|[d1, d2]| d2.abs() - d1.abs()),
        _ => outputs.get(problem).copied(),
    };
    sign * score.unwrap_or(0)
}
