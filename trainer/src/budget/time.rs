//! From instructions to cycles, milliseconds and a share of the clock.

use std::fmt;

use super::Estimate;
use crate::model::Model;
use crate::settings::Core;

impl Core {
    /// The cycles that so many of the runtime's instructions take, with no wait for memory.
    /// `benches/README.md` has the timings that the factors come from.
    pub fn cycles(self, instructions: u64) -> f64 {
        let each = match self {
            Self::M0 => 1.55,
            Self::M4f => 1.6,
            Self::Rv32 => 1.5,
        };
        instructions as f64 * each
    }
}

/// What one answer takes. It prints as a phrase, with all that is known.
#[derive(Clone, Copy, Debug)]
pub struct Time {
    pub core: Core,
    pub instructions: u64,
    /// The answers in a second.
    pub rate: Option<f64>,
    pub clock: Option<f64>,
}

impl Time {
    /// At the model's own sample rate, with no clock.
    pub fn of(model: &Model, core: Core, cost: &Estimate) -> Self {
        let rate = model.sample_rate().zip(model.runtime().window());
        let rate = rate.map(|(rate, window)| f64::from(rate) / window.hop() as f64);
        Self { core, instructions: cost.instructions, rate, clock: None }
    }

    pub fn milliseconds(self) -> Option<f64> {
        Some(1e3 * self.core.cycles(self.instructions) / self.clock?)
    }

    /// The cycles in a second that it takes to keep up with the samples.
    pub fn least_clock(self) -> Option<f64> {
        Some(self.core.cycles(self.instructions) * self.rate?)
    }

    /// [`least_clock`](Self::least_clock), for people to read.
    pub fn least_hertz(self) -> Option<Hertz> {
        self.least_clock().map(|least| Hertz(short(least)))
    }

    pub fn share(self) -> Option<f64> {
        Some(self.least_clock()? / self.clock?)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.clock, self.milliseconds(), self.share(), self.least_hertz()) {
            (Some(clock), Some(time), Some(share), _) => write!(
                f,
                "{}% of {} ({} ms an answer)",
                short(100.0 * share),
                Hertz(clock),
                short(time)
            ),
            (Some(clock), Some(time), ..) => {
                write!(f, "{} ms an answer at {}", short(time), Hertz(clock))
            }
            (.., Some(least)) => write!(f, "{least} of the clock to keep up"),
            _ => write!(f, "{} instructions an answer", self.instructions),
        }
    }
}

/// To two digits, which is all that an estimate has.
fn short(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

/// A frequency, which prints in its usual unit.
#[derive(Clone, Copy)]
pub struct Hertz(pub f64);

impl fmt::Display for Hertz {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            hertz @ 1e6.. => write!(f, "{} MHz", hertz / 1e6),
            hertz @ 1e3.. => write!(f, "{} kHz", hertz / 1e3),
            hertz => write!(f, "{hertz} Hz"),
        }
    }
}
