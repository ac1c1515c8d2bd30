//! What is out of line in an anomaly, in words.

use tinytwin_runtime::{Cause, Measure, Prediction};

use super::Model;
use crate::data::InputSchema;

/// Puts a model's [`Cause`]s into words, with the training data's column names if it kept them.
#[derive(Clone, Debug)]
pub struct Causes {
    names: Vec<String>,
    is_windowed: bool,
    rate: Option<f32>,
}

impl Model {
    /// For the causes that [`runtime::Model::cause`](tinytwin_runtime::Model::cause) gives.
    pub fn causes(&self) -> Causes {
        let InputSchema { mut schema, framing, takes_sound, .. } = self.expected();
        if takes_sound && schema.names.is_empty() {
            schema.names.push("the sound".into());
        }
        Causes { names: schema.names, rate: schema.rate, is_windowed: framing.is_some() }
    }
}

impl Causes {
    /// A column's name, or else its number.
    pub fn name(&self, channel: usize) -> String {
        let noun = if self.is_windowed { "channel" } else { "feature" };
        self.names.get(channel).cloned().unwrap_or(format!("{noun} {}", channel + 1))
    }

    /// Why one of `model`'s answers is an anomaly. Empty if it is not.
    pub fn of(&self, model: &tinytwin_runtime::Model, answer: &Prediction) -> String {
        match (model.cause(answer), model.out_of_range(answer)) {
            // The features may be blind to a channel that has stopped.
            (Some(cause), Some(channel)) if cause.channel != channel && self.is_windowed => {
                format!("{} is out of range", self.name(channel))
            }
            (Some(cause), _) if answer.is_anomaly() => self.words(cause),
            _ => String::new(),
        }
    }

    /// Such as `pressure is high`, or `acc_x varies more widely`.
    pub fn words(&self, Cause { channel, measure, is_high, .. }: Cause) -> String {
        let name = self.name(channel);
        let either = |high, low| if is_high { high } else { low };
        match measure {
            Measure::Spread => format!("{name} varies {} widely", either("more", "less")),
            Measure::Minimum => format!("{name} has a {} minimum", either("high", "low")),
            Measure::Maximum => format!("{name} has a {} maximum", either("high", "low")),
            Measure::Pace => format!("{name} varies {}", either("faster", "slower")),
            Measure::Band { from, to } => {
                let (whole, unit) =
                    self.rate.map_or((100.0, "% of the sample rate"), |rate| (rate, " Hz"));
                let [from, to] = [from, to].map(|end| f64::from(end) / 65_536.0 * f64::from(whole));
                format!("{name} is {} at {from:.1} to {to:.1}{unit}", either("strong", "weak"))
            }
            _ => format!("{name} is {}", either("high", "low")),
        }
    }
}
