//! The lists beside an export's recordings, which give their labels.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::data::{DataError, Result};
use crate::diagnostic::text::quoted;
use crate::read::sheet::LabelSpan;

const LIST: &str = "info.labels";

#[derive(Deserialize)]
struct List {
    files: Vec<Entry>,
}

#[derive(Deserialize)]
pub struct Entry {
    pub path: PathBuf,
    #[serde(default)]
    pub category: String,
    label: EntryLabel,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum EntryLabel {
    Unlabeled,
    Label {
        label: String,
    },
    MultiLabel {
        labels: Vec<LabelledRange>,
    },
    /// Such as boxes in a picture, or keys with values.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LabelledRange {
    start_index: usize,
    /// The last sample, not the one after.
    end_index: usize,
    label: String,
}

impl Entry {
    /// Whether it is for training or testing a model that gives a class.
    pub fn is_example(&self) -> bool {
        ["", "training", "validation", "testing", "split"].contains(&&*self.category)
            && !matches!(self.label, EntryLabel::Other)
    }

    /// The whole file's label, which is empty if it has none. `None` if it has several.
    pub fn class(&self) -> Option<&str> {
        match &self.label {
            EntryLabel::Unlabeled | EntryLabel::Other => Some(""),
            EntryLabel::Label { label } => Some(label),
            EntryLabel::MultiLabel { .. } => None,
        }
    }

    /// Its labels, in order.
    pub fn spans(&self) -> Vec<LabelSpan> {
        let EntryLabel::MultiLabel { labels } = &self.label else {
            return vec![(0..usize::MAX, self.class().unwrap_or_default().into())];
        };
        spans(labels)
    }
}

/// In order.
pub(super) fn spans(ranges: &[LabelledRange]) -> Vec<LabelSpan> {
    let span = |part: &LabelledRange| {
        (part.start_index..part.end_index.saturating_add(1), part.label.clone())
    };
    ranges.iter().map(span).sorted_by_key(|span| span.0.start).collect()
}

/// Each file's labels, by its name, in a `structured_labels.labels`.
pub fn structured(list: &Path) -> Result<HashMap<String, Vec<LabelSpan>>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Structured {
        structured_labels: HashMap<String, Vec<LabelledRange>>,
    }
    let Structured { structured_labels } = parse(list)?;
    Ok(structured_labels.into_iter().map(|(file, ranges)| (file, spans(&ranges))).collect())
}

fn refused(list: &Path, cause: String) -> DataError {
    DataError::new(cause, "export the data again").in_file(&list.display().to_string())
}

fn parse<T: DeserializeOwned>(list: &Path) -> Result<T> {
    let text = fs::read_to_string(list).map_err(|error| refused(list, error.to_string()))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| refused(list, format!("it is not a list of labelled recordings: {error}")))
}

/// The recordings in a folder, with their whole paths, if it is an export or one of an export's two parts.
pub fn entries(folder: &Path) -> Result<Option<Vec<Entry>>> {
    let absolute = std::path::absolute(folder).unwrap_or_default();
    let part = ["training", "testing"].into_iter().find(|part| absolute.ends_with(part));
    let lists =
        [Some((folder.join(LIST), "")), part.map(|part| (absolute.with_file_name(LIST), part))];
    let Some((list, part)) = lists.into_iter().flatten().find(|list| list.0.is_file()) else {
        return Ok(None);
    };
    let List { files } = parse(&list)?;
    let mut entries = Vec::new();
    let descends = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    for entry in files {
        if !entry.path.components().all(descends) {
            let path = quoted(&entry.path.to_string_lossy());
            return Err(refused(&list, format!("{path} lies outside its folder")));
        } else if let Ok(inner) = entry.path.strip_prefix(part) {
            entries.push(Entry { path: folder.join(inner), ..entry });
        }
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Some(entries))
}
