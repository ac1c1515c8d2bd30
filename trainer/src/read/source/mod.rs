//! Which files the user means, and of what form they are.

pub(crate) mod form;
mod labelled;
mod list;
mod patterns;
mod sound;
mod walk;

pub use list::files;
pub(crate) use list::{ExportSet, list};
pub(crate) use patterns::{capture, groups_of_paths};

use std::path::{Path, PathBuf};
use std::{fs, io};

use self::form::Form;
use crate::data::{DataError, Result};
use crate::read::sensors::file_names::SensorFiles;
use crate::read::sheet::LabelSpan;
use crate::read::table::Bytes;

/// One file, or standard input.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// `None` for standard input.
    pub path: Option<PathBuf>,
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
    /// The file beside it that labels its parts.
    pub label_file: Option<PathBuf>,
    /// Whether such a list, or its path, keeps it for testing.
    is_test: Option<bool>,
}

impl Source {
    /// Data that has a name but no path. Opening it gives standard input.
    pub fn named(name: &str) -> Self {
        let (path, stem, folder, class, spans, label_file, is_test) = Default::default();
        Self {
            name: name.to_owned(),
            form: Form::Text,
            path,
            stem,
            folder,
            class,
            spans,
            label_file,
            is_test,
        }
    }

    fn file(path: &Path, subfolder: Option<&Path>) -> Self {
        let absolute = std::path::absolute(path).unwrap_or_default();
        let folder = subfolder.or(absolute.parent()).map(last_part).unwrap_or_default();
        let named = Self::named(&path.display().to_string());
        Self { path: Some(path.into()), stem: stem(path), folder, form: Form::of(path), ..named }
    }

    /// Files that are named for their sensors alone make their `folder` stand for a file.
    fn joined(recording: SensorFiles, folder: &Path, subfolder: Option<&Path>) -> Self {
        let SensorFiles { stem: shared, paths } = recording;
        let source = if shared.is_empty() {
            let stem = stem(&std::path::absolute(folder).unwrap_or_default());
            Self { stem, ..Self::file(folder, subfolder.filter(|&subfolder| subfolder != folder)) }
        } else {
            Self { stem: stem(shared.as_ref()), ..Self::file(&paths[0], subfolder) }
        };
        let path = Some(paths[0].clone());
        Self {
            path,
            form: if paths.len() > 1 { Form::Sensors(paths) } else { Form::Text },
            ..source
        }
    }

    pub fn open(&self) -> Result<Bytes<'static>> {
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
