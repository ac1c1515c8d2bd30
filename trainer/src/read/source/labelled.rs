//! Telling from their names which label file goes with which recording.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::form::Form;
use super::{Source, last_part};
use crate::data::Result;
use crate::read::sheet::is_in;
use crate::read::{impulse, label_file};

const EXTENSIONS: &str = "csv tsv txt label labels";
/// What marks a label file, at the end of its name.
const MARKS: &str = "label labels annotations";
/// What a folder's only label file may be called. The last two are what Audacity suggests.
const OF_A_FOLDER: [&str; 4] = ["label", "labels", "label track", "labels 1"];
const STRUCTURED: &str = "structured_labels.labels";

/// Gives each source the label file beside it, and takes those out of the list.
pub(super) fn find_label_files(sources: &mut Vec<Source>) -> Result<()> {
    let folder = |source: &Source| Some(source.path.as_ref()?.parent()?.to_owned());
    let by_folder = sources.iter_mut().filter_map(|source| Some((folder(source)?, source)));
    for (folder, mut sources) in by_folder.into_group_map() {
        let listed =
            std::fs::read_dir(Path::new(".").join(&folder)).into_iter().flatten().flatten();
        let files = Folder::new(listed.map(|entry| folder.join(entry.file_name())).sorted());
        let list = Some(folder.join(STRUCTURED)).filter(|list| list.is_file());
        let mut structured = list.map(|list| impulse::list::structured(&list)).transpose()?;
        sources.retain(|source| source.class.is_none() && source.spans.is_none());
        for source in sources {
            let Some(path) = &source.path else { continue };
            source.spans = structured.as_mut().and_then(|list| list.remove(&last_part(path)));
            source.label_file = files.label_file(path, &source.form);
        }
    }
    let taken = HashSet::<PathBuf>::from_iter(sources.iter().flat_map(|of| of.label_file.clone()));
    sources.retain(|source| source.path.as_ref().is_none_or(|path| !taken.contains(path)));
    Ok(())
}

/// The files of a folder, by their names in lower case with no extension and no mark.
struct Folder {
    marked: HashMap<String, PathBuf>,
    plain: HashMap<String, Vec<PathBuf>>,
    /// The label file that has no recording's name.
    shared: Option<PathBuf>,
    recordings: usize,
}

fn lower(part: Option<&std::ffi::OsStr>) -> String {
    part.unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Folder {
    fn new(paths: impl Iterator<Item = PathBuf>) -> Self {
        let (marked, plain, shared, recordings) = Default::default();
        let mut folder = Self { marked, plain, shared, recordings };
        for path in paths {
            let (name, extension) = (lower(path.file_stem()), lower(path.extension()));
            let unmarked =
                name.rsplit_once(['.', '_', '-', ' ']).filter(|name| is_in(MARKS, name.1));
            let unmarked =
                unmarked.map(|name| name.0).or(is_in(MARKS, &extension).then_some(&name));
            if !is_in(EXTENSIONS, &extension) {
                folder.recordings += usize::from(is_in("wav data dat log", &extension));
            } else if OF_A_FOLDER.contains(&&*name) {
                folder.shared = Some(path);
            } else if let Some(unmarked) = unmarked {
                folder.marked.insert(unmarked.into(), path);
            } else {
                folder.recordings += 1;
                folder.plain.entry(name).or_default().push(path);
            }
        }
        folder
    }

    fn label_file(&self, recording: &Path, form: &Form) -> Option<PathBuf> {
        let (name, whole) = (lower(recording.file_stem()), lower(recording.file_name()));
        let plain = |name: &str| {
            self.plain.get(name).into_iter().flatten().filter(|path| *path != recording)
        };
        // With no mark in its name, only what it holds can tell a label file from a table.
        let twin = || plain(&name).find(|path| label_file::has_stretches(path));
        // `X_train.txt` has `y_train.txt`, unless they are two of three axes.
        let y = || {
            let rest =
                name.strip_prefix('x').filter(|rest| !rest.starts_with(char::is_alphabetic))?;
            plain(&format!("y{rest}"))
                .next()
                .filter(|_| plain(&format!("z{rest}")).next().is_none())
        };
        let own = if let Form::Sensors(paths) = form { paths.len() } else { 1 };
        let shared =
            || self.shared.as_ref().filter(|path| self.recordings == own && *path != recording);
        let marked = self.marked.get(&name).or(self.marked.get(&whole));
        marked.or_else(twin).or_else(y).or_else(shared).cloned()
    }
}
