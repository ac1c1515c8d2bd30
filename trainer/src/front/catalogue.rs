//! The fixed catalogue of a window's features. The papers choose no features, so their methods get it whole.

use std::sync::Arc;

use super::sampling::{Sampling, tabulate};
use crate::data::Framing;
use crate::error::Error;
use crate::pipeline::{FrontEnd, StoredFrontEnd};
use crate::search::objective::Goal;
use crate::search::paper;
use crate::search::problem::Problem;
use crate::search::result::{Trained, Validation};
use crate::search::run::Run;
use crate::settings::Method;

struct Catalogue(Sampling);

impl FrontEnd for Catalogue {
    fn framing(&self) -> Framing {
        self.0.framing
    }

    fn store(&self, _: &[usize]) -> StoredFrontEnd {
        StoredFrontEnd {
            window: self.0.bytes().into(),
            section: None,
            channels: self.0.framing.channels as u8,
        }
    }
}

pub fn fit(
    run: Run,
    goal: &Goal,
    framing: Framing,
    method: Method,
) -> Result<(Trained, Validation), Error> {
    let (sampling, rows) = (Sampling::fit(run.data, framing), run.rows(usize::MAX));
    let (window, width) = (sampling.window(), sampling.window().catalogue_len());
    run.afford((size_of::<f32>() * rows.len() * width) as u64)?;
    let table =
        run.data.described(&rows, tabulate(&window, width, rows.len(), |row| run.data.row(row)))?;
    let front = Arc::new(Catalogue(sampling));
    paper::fit(&Problem::new(Run { data: &table, ..run }, goal, Some(front))?, method)
}
