//! What crosses between Python and the library besides arrays: keywords, paths and diagnostics.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tinytwin::Diagnostic;
use tinytwin::internal::keywords::Given;
use tinytwin::internal::operations::Page;
use tinytwin::internal::{Destination, Inputs, Kind, Overwrite};

use crate::errors::{raised, text};

/// The keywords that are not `None`.
pub fn given(keywords: &Bound<PyDict>) -> PyResult<Vec<(String, Given)>> {
    let convert = |(keyword, value): (Bound<PyAny>, Bound<PyAny>)| {
        let given = match value.extract() {
            Ok(truth) => Given::Truth(truth),
            Err(_) => Given::Text(value.call_method1("__format__", ("",))?.extract()?),
        };
        Ok((keyword.extract()?, given))
    };
    keywords.iter().filter(|(_, value)| !value.is_none()).map(convert).collect()
}

/// `tinytwin._data.Output`
#[derive(FromPyObject)]
pub struct Output {
    pub path: PathBuf,
    force: bool,
}

impl Output {
    pub fn overwrite(&self) -> Overwrite {
        Overwrite { force: self.force }
    }

    pub fn destination(&self, kind: Kind) -> PyResult<Destination<'_>> {
        Destination::new(&self.path, kind, self.overwrite(), Inputs::default()).map_err(raised)
    }

    pub fn page(&self) -> PyResult<Page<'_>> {
        let destination = self.destination(Kind::Report)?;
        Ok(Page { title: destination.stem(), destination })
    }
}

/// What a command prints with `--json`, then its warnings and its notes.
pub type Told = (String, Vec<String>, Vec<String>);

pub fn told(json: impl ToString, diagnostics: &[Diagnostic]) -> Told {
    let notes = diagnostics.iter().filter(|said| !said.is_warning());
    (json.to_string(), warnings(diagnostics), notes.map(|note| text(&note.message)).collect())
}

pub fn warnings(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().filter(|said| said.is_warning()).map(|said| text(&said.message)).collect()
}
