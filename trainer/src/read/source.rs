//! Which files the user means.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::forms::{Form, Span, impulse, sensors};
use super::{ReadOptions, groups};
use crate::data::DataError;
use crate::data::error::Remarks;

/// What is read from a folder, besides files with no extension or a number for one.
const EXTENSIONS: [&str; 13] = [
    "csv", "tsv", "tab", "txt", "dat", "data", "log", "svm", "libsvm", "train", "test", "trn",
    "tst",
];
const DOCUMENTS: [&str; 6] = ["readme", "license", "licence", "notice", "credits", "makefile"];
/// What Sensor Logger and phyphox save beside their sensors.
const APP_NOTES: [&str; 3] = ["Metadata.csv", "Annotation.csv", "meta"];
const NOT_DATA: &str = "files passed over as not data";
/// Also stops a loop of symbolic links.
const MAX_DEPTH: usize = 8;

/// One file, or standard input.
#[derive(Clone, Debug)]
pub(super) struct Source {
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
    pub spans: Option<Vec<Span>>,
    /// Whether such a list keeps it for testing.
    is_test: Option<bool>,
}

/// Which part to read of an export that has two.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Training,
    Testing,
    Both,
}

impl Source {
    /// Data that has a name but no path. Opening it gives standard input.
    pub fn named(name: &str) -> Self {
        let (path, stem, folder, class, spans, is_test) = Default::default();
        Self { name: name.to_owned(), form: Form::Text, path, stem, folder, class, spans, is_test }
    }

    /// A file that is known to be a table.
    pub fn table(path: &Path) -> Self {
        Self {
            path: Some(path.into()),
            stem: stem(path),
            ..Self::named(&path.display().to_string())
        }
    }

    fn file(path: &Path, subfolder: Option<&Path>) -> Self {
        let absolute = std::path::absolute(path).unwrap_or_default();
        let folder = subfolder.or(absolute.parent()).map(last_part).unwrap_or_default();
        Self { folder, form: Form::of(path), ..Self::table(path) }
    }

    /// Files that are named for their sensors alone make their `folder` stand for a file.
    fn joined(recording: sensors::Recording, folder: &Path, subfolder: Option<&Path>) -> Self {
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

/// The files that [`read`](super::read) would open for these files and folders. Standard input is
/// not among them.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, DataError> {
    let all = |source: Source| match source.form {
        Form::Sensors(paths) => paths,
        _ => source.path.into_iter().collect(),
    };
    Ok(sources(paths, Part::Both, &mut Remarks::default())?.into_iter().flat_map(all).collect())
}

/// The files that `paths` stand for, with each folder's in order of name.
pub(super) fn list(
    paths: &[PathBuf],
    (options, part): (&ReadOptions, Part),
    remarks: &mut Remarks,
) -> Result<Vec<Source>, DataError> {
    let mut sources = sources(paths, part, remarks)?;
    if sources.is_empty() {
        return Err(DataError::new("no data was given", "name a file, a folder or -"));
    }
    if let Some(classes) = groups::classes_of_paths(options, &sources)? {
        for (source, class) in sources.iter_mut().zip(classes) {
            (source.class, source.spans) = (Some(class), None);
        }
    }
    Ok(sources)
}

fn sources(paths: &[PathBuf], part: Part, remarks: &mut Remarks) -> Result<Vec<Source>, DataError> {
    let mut sources = Vec::new();
    let mut named =
        sensors::recordings(&Vec::from_iter(paths.iter().filter(|path| is_table(path))));
    let joined =
        HashSet::<PathBuf>::from_iter(named.iter().flat_map(|recording| recording.paths.clone()));
    for path in paths {
        if path.as_os_str() == "-" {
            sources.push(Source::named("standard input"));
        } else if path.is_dir() {
            let (mut found, name) = (Vec::new(), path.display().to_string());
            walk(path, None, 0, &mut found, remarks)?;
            if found.is_empty() {
                let remedy = "name the files themselves, or save them as .csv or .txt";
                return Err(DataError::new("the folder has no data files", remedy).in_file(&name));
            }
            sources.extend(chosen(found, part, remarks));
        } else if joined.contains(path) {
            let own = named.extract_if(.., |recording| recording.paths.contains(path));
            let folder =
                path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref());
            sources.extend(own.map(|recording| Source::joined(recording, folder, None)));
        } else {
            sources.push(Source::file(path, None));
        }
    }
    Ok(sources)
}

/// Of what a folder holds: the files of its usual form, and the wanted part of an export.
fn chosen(mut found: Vec<Source>, part: Part, remarks: &mut Remarks) -> Vec<Source> {
    let kind = |source: &Source| match source.form {
        _ if source.is_test.is_some() => 0,
        Form::Text | Form::Sensors(_) => 0,
        Form::Impulse => 1,
        Form::Wav => 2,
        Form::Archive => 3,
    };
    let usual =
        (0..4).rev().max_by_key(|&each| found.iter().filter(|source| kind(source) == each).count());
    for other in found.extract_if(.., |source| Some(kind(source)) != usual) {
        remarks.add(NOT_DATA, 1, || other.name);
    }
    let (unwanted, remark) = match part {
        Part::Training => (true, "recordings passed over as the export's test set"),
        Part::Testing => (false, "recordings passed over as the export's training set"),
        Part::Both => return found,
    };
    if found.iter().any(|source| source.is_test == Some(!unwanted)) {
        for other in found.extract_if(.., |source| source.is_test == Some(unwanted)) {
            remarks.add(remark, 1, || other.name);
        }
    }
    found
}

fn walk(
    folder: &Path,
    subfolder: Option<&Path>,
    depth: usize,
    sources: &mut Vec<Source>,
    remarks: &mut Remarks,
) -> Result<(), DataError> {
    let name = folder.display().to_string();
    if depth > MAX_DEPTH {
        let cause = format!("folders are nested more than {MAX_DEPTH} deep");
        return Err(DataError::new(cause, "look for a link to a parent folder").in_file(&name));
    }
    if let Some(entries) = impulse::listed(folder)? {
        // All the files have a column of labels, or none does.
        let has_parts = entries.iter().any(|entry| entry.class().is_none());
        sources.extend(entries.iter().map(|entry| Source {
            class: entry.class().filter(|_| !has_parts).map(String::from),
            spans: has_parts.then(|| entry.spans()),
            is_test: Some(entry.is_test()),
            ..Source::file(&entry.path, subfolder)
        }));
        return Ok(());
    }
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .map_err(|error| DataError::io(&error).in_file(&name))?;
    paths.sort();
    paths.retain(|path| !last_part(path).starts_with(['.', '~']));
    let tables = Vec::from_iter(paths.iter().filter(|path| is_table(path)));
    let recordings = sensors::recordings(&tables);
    let joined: HashSet<PathBuf> =
        recordings.iter().flat_map(|recording| recording.paths.clone()).collect();
    // Whatever else an app puts in a recording's folder describes it.
    let describes = |path: &Path| !tables.is_empty() && APP_NOTES.contains(&&*last_part(path));
    let is_recording = recordings.iter().any(|recording| recording.stem.is_empty());
    sources.extend(
        recordings.into_iter().map(|recording| Source::joined(recording, folder, subfolder)),
    );
    for path in paths.iter().filter(|&path| !joined.contains(path)) {
        let is_data = !is_recording && !describes(path);
        if path.is_dir() && is_data {
            walk(path, subfolder.or(Some(path)), depth + 1, sources, remarks)?;
        } else if is_data && (holds_data(path) || Form::of(path) != Form::Text) {
            sources.push(Source::file(path, subfolder));
        } else {
            remarks.add(NOT_DATA, 1, || path.display().to_string());
        }
    }
    Ok(())
}

fn is_table(path: &Path) -> bool {
    holds_data(path) && !path.is_dir()
}

fn holds_data(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    (EXTENSIONS.contains(&&*extension) || extension.bytes().all(|byte| byte.is_ascii_digit()))
        && !DOCUMENTS.contains(&&*stem(path).to_lowercase())
}
