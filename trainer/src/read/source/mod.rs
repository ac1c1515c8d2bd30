//! Which files the user means, and of what form they are.

pub(crate) mod form;
pub(crate) mod list;
pub(crate) mod patterns;
pub(crate) mod walk;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use self::form::Form;
use crate::data::DataError;
use crate::read::sensors::file_names::SensorFiles;
use crate::read::sheet::decoded::LabelSpan;

/// One file, or standard input.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    path: Option<PathBuf>,
    /// As messages show it.
    pub name: String,
    /// The file name up to its first dot.
    pub stem: String,
    /// The subfolder of the folder that was given, or else the folder that holds the file.
    pub folder: String,
    pub form: Form,
    /// The class that a pattern or a list of the files gives it, or else the labels of its parts.
    pub class: Option<String>,
    pub spans: Option<Vec<LabelSpan>>,
    /// Whether such a list keeps it for testing.
    is_test: Option<bool>,
}

impl Source {
    /// Data that has a name but no path. Opening it gives standard input.
    pub fn named(name: &str) -> Self {
        let (path, stem, folder, class, spans, is_test) = Default::default();
        Self { name: name.to_owned(), form: Form::Text, path, stem, folder, class, spans, is_test }
    }

    fn file(path: &Path, subfolder: Option<&Path>) -> Self {
        let absolute = std::path::absolute(path).unwrap_or_default();
        let folder = subfolder.or(absolute.parent()).map(last_part).unwrap_or_default();
        let named = Self::named(&path.display().to_string());
        Self { path: Some(path.into()), stem: stem(path), folder, form: Form::of(path), ..named }
    }

    /// Files that are named for their sensors alone make their `folder` stand for a file.
    fn joined(recording: SensorFiles, folder: &Path, subfolder: Option<&Path>) -> Self {
        let source = if recording.stem.is_empty() {
            let stem = stem(&std::path::absolute(folder).unwrap_or_default());
            Self { stem, ..Self::file(folder, subfolder.filter(|&subfolder| subfolder != folder)) }
        } else {
            Self {
                stem: stem(recording.stem.as_ref()),
                ..Self::file(&recording.paths[0], subfolder)
            }
        };
        Self {
            path: Some(recording.paths[0].clone()),
            form: Form::Sensors(recording.paths),
            ..source
        }
    }

    pub fn is_standard_input(&self) -> bool {
        self.path.is_none()
    }

    pub fn open(&self) -> Result<Box<dyn Read + Send>, DataError> {
        let Some(path) = &self.path else { return Ok(Box::new(io::stdin())) };
        let file = fs::File::open(path).map_err(|e| DataError::io(&e).in_file(&self.name))?;
        Ok(Box::new(file))
    }
}

fn last_part(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().trim().to_owned()
}

fn stem(path: &Path) -> String {
    last_part(path).split('.').next().unwrap_or_default().trim().to_owned()
}
