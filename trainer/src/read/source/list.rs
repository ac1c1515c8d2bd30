//! From the paths that were given to the sources that are read.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use regex::Regex;

use super::Source;
use super::form::Form;
use super::labelled::find_label_files;
use super::patterns::classes_of_paths;
use super::walk::{NOT_DATA, is_table, walk};
use crate::data::{DataError, Remarks, Result};
use crate::read::sensors::file_names::sensor_files;
use crate::settings::FileOptions;

/// Which part to read of a folder that has two.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExportSet {
    Training,
    Testing,
    Both,
}

/// The files that [`read`](crate::read::read_files) would open for these files and folders. Standard input is
/// not among them.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let all = |source: Source| {
        let own = if let Form::Sensors(paths) = source.form {
            paths
        } else {
            Vec::from_iter(source.path)
        };
        own.into_iter().chain(source.label_file)
    };
    let sources = sources(paths, ExportSet::Both, &mut Remarks::default())?;
    Ok(sources.into_iter().flat_map(all).collect())
}

/// The files that `paths` stand for, with each folder's in order of name.
pub(crate) fn list(
    paths: &[PathBuf],
    options: &FileOptions,
    part: ExportSet,
    remarks: &mut Remarks,
) -> Result<Vec<Source>> {
    let mut sources = sources(paths, part, remarks)?;
    if sources.is_empty() {
        return Err(DataError::new("no data was given", "name a file, a folder or -"));
    }
    if options.label.is_some() {
        sources.iter_mut().for_each(|source| source.label_file = None);
    }
    if let Some(classes) = classes_of_paths(options, &sources)? {
        for (source, class) in sources.iter_mut().zip(classes) {
            (source.class, source.spans, source.label_file) = (Some(class), None, None);
        }
    }
    Ok(sources)
}

fn sources(paths: &[PathBuf], part: ExportSet, remarks: &mut Remarks) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    let mut named = sensor_files(&Vec::from_iter(paths.iter().filter(|path| is_table(path))));
    let joined =
        HashSet::<PathBuf>::from_iter(named.iter().flat_map(|recording| recording.paths.clone()));
    for path in paths {
        if path.as_os_str() == "-" {
            sources.push(Source::named("standard input"));
        } else if path.is_dir() {
            let (mut found, name) = (walk(path, remarks)?, path.display().to_string());
            if found.is_empty() {
                let remedy = "name the files themselves, or save them as .csv or .txt";
                return Err(DataError::new("the folder has no data files", remedy).in_file(&name));
            }
            find_label_files(&mut found)?;
            mark_parts(path, &mut found);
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
    if !paths.iter().all(|path| path.is_dir()) {
        find_label_files(&mut sources)?;
    }
    Ok(sources)
}

/// Marks the files of a folder that has a training part and a test part, as subfolders or by the files'
/// own names. The part's name is then no class.
fn mark_parts(root: &Path, found: &mut [Source]) {
    let regex = Regex::new(
        r"(?i)(?:^|[\W_])(?:train(?:ing)?|(test(?:ing)?))(?:[ _-]?(?:set|data))?(?:$|[\W_])",
    );
    let regex = regex.expect("it is valid");
    let inner = |source: &Source| Some(source.path.as_ref()?.strip_prefix(root).ok()?.to_owned());
    let part = |source: &Source| {
        let is_test =
            |part: &OsStr| Some(regex.captures(&part.to_string_lossy())?.get(1).is_some());
        source.is_test.or_else(|| inner(source)?.iter().find_map(is_test))
    };
    let parts = Vec::from_iter(found.iter().map(part));
    if !(parts.contains(&Some(true)) && parts.contains(&Some(false))) {
        return;
    }
    for (source, part) in found.iter_mut().zip(parts).filter(|(source, _)| source.is_test.is_none())
    {
        source.is_test = Some(part == Some(true));
        let folders =
            inner(source).and_then(|path| Some(path.parent()?.to_owned())).unwrap_or_default();
        let mut names = folders.iter().map(OsStr::to_string_lossy);
        source.folder = names.find(|name| !regex.is_match(name)).unwrap_or_default().into();
        source.stem = regex.replace(&source.stem, "").into();
    }
}

/// Of what a folder holds: the files of the form that has the most bytes, and the wanted part.
fn chosen(mut found: Vec<Source>, part: ExportSet, remarks: &mut Remarks) -> Vec<Source> {
    let kind = |source: &Source| match source.form {
        _ if source.class.is_some() || source.spans.is_some() => 0,
        Form::Text | Form::Sensors(_) => 0,
        Form::Impulse => 1,
        Form::Wav => 2,
        Form::Archive => 3,
    };
    let bytes = |source: &Source| Some(source.path.as_ref()?.metadata().ok()?.len());
    let of_kind = |&each: &usize| found.iter().filter(move |source| kind(source) == each);
    let usual = (0..4).rev().max_by_key(|each| of_kind(each).filter_map(bytes).sum::<u64>());
    for other in found.extract_if(.., |source| Some(kind(source)) != usual) {
        remarks.add(NOT_DATA, 1, || other.name);
    }
    let (unwanted, remark) = match part {
        ExportSet::Training => (true, "files passed over as the test part"),
        ExportSet::Testing => (false, "files passed over as the training part"),
        ExportSet::Both => return found,
    };
    if found.iter().any(|source| source.is_test == Some(!unwanted)) {
        for other in found.extract_if(.., |source| source.is_test == Some(unwanted)) {
            remarks.add(remark, 1, || other.name);
        }
    }
    found
}
