//! Picking the settings that were left open, by validating encoded models.

mod audit;
mod compact;
mod confidence;
mod fit;
mod novelty;
mod paper;
mod problem;
mod split;
mod verdict;

pub use audit::{Suspect, audit};
pub use fit::{Fit, Warning};
use problem::Problem;

use crate::data::Dataset;
use crate::{Error, Params, Preset, Progress};

impl Params {
    /// Trains a model, on the threads of the current rayon pool.
    pub fn fit(&self, data: &Dataset) -> Result<Fit, Error> {
        self.fit_with_progress(data, &())
    }

    /// The same as [`fit`](Self::fit), reporting as it goes.
    pub fn fit_with_progress(&self, data: &Dataset, progress: &dyn Progress) -> Result<Fit, Error> {
        match data.framing {
            Some(framing) => crate::window::fit(self, data, framing, progress),
            None => fit_table(self, data, 0, progress),
        }
    }
}

/// Trains a model that stays within the budget after `reserved` more bytes are added to it.
pub(crate) fn fit_table(
    params: &Params,
    data: &Dataset,
    reserved: usize,
    progress: &dyn Progress,
) -> Result<Fit, Error> {
    let problem = Problem::new(data, params, reserved, progress)?;
    match params.preset {
        Preset::Compact => compact::fit(&problem),
        Preset::Paper => paper::fit(&problem),
    }
}

/// The error for a budget that is too small. `least_size` is the smallest model at a given budget,
/// which can grow with it, since column names get a share.
fn refusal(budget: usize, least_size: impl Fn(usize) -> usize) -> Error {
    let mut smallest = budget;
    while least_size(smallest) > smallest {
        smallest = least_size(smallest);
    }
    Error::Budget { budget, smallest }
}
