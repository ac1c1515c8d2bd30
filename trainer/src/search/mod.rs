//! Picking the settings that were left open, by validating encoded models.

pub mod anomaly;
pub mod compact;
pub mod events;
mod fit;
mod learner;
mod ledger;
mod novelty;
mod outlook;
pub mod paper;
mod problem;
mod settings;
mod split;
mod trial;

pub use fit::{FitResult, SweepPoint, Warning};
pub use learner::AdaptationResult;
pub use outlook::AccuracyEstimate;
use problem::Problem;
pub use settings::{BasisSettings, SolverSettings, Terms};

use crate::data::Dataset;
use crate::error::Error;
use crate::front::Front;
use crate::job::Doubt;
use crate::progress::Progress;
use crate::settings::TaskKind;

/// Which search, with its settings.
pub enum Strategy {
    Compact(compact::Settings),
    Paper(paper::Settings),
    Anomaly(anomaly::Settings),
}

/// Trains a model. The papers choose no features, so their methods get a window's whole catalogue.
pub fn fit(
    data: &Dataset,
    terms: &Terms,
    strategy: &Strategy,
    progress: &dyn Progress,
) -> Result<FitResult, Error> {
    match (strategy, data.framing()) {
        (Strategy::Anomaly(settings), _) => anomaly::fit(data, terms, settings, progress),
        (Strategy::Compact(settings), None) => {
            compact::fit(&Problem::new(data, terms, None, progress)?, settings)
        }
        (Strategy::Compact(settings), Some(_)) => {
            let windows = Problem::of_windows(data, terms, progress)?;
            match data.timeline() {
                Some(timeline) => events::fit(&windows, timeline, settings),
                None => compact::signals::fit(&windows, settings),
            }
        }
        (Strategy::Paper(settings), None) => {
            paper::fit(&Problem::new(data, terms, None, progress)?, settings)
        }
        (Strategy::Paper(settings), Some(framing)) => {
            let (front, rows) = (Front::catalogue(data, framing), Vec::from_iter(0..data.rows()));
            terms
                .afford((size_of::<f32>() * rows.len() * front.window().catalogue_len()) as u64)?;
            let table = data.described(&rows, front.tabulate(rows.len(), |row| data.row(row)))?;
            paper::fit(&Problem::new(&table, terms, Some(&front), progress)?, settings)
        }
    }
}

/// The rows whose labels are contradicted by a good model that did not train on them.
pub fn doubts(data: &Dataset, terms: &Terms, progress: &dyn Progress) -> Result<Vec<Doubt>, Error> {
    match data.framing() {
        _ if data.task() == TaskKind::Anomaly => anomaly::doubts(data, terms, progress),
        None => compact::doubts(&Problem::new(data, terms, None, progress)?),
        Some(_) => compact::signals::doubts(&Problem::of_windows(data, terms, progress)?),
    }
}
