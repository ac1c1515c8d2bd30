//! What a device learns after shipping.
//!
//! Each example that it is shown is one more basis vector in the model's own space. Its kernel raises
//! its class's score, so nothing is solved, and an example is forgotten exactly. `runtime/FORMAT.md`
//! specifies the arithmetic.

#[cfg(feature = "adapt")]
mod block;
mod examples;
#[cfg(feature = "adapt")]
mod learner;
mod rule;

#[cfg(feature = "adapt")]
pub use block::{BLOCK_OVERHEAD, Block};
#[cfg(feature = "adapt")]
pub use examples::EXAMPLE_OVERHEAD;
pub use examples::{COARSE_BITS, Point};
#[cfg(feature = "adapt")]
pub use learner::Learner;
pub use rule::{Constants, Rule};

use crate::format::{MAX_CLASSES, anomaly, sections};
use crate::head::prediction::Prediction;
use crate::model::Model;

/// A model's `L` section: examples that it was shown on the host.
#[derive(Clone, Copy, Debug)]
pub struct Learnt<'a> {
    /// How the examples change an answer.
    pub rule: Rule,
    /// The model's classes, and those that the examples add.
    pub classes: usize,
    /// The examples' bytes, end to end.
    pub examples: &'a [u8],
    /// The names of the new classes, each followed by a zero byte.
    pub names: &'a [u8],
}

impl<'a> Learnt<'a> {
    /// `None` unless the section suits a model that has none yet.
    #[inline(never)]
    pub(crate) fn load(model: &Model, section: &'a [u8]) -> Option<Self> {
        let (rule, (&[low, high], rest)) = (Rule::of(model)?, section.split_first_chunk()?);
        let len = usize::from(u16::from_le_bytes([low, high])) * rule.example_len();
        let (examples, names) = rest.split_at_checked(len)?;
        let classes = rule.classes + names.iter().filter(|&&byte| byte == 0).count();
        let suits = classes <= if rule.classes == 0 { 0 } else { MAX_CLASSES }
            && names.last().is_none_or(|&last| last == 0)
            && rule.holds(examples, classes);
        suits.then_some(Self { rule, classes, examples, names })
    }

    /// The words that this adds to the work buffer.
    #[inline(always)]
    pub(crate) fn work_len(&self) -> usize {
        self.classes.max(anomaly::OUTPUTS)
    }

    /// `None` unless the examples added this class.
    #[inline(always)]
    pub(crate) fn new_class_name(&self, class: usize) -> Option<&'a str> {
        let name =
            self.names.split(|&byte| byte == 0).nth(class.checked_sub(self.rule.classes)?)?;
        core::str::from_utf8(name).ok().filter(|_| class < self.classes)
    }

    /// The model's own `answer`, for the input at this `point`, with the examples taken into account.
    #[inline(never)]
    pub(crate) fn recall<'w>(
        &self,
        answer: &Prediction<'w>,
        point: &[i32],
        scores: &'w mut [i32],
    ) -> Option<Prediction<'w>> {
        self.rule.apply(self.examples, self.classes, answer, &answer.point_in(point)?, scores)
    }
}

impl Model<'_> {
    /// The `l` section, if it has one of the right length.
    fn learner_constants(&self) -> Option<Constants> {
        let mut last = None;
        sections::walk(self.as_bytes(), |name, bytes| {
            if name == sections::LEARNER {
                last = Some(bytes);
            }
        });
        last?.try_into().ok().map(Constants::from_bytes)
    }
}
