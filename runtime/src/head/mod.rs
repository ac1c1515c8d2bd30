//! From a model's outputs to its answer. Each task has a head, and a file that loads it and answers with it.

#[cfg(feature = "anomaly")]
pub mod anomalies;
#[cfg(feature = "heapless")]
pub mod buffers;
pub mod classes;
#[cfg(feature = "events")]
pub mod events;
pub mod prediction;
pub mod values;

use crate::error::Error;
use crate::format::sections::Required;
use crate::format::{Head, Message};
use crate::model::Model;
use classes::ClassHead;
use prediction::{Meaning, Prediction};
use values::ValueHead;

/// What a loaded model answers. The file has no such field: it has a [`Head`] for the layout of the
/// outputs, and a section that turns a classifier to events or a regression to anomalies.
#[derive(Clone, Copy, Debug)]
pub enum TaskHead {
    /// A class for each input.
    Classes(ClassHead),
    /// A number for each input.
    Values(ValueHead),
    /// A class for each window of a stream, and the rules that make events of those.
    #[cfg(feature = "events")]
    Events(events::EventHead),
    /// How far each input is from normal.
    #[cfg(feature = "anomaly")]
    Anomalies(anomalies::AnomalyHead),
}

impl TaskHead {
    /// `kept_channels` is those that a stream keeps, or 0 for a model of rows.
    #[inline(always)]
    #[cfg_attr(not(feature = "events"), expect(unused_variables))]
    pub(crate) fn load(
        message: &Message,
        sections: &Required,
        kept_channels: usize,
    ) -> Result<Self, Error> {
        let stored = match message.head {
            Head::Twin { classes } => Self::Classes(ClassHead::Twin(classes)),
            Head::Folded { classes } => Self::Classes(ClassHead::Folded(classes)),
            Head::Regression { offset } => Self::Values(ValueHead { offset }),
        };
        let head = match (stored, sections.events, sections.anomaly) {
            (_, None, None) => Some(stored),
            #[cfg(feature = "events")]
            (Self::Classes(classes), Some(section), None) => {
                events::EventHead::load(classes, section, kept_channels).map(Self::Events)
            }
            #[cfg(not(feature = "events"))]
            (_, Some(_), _) => return Err(Error::Disabled(crate::error::Feature::Events)),
            #[cfg(feature = "anomaly")]
            (Self::Values(value), None, Some(section)) => {
                anomalies::AnomalyHead::load(value, section, message).map(Self::Anomalies)
            }
            _ => None,
        };
        head.ok_or(Error::Inconsistent)
    }

    /// The classes that the model was trained on.
    #[inline(always)]
    pub(crate) fn classes(&self) -> usize {
        self.meaning().classes().count()
    }

    #[inline(always)]
    fn meaning(&self) -> Meaning {
        match *self {
            Self::Classes(head) => Meaning::Classes(head),
            Self::Values(head) => Meaning::Value(head),
            #[cfg(feature = "events")]
            Self::Events(head) => Meaning::Classes(head.classes),
            #[cfg(feature = "anomaly")]
            Self::Anomalies(head) => Meaning::Anomaly(head.value),
        }
    }
}

/// Answers the scaled inputs in `work` as the model was trained to, without any learnt examples.
#[inline(always)]
pub(crate) fn evaluate_base<'w>(model: &Model, work: &'w mut [i32]) -> Option<Prediction<'w>> {
    match &model.head {
        #[cfg(feature = "anomaly")]
        TaskHead::Anomalies(head) => head.answer(model, work),
        _ => from_kernels(model, work),
    }
}

/// The other heads share one path, which takes less flash. A value has no classes to choose from.
#[inline(never)]
fn from_kernels<'w>(model: &Model, work: &'w mut [i32]) -> Option<Prediction<'w>> {
    let novelty = model.body.evaluate(&model.shape, work)?;
    let outputs = work.get(..model.shape.outputs)?;
    Some(
        Prediction::classify(model, model.head.meaning(), outputs, novelty).with_point(model, work),
    )
}
