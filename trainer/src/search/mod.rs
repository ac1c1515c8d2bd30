//! Picking the settings that were left open, by validating encoded models.

pub mod compact;
mod confidence;
mod fit;
mod novelty;
mod paper;
mod problem;
mod split;
pub mod verdict;

pub use fit::{Fit, Warning};
pub use problem::Problem;
use tinytwin_runtime::format::Message;

use crate::data::{Dataset, Framing};
use crate::encode::reseal;
use crate::{Error, Params, Preset, Progress, front};

impl Params {
    /// Trains a model, on the threads of the current rayon pool.
    pub fn fit(&self, data: &Dataset) -> Result<Fit, Error> {
        self.fit_with_progress(data, &())
    }

    /// The same as [`fit`](Self::fit), reporting as it goes.
    pub fn fit_with_progress(&self, data: &Dataset, progress: &dyn Progress) -> Result<Fit, Error> {
        match data.framing {
            Some(framing) => fit_windows(self, data, framing, progress),
            None => fit_table(self, data, 0, progress),
        }
    }
}

/// Searches on the windows' features, and adds the section that makes a device compute them too.
fn fit_windows(
    params: &Params,
    data: &Dataset,
    framing: Framing,
    progress: &dyn Progress,
) -> Result<Fit, Error> {
    let (table, section) = front::tabulate(data, framing)?;
    // A section this long has a second byte in its length.
    let reserved = section.len() + usize::from(section.len() >= 128);
    let mut fit = fit_table(params, &table, reserved, progress)?;
    fit.model = reseal(Message { window: &section, ..fit.model.message() })?;
    // The features are whole numbers, which an f32 holds exactly.
    fit.warnings.retain(|warning| !matches!(warning, Warning::NearResolution { .. }));
    Ok(fit)
}

/// Trains a model that stays within the budget after `reserved` more bytes are added to it.
fn fit_table(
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
