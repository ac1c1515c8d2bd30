//! Edge Impulse's export: recordings in its data acquisition format.

pub(crate) mod list;

use std::io::Read;

use serde::Deserialize;

use crate::data::{DataError, Result};
use crate::diagnostic::text::counted;
use crate::read::sheet::{Case, Decoded};

#[derive(Deserialize)]
struct Acquisition {
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    interval_ms: Number,
    sensors: Vec<Sensor>,
    values: Vec<Readings>,
    #[serde(default)]
    structured_labels: Vec<list::LabelledRange>,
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
enum Readings {
    One(Option<f32>),
    Several(Vec<Option<f32>>),
}

pub fn decode(mut input: impl Read) -> Result<Decoded> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(|error| DataError::io(&error))?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
    let recording: Result<Acquisition, String> = match json.starts_with(b"{") {
        true => serde_json::from_slice(json).map_err(|error| error.to_string()),
        false => ciborium::from_reader(&bytes[..]).map_err(|error| error.to_string()),
    };
    let refused = |cause: String| {
        let cause = format!("it is not a recording of Edge Impulse's: {cause}");
        DataError::new(cause, "export it again")
    };
    let Payload { interval_ms: Number::Any(interval_ms), sensors, values, structured_labels } =
        recording.map_err(refused)?.payload;
    let mut samples = Vec::new();
    for (at, sample) in values.iter().enumerate() {
        let readings = match sample {
            Readings::One(reading) => std::slice::from_ref(reading),
            Readings::Several(readings) => readings,
        };
        if readings.len() != sensors.len() {
            let readings = counted(readings.len(), "reading");
            let sensors = counted(sensors.len(), "sensor");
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
        has_labels: !structured_labels.is_empty(),
        cases: vec![Case { samples, labels: list::spans(&structured_labels), ..Case::default() }],
        rate: Some(1e3 / interval_ms).filter(|rate| rate.is_finite() && *rate > 0.0),
        ..Decoded::default()
    })
}
