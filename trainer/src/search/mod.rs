//! Picking the settings that were left open, by validating encoded models.

pub mod compact;
mod fit;
mod novelty;
pub mod paper;
mod problem;
mod settings;
mod split;
mod trial;

pub use fit::{Fit, Warning};
pub use problem::Problem;
pub use settings::{BasisSettings, SolverSettings, Terms};
use tinytwin_runtime::format::Message;

use crate::data::Dataset;
use crate::encode::reseal;
use crate::{Error, Progress, front};

/// Which search, with its settings.
pub enum Strategy {
    Compact(compact::Settings),
    Paper(paper::Settings),
}

/// Trains a model. Windows are searched on their features, and the model then gets the section that
/// makes a device compute those too.
pub fn fit(
    data: &Dataset,
    terms: &Terms,
    strategy: &Strategy,
    progress: &dyn Progress,
) -> Result<Fit, Error> {
    let search = |table, reserved| {
        let problem = Problem::new(table, terms, reserved, progress)?;
        match strategy {
            Strategy::Compact(settings) => compact::fit(&problem, settings),
            Strategy::Paper(settings) => paper::fit(&problem, settings),
        }
    };
    let Some(framing) = data.framing else { return search(data, 0) };
    let (table, section) = front::tabulate(data, framing)?;
    // A section this long has a second byte in its length.
    let mut fit = search(&table, section.len() + usize::from(section.len() >= 128))?;
    fit.model = reseal(Message { window: &section, ..fit.model.message() })?;
    // The features are whole numbers, which an f32 holds exactly.
    fit.warnings.retain(|warning| !matches!(warning, Warning::NearResolution { .. }));
    Ok(fit)
}
