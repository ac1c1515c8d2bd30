//! Windows of raw samples as a table of features, which the runtime computes.

mod section;

use rayon::prelude::*;
use tinytwin_runtime::Window;

use crate::Error;
use crate::data::{Dataset, Framing};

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
