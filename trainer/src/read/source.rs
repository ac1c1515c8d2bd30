//! Which files the user means, and the classes that their names suggest.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::data::DataError;
use crate::data::error::Remarks;

/// What is read from a folder, besides files with no extension or a number for one.
const EXTENSIONS: [&str; 13] = [
    "csv", "tsv", "tab", "txt", "dat", "data", "log", "svm", "libsvm", "train", "test", "trn",
    "tst",
];
const DOCUMENTS: [&str; 6] = ["readme", "license", "licence", "notice", "credits", "makefile"];
/// Names for a share of the data, which are no classes.
const SHARES: [&str; 8] =
    ["train", "training", "test", "testing", "val", "valid", "validation", "dev"];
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
}

impl Source {
    /// Data that has a name but no path. Opening it gives standard input.
    pub fn named(name: &str) -> Self {
        Self { path: None, name: name.to_owned(), stem: String::new(), folder: String::new() }
    }

    fn file(path: &Path, subfolder: Option<&Path>) -> Self {
        let absolute = std::path::absolute(path).unwrap_or_default();
        let folder = subfolder.or(absolute.parent()).map(last_part).unwrap_or_default();
        Self { path: Some(path.into()), name: path.display().to_string(), stem: stem(path), folder }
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
    let sources = sources(paths, &mut Remarks::default())?;
    Ok(sources.into_iter().filter_map(|source| source.path).collect())
}

/// The files that `paths` stand for, with each folder's in order of name.
pub(super) fn list(paths: &[PathBuf], remarks: &mut Remarks) -> Result<Vec<Source>, DataError> {
    let sources = sources(paths, remarks)?;
    if sources.is_empty() {
        return Err(DataError::new("no data was given", "name a file, a folder or -"));
    }
    Ok(sources)
}

fn sources(paths: &[PathBuf], remarks: &mut Remarks) -> Result<Vec<Source>, DataError> {
    let mut sources = Vec::new();
    for path in paths {
        if path.as_os_str() == "-" {
            sources.push(Source::named("standard input"));
        } else if path.is_dir() {
            let (before, name) = (sources.len(), path.display().to_string());
            walk(path, None, 0, &mut sources, remarks)?;
            if sources.len() == before {
                let remedy = "name the files themselves, or save them as .csv or .txt";
                return Err(DataError::new("the folder has no data files", remedy).in_file(&name));
            }
        } else {
            sources.push(Source::file(path, None));
        }
    }
    Ok(sources)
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
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .map_err(|error| DataError::io(&error).in_file(&name))?;
    paths.sort();
    for path in paths.iter().filter(|path| !last_part(path).starts_with(['.', '~'])) {
        if path.is_dir() {
            walk(path, subfolder.or(Some(path)), depth + 1, sources, remarks)?;
        } else if holds_data(path) {
            sources.push(Source::file(path, subfolder));
        } else {
            remarks.add("files passed over as not data", 1, || path.display().to_string());
        }
    }
    Ok(())
}

fn holds_data(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    (EXTENSIONS.contains(&&*extension) || extension.bytes().all(|byte| byte.is_ascii_digit()))
        && !DOCUMENTS.contains(&&*stem(path).to_lowercase())
}

/// Which part of a path names the class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Naming {
    File,
    Folder,
}

impl Naming {
    /// The naming that `--label` asks for, if it asks for one.
    pub fn parse(word: &str) -> Option<Self> {
        match word {
            "file" => Some(Self::File),
            "folder" => Some(Self::Folder),
            _ => None,
        }
    }

    /// The naming that gives at least two classes, if either does.
    pub fn guess(sources: &[Source]) -> Option<Self> {
        let (files, folders) = (Self::File.classes(sources), Self::Folder.classes(sources));
        let files_say_more = files.len() > 1
            && !Self::File.is_serial(sources)
            && Self::Folder.is_serial(sources)
            && folders.iter().any(|folder| folder.parse::<i32>().is_err());
        if folders.len() > 1 && !files_say_more {
            Some(Self::Folder)
        } else {
            (files.len() > 1).then_some(Self::File)
        }
    }

    pub fn class(self, source: &Source) -> &str {
        match self {
            Self::File => &source.stem,
            Self::Folder => &source.folder,
        }
    }

    /// For `--group`, under which files of the same class are still apart.
    pub fn group(self, source: &Source) -> &str {
        match self {
            Self::File => &source.name,
            Self::Folder => &source.folder,
        }
    }

    fn classes(self, sources: &[Source]) -> BTreeSet<&str> {
        sources.iter().map(|source| self.class(source)).collect()
    }

    /// Whether the names only number or share out the data: `day1` and `day2`, `train` and `test`.
    pub fn is_serial(self, sources: &[Source]) -> bool {
        let letters = |class: &str| class.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let words: BTreeSet<String> = self.classes(sources).into_iter().map(letters).collect();
        words.len() == 1 || words.iter().all(|word| SHARES.iter().any(|end| word.ends_with(end)))
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Folder => "folder",
        }
    }
}
