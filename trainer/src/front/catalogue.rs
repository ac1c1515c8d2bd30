//! The fixed catalogue of a window's features. The papers choose no features, so their methods get it whole.

use std::sync::Arc;

use super::sampling::{Sampling, tabulate};
use crate::data::Framing;
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::pipeline::{FrontEnd, StoredFrontEnd};
use crate::search::{Goal, Problem, Run, Trained, paper};
use crate::settings::Method;

struct Catalogue(Sampling);

impl FrontEnd for Catalogue {
    fn store(&self, _: &[usize]) -> StoredFrontEnd {
        let channels = self.0.framing.channels as u8;
        StoredFrontEnd { window: self.0.bytes.clone(), sections: Vec::new(), channels }
    }
}

pub fn fit(run: Run, goal: &Goal, framing: Framing, method: Method) -> Result<Trained, Error> {
    Setting::PRESET.refuse_if(
        run.data.sound.is_some(),
        "paper does not take sound; read the files with these settings",
    )?;
    let (sampling, rows) = (Sampling::fit(run.data, framing)?, run.rows(usize::MAX));
    let (window, width) = (sampling.window(), sampling.window().catalogue_len());
    run.afford((size_of::<f32>() * rows.len() * width) as u64)?;
    let table =
        run.data.described(&rows, tabulate(&window, width, rows.len(), |row| run.data.row(row)))?;
    let problem = Problem::new(Run { data: &table, ..run }, goal)?;
    paper::fit(&Problem { front: Some(Arc::new(Catalogue(sampling))), ..problem }, method)
}
