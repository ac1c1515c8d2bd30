//! Edge Impulse's export: recordings in its data acquisition format, and `info.labels`, which lists them.

use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use super::{Case, Decoded, Span};
use crate::data::DataError;
use crate::diagnostic::text::{counted, quoted};

const LIST: &str = "info.labels";

#[derive(Deserialize)]
struct Recording {
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    interval_ms: Number,
    sensors: Vec<Sensor>,
    values: Vec<Sample>,
}

/// CBOR tells whole numbers from others, and this takes both.
#[derive(Deserialize)]
#[serde(untagged, expecting = "the interval is not a number")]
enum Number {
    Any(f64),
}

#[derive(Deserialize)]
struct Sensor {
    name: String,
}

/// With one sensor, a sample may be a bare number.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a sample is not a number or a list of numbers")]
enum Sample {
    One(Option<f32>),
    Several(Vec<Option<f32>>),
}

pub fn decode(mut input: impl Read) -> Result<Decoded, DataError> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(|error| DataError::io(&error))?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
    let recording: Result<Recording, String> = match json.starts_with(b"{") {
        true => serde_json::from_slice(json).map_err(|error| error.to_string()),
        false => ciborium::from_reader(&bytes[..]).map_err(|error| error.to_string()),
    };
    let refused = |cause: String| {
        DataError::new(
            format!("it is not a recording of Edge Impulse's: {cause}"),
            "export it again",
        )
    };
    let Payload { interval_ms: Number::Any(interval_ms), sensors, values } =
        recording.map_err(refused)?.payload;
    let mut samples = Vec::new();
    for (at, sample) in values.iter().enumerate() {
        let readings = match sample {
            Sample::One(reading) => std::slice::from_ref(reading),
            Sample::Several(readings) => readings,
        };
        if readings.len() != sensors.len() {
            let (readings, sensors) =
                (counted(readings.len(), "reading"), counted(sensors.len(), "sensor"));
            return Err(refused(format!("sample {} has {readings} for {sensors}", at + 1)));
        }
        samples.extend(readings.iter().map(|reading| reading.unwrap_or(f32::NAN)));
    }
    if sensors.is_empty() {
        return Err(refused("it names no sensor".into()));
    }
    Ok(Decoded {
        channels: sensors.len(),
        names: sensors.into_iter().map(|sensor| sensor.name).collect(),
        cases: vec![Case { samples, ..Case::default() }],
        rate: Some(1e3 / interval_ms).filter(|rate| rate.is_finite() && *rate > 0.0),
        ..Decoded::default()
    })
}

#[derive(Deserialize)]
struct List {
    files: Vec<Entry>,
}

#[derive(Deserialize)]
pub struct Entry {
    pub path: PathBuf,
    #[serde(default)]
    category: String,
    label: Label,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Label {
    Unlabeled,
    #[serde(rename = "label")]
    One {
        label: String,
    },
    #[serde(rename = "multi-label")]
    Several {
        labels: Vec<Part>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    start_index: usize,
    /// The last sample, not the one after.
    end_index: usize,
    label: String,
}

impl Entry {
    pub fn is_test(&self) -> bool {
        self.category == "testing"
    }

    /// The whole file's label, which is empty if it has none. `None` if it has several.
    pub fn class(&self) -> Option<&str> {
        match &self.label {
            Label::Unlabeled => Some(""),
            Label::One { label } => Some(label),
            Label::Several { .. } => None,
        }
    }

    /// Its labels, in order.
    pub fn spans(&self) -> Vec<Span> {
        let Label::Several { labels } = &self.label else {
            return vec![(0..usize::MAX, self.class().unwrap_or_default().into())];
        };
        let span =
            |part: &Part| (part.start_index..part.end_index.saturating_add(1), part.label.clone());
        let mut spans = Vec::from_iter(labels.iter().map(span));
        spans.sort_by_key(|span| span.0.start);
        spans
    }
}

/// The recordings in a folder, with their whole paths, if it is an export or one of an export's two parts.
pub fn listed(folder: &Path) -> Result<Option<Vec<Entry>>, DataError> {
    let absolute = std::path::absolute(folder).unwrap_or_default();
    let part = ["training", "testing"].into_iter().find(|part| absolute.ends_with(part));
    let lists =
        [Some((folder.join(LIST), "")), part.map(|part| (absolute.with_file_name(LIST), part))];
    let Some((list, part)) = lists.into_iter().flatten().find(|list| list.0.is_file()) else {
        return Ok(None);
    };
    let refused = |cause: String| {
        DataError::new(cause, "export the data again").in_file(&list.display().to_string())
    };
    let text = fs::read_to_string(&list).map_err(|error| refused(error.to_string()))?;
    let List { files } = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| refused(format!("it is not a list of labelled recordings: {error}")))?;
    let mut entries = Vec::new();
    for entry in files {
        if !entry
            .path
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            let path = quoted(&entry.path.to_string_lossy());
            return Err(refused(format!("{path} lies outside its folder")));
        } else if let Ok(inner) = entry.path.strip_prefix(part) {
            entries.push(Entry { path: folder.join(inner), ..entry });
        }
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Some(entries))
}
