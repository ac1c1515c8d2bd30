//! The data files in a folder and its subfolders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::form::Form;
use super::{Source, last_part, stem};
use crate::data::{DataError, Remarks, Result};
use crate::read::impulse;
use crate::read::sensors::file_names::sensor_files;
use crate::read::sheet::is_in;

/// What is read from a folder, besides files with no extension or a number for one.
const EXTENSIONS: &str =
    "csv tsv tab txt dat data log jsonl ndjson arff svm libsvm train test trn tst";
const DOCUMENTS: &str = "readme license licence notice credits makefile";
/// What Sensor Logger and phyphox save beside their sensors.
const APP_NOTES: [&str; 3] = ["Metadata.csv", "Annotation.csv", "meta"];
pub(super) const NOT_DATA: &str = "files passed over as not data";
const MAX_DEPTH: usize = 8;

/// What a folder's files are, as far as that depends on each other.
struct Folder {
    /// The files that are the sensors of its recordings.
    joined: HashSet<PathBuf>,
    has_tables: bool,
    /// Whether its sensors' files are named for those alone.
    is_recording: bool,
}

impl Folder {
    /// Adds the sources that are not one file each. `None` if a list names all of its data.
    fn enter(
        path: &Path,
        subfolder: Option<&Path>,
        sources: &mut Vec<Source>,
        remarks: &mut Remarks,
    ) -> Result<Option<Self>> {
        if let Some(mut entries) = impulse::list::entries(path)? {
            for other in entries.extract_if(.., |entry| !entry.is_example()) {
                remarks.add(NOT_DATA, 1, || other.path.display().to_string());
            }
            // All the files have a column of labels, or none does.
            let has_parts = entries.iter().any(|entry| entry.class().is_none());
            sources.extend(entries.iter().map(|entry| Source {
                class: entry.class().filter(|_| !has_parts).map(String::from),
                spans: has_parts.then(|| entry.spans()),
                is_test: Some(entry.category == "testing"),
                ..Source::file(&entry.path, subfolder)
            }));
            return Ok(None);
        }
        // The walk itself reports what cannot be read.
        let files = WalkDir::new(path).min_depth(1).max_depth(1).into_iter().flatten();
        let files = files.map(|file| file.into_path());
        let tables = Vec::from_iter(files.filter(|file| !is_hidden(file) && is_table(file)));
        let recordings = sensor_files(&Vec::from_iter(&tables));
        let folder = Self {
            joined: recordings.iter().flat_map(|recording| recording.paths.clone()).collect(),
            has_tables: !tables.is_empty(),
            is_recording: recordings.iter().any(|recording| recording.stem.is_empty()),
        };
        sources.extend(recordings.into_iter().map(|files| Source::joined(files, path, subfolder)));
        Ok(Some(folder))
    }

    /// Whatever else an app puts in a recording's folder describes it.
    fn is_described_by(&self, path: &Path) -> bool {
        self.is_recording || self.has_tables && APP_NOTES.contains(&&*last_part(path))
    }
}

/// In order of name, after each folder's recordings of several sensors.
pub(super) fn walk(root: &Path, remarks: &mut Remarks) -> Result<Vec<Source>> {
    let mut entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let (mut sources, mut parents, mut subfolder) = (Vec::new(), Vec::<Folder>::new(), None);
    while let Some(entry) = entries.next() {
        let (path, depth) = match &entry {
            Ok(entry) => (entry.path().to_owned(), entry.depth()),
            Err(error) => (error.path().unwrap_or(root).to_owned(), error.depth()),
        };
        let (name, is_folder) = (path.display().to_string(), path.is_dir());
        parents.truncate(depth);
        if depth == 1 {
            subfolder = is_folder.then(|| path.clone());
        }
        let parent = parents.last();
        let is_entered = entry.is_ok() && is_folder;
        let is_data = parent.is_none_or(|parent| !parent.is_described_by(&path));
        if parent.is_some_and(|parent| is_hidden(&path) || parent.joined.contains(&path))
            || is_label_list(&path)
        {
            // None of these is worth a remark.
        } else if is_data && is_folder {
            match entry.map_err(walkdir::Error::into_io_error) {
                Err(Some(error)) => return Err(DataError::io(&error).in_file(&name)),
                Ok(_) if depth <= MAX_DEPTH => parents.extend(Folder::enter(
                    &path,
                    subfolder.as_deref(),
                    &mut sources,
                    remarks,
                )?),
                // The one error that is not the system's is a loop of links.
                Ok(_) | Err(None) => {
                    let cause = format!("folders are nested more than {MAX_DEPTH} deep");
                    let remedy = "look for a link to a parent folder";
                    return Err(DataError::new(cause, remedy).in_file(&name));
                }
            }
        } else if is_data && (holds_data(&path) || Form::of(&path) != Form::Text) {
            sources.push(Source::file(&path, subfolder.as_deref()));
        } else {
            remarks.add(NOT_DATA, 1, || name);
        }
        if is_entered && parents.len() == depth {
            entries.skip_current_dir();
        }
    }
    Ok(sources)
}

fn is_label_list(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "label" || end == "labels")
}

fn is_hidden(path: &Path) -> bool {
    last_part(path).starts_with(['.', '~'])
}

pub(super) fn is_table(path: &Path) -> bool {
    holds_data(path) && !path.is_dir()
}

fn holds_data(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    (is_in(EXTENSIONS, &extension) || extension.bytes().all(|byte| byte.is_ascii_digit()))
        && !is_in(DOCUMENTS, &stem(path).to_lowercase())
}
