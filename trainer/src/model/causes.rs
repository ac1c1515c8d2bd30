//! What is out of line in an anomaly, in words.

use tinytwin_runtime::{Cause, Measure};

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
        let InputSchema { schema, framing, .. } = self.expected();
        Causes { names: schema.names, rate: schema.rate, is_windowed: framing.is_some() }
    }
}

impl Causes {
    /// Such as `pressure is high`, or `acc_x varies more widely`.
    pub fn words(&self, Cause { channel, measure, is_high, .. }: Cause) -> String {
        let noun = if self.is_windowed { "channel" } else { "feature" };
        let name = self.names.get(channel).cloned().unwrap_or(format!("{noun} {}", channel + 1));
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
