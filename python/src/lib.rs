//! `tinytwin._native`: arrays in and out of the library. `tinytwin/_native.pyi` describes it.

mod arrays;
mod model;
mod work;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use tinytwin::cli::hosted::Training;

use arrays::Data;
use model::Model;
use work::{raised, run};

#[pyfunction]
fn train(
    data: Data,
    flags: Vec<String>,
    report: Option<(PathBuf, bool)>,
    show: Bound<PyAny>,
) -> PyResult<(Model, String)> {
    let (training, array) = (Training::new(&flags).map_err(raised)?, data.array());
    let report = report.as_ref().map(|(path, force)| (&**path, *force));
    let (model, summary) = run(show.py(), training.threads, Some(show.as_unbound()), |progress| {
        training.fit(array, report, progress)
    })?;
    Ok((Model(model), summary.to_string()))
}

#[pyfunction]
fn audit(data: Data, flags: Vec<String>, show: Bound<PyAny>) -> PyResult<Vec<(u64, String, f64)>> {
    let (training, array) = (Training::new(&flags).map_err(raised)?, data.array());
    let suspects = run(show.py(), training.threads, Some(show.as_unbound()), |progress| {
        training.audit(array, progress)
    })?;
    Ok(suspects.into_iter().map(|row| (row.line, row.suggested, row.score)).collect())
}

#[pyfunction]
fn main(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| tinytwin::cli::main(words))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Model>()?;
    module.add_function(wrap_pyfunction!(train, module)?)?;
    module.add_function(wrap_pyfunction!(audit, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
