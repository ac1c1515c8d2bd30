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

use crate::data::Dataset;
use crate::front::Front;
use crate::{Error, Progress};

/// Which search, with its settings.
pub enum Strategy {
    Compact(compact::Settings),
    Paper(paper::Settings),
}

/// Trains a model.
pub fn fit(
    data: &Dataset,
    terms: &Terms,
    strategy: &Strategy,
    progress: &dyn Progress,
) -> Result<Fit, Error> {
    let tabulated = catalogued(data)?;
    let (table, front) =
        tabulated.as_ref().map_or((data, None), |(table, front)| (table, Some(front)));
    let problem = Problem::new(table, terms, front, progress)?;
    match strategy {
        Strategy::Compact(settings) => compact::fit(&problem, settings),
        Strategy::Paper(settings) => paper::fit(&problem, settings),
    }
}

/// If the rows are windows, the table of the catalogue's features.
pub fn catalogued(data: &Dataset) -> Result<Option<(Dataset, Front)>, Error> {
    let Some(framing) = data.framing else { return Ok(None) };
    let (front, rows) = (Front::catalogue(data, framing), Vec::from_iter(0..data.rows()));
    Ok(Some((data.described(&rows, front.tabulate(rows.len(), |row| data.row(row)))?, front)))
}
