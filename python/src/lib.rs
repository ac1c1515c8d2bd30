//! `tinytwin._native`: arrays in and out of the library. `tinytwin/_native.pyi` describes it.

mod arrays;
mod errors;
mod exchange;
mod model;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tinytwin::internal::keywords::{self, Training};
use tinytwin::internal::{Findings, json, operations};

use arrays::Data;
use errors::{raised, text};
use exchange::{Output, Told, given, told};
use model::Model;
use work::run;

/// The model, what training says, and the accuracy to expect as a sentence.
#[pyfunction]
fn train(
    data: Data,
    settings: Bound<PyDict>,
    report: Option<Output>,
    show: Bound<PyAny>,
) -> PyResult<(Model, Told, Option<String>)> {
    let Training { params, options, threads } =
        keywords::training(&given(&settings)?).map_err(raised)?;
    let (page, array) = (report.as_ref().map(Output::page).transpose()?, data.array());
    run(show.py(), threads, Some(show.as_unbound()), |progress| {
        let (data, mut diagnostics) = params.read_array(array, &options)?;
        let fit = operations::train(&data, &params, page.as_ref(), progress)?;
        if let Some(page) = &page {
            operations::report_training(&fit, &data, &params, &mut diagnostics, page, progress)?;
        }
        let told =
            told(json::training(&fit, &diagnostics), &[&fit.warnings[..], &diagnostics].concat());
        Ok((Model(fit.model), told, fit.estimate.map(|estimate| estimate.to_string())))
    })
}

/// What `check` says, and each problem's message as Python spells it.
#[pyfunction]
fn check(
    data: Data,
    settings: Bound<PyDict>,
    report: Option<Output>,
) -> PyResult<(Told, Vec<String>)> {
    let Training { options, threads, .. } =
        keywords::training(&given(&settings)?).map_err(raised)?;
    let (page, array) = (report.as_ref().map(Output::page).transpose()?, data.array());
    run(settings.py(), threads, None, |_| {
        let findings = Findings::of_array(array, &options)?;
        if let Some(page) = &page {
            operations::report_findings(&findings, page)?;
        }
        let messages = findings.problems.iter().map(|problem| text(&problem.message)).collect();
        Ok((told(json::findings(&findings), &findings.diagnostics), messages))
    })
}

#[pyfunction]
fn audit(
    data: Data,
    settings: Bound<PyDict>,
    show: Bound<PyAny>,
) -> PyResult<Vec<(u64, String, f64)>> {
    let Training { params, options, threads } =
        keywords::training(&given(&settings)?).map_err(raised)?;
    let array = data.array();
    let suspects = run(show.py(), threads, Some(show.as_unbound()), |progress| {
        Ok(tinytwin::audit(&array.read(&options)?.0, &params, progress)?)
    })?;
    Ok(suspects.into_iter().map(|row| (row.line, row.suggested, row.score)).collect())
}

#[pyfunction]
fn main(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| tinytwin::internal::main(words))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("SETTINGS", keywords::of_training())?;
    module.add_class::<Model>()?;
    module.add_function(wrap_pyfunction!(train, module)?)?;
    module.add_function(wrap_pyfunction!(check, module)?)?;
    module.add_function(wrap_pyfunction!(audit, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
