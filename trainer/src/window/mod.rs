//! Training on windows: the runtime turns them into a table of features, the search runs on that,
//! and the model gets the section that makes a device do the same.

mod names;
mod section;

use rayon::prelude::*;
use tinytwin_runtime::Window;
use tinytwin_runtime::format::Message;

pub use names::Windowing;

use crate::data::{Dataset, Framing};
use crate::encode::reseal;
use crate::search::fit_table;
use crate::{Error, Fit, Params, Progress, Warning};

pub(crate) fn fit(
    params: &Params,
    data: &Dataset,
    framing: Framing,
    progress: &dyn Progress,
) -> Result<Fit, Error> {
    let (table, section) = tabulate(data, framing)?;
    // A section this long has a second byte in its length.
    let reserved = section.len() + usize::from(section.len() >= 128);
    let mut fit = fit_table(params, &table, reserved, progress)?;
    fit.model = reseal(Message { window: &section, ..fit.model.message() })?;
    // The features are whole numbers, which an f32 holds exactly.
    fit.warnings.retain(|warning| !matches!(warning, Warning::NearResolution { .. }));
    Ok(fit)
}

/// The whole catalogue of features for each window, and the section that defines them.
pub(crate) fn tabulate(data: &Dataset, framing: Framing) -> Result<(Dataset, Vec<u8>), Error> {
    let section = section::plan(data, framing);
    let window = Window::from_bytes(&section).expect("a Framing is within the runtime's limits");
    let count = window.catalogue_len();
    let mut values = vec![0.0; data.rows() * count];
    values.par_chunks_mut(count).zip(data.values.par_chunks(data.features)).for_each_init(
        || (vec![0; count], vec![0; window.scratch_len()]),
        |(features, scratch), (row, readings)| {
            window.features(readings, &[], features, scratch).expect("the buffers are long enough");
            row.iter_mut().zip(features).for_each(|(value, feature)| *value = *feature as f32);
        },
    );
    Ok((data.with_values(count, values)?, section))
}
