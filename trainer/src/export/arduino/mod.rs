//! A library for the Arduino IDE and PlatformIO: the C header, and sketches that use it.

mod zip;

use super::c::{c_header, literal};
use super::names::{self, Name};
use super::template::Template;
use crate::model::Model;
use crate::settings::TaskKind;

/// For a model that does not know its own.
const USUAL_RATE: f32 = 50.0;
const SENSOR: &str = include_str!("sensor.h.in");
/// The first file starts as `cli::kind` expects of an older export.
const FILES: [(&str, &str); 6] = [
    ("library.properties", include_str!("library.properties.in")),
    ("examples/LogData/LogData.ino", include_str!("LogData.ino.in")),
    ("examples/LogData/sensor.h", SENSOR),
    ("examples/RunModel/RunModel.ino", include_str!("RunModel.ino.in")),
    ("examples/RunModel/sensor.h", SENSOR),
    ("examples/Verify/Verify.ino", include_str!("Verify.ino.in")),
];

/// The model as a ZIP file of an Arduino library, whose header and functions begin with `name`.
pub fn arduino_library(model: &Model, name: &Name) -> Vec<u8> {
    let (runtime, columns, classes) = (model.runtime(), names::columns(model), model.classes());
    let width = if runtime.window().is_some() { "CHANNELS" } else { "FEATURES" };
    let upper = name.as_str().to_uppercase();
    let heading = String::from_iter(columns.iter().map(|column| cell(column) + ",")) + "label";
    let label = match model.task() {
        TaskKind::Regression => "0",
        TaskKind::Anomaly => "normal",
        _ => &classes[runtime.background().unwrap_or(0)],
    };
    let listed =
        columns.iter().zip(0..).map(|(column, at)| format!("//   {at}: {}", literal(column)));

    let mut template = Template::default();
    template
        .flag("window", runtime.window().is_some())
        .flag("events", model.task() == TaskKind::Events)
        .flag("classes", model.task() == TaskKind::Classification)
        .flag("value", model.task() == TaskKind::Regression)
        .flag("anomaly", model.task() == TaskKind::Anomaly)
        .flag("named_columns", !columns.is_empty())
        .set("rate", model.sample_rate().unwrap_or(USUAL_RATE))
        .set("name", name)
        .set("width", format_args!("{upper}_{width}"))
        .set("NAME", upper)
        .set("columns", Vec::from_iter(listed).join("\n"))
        .set("heading", literal(&heading))
        .set("label", literal(&cell(label)));
    let rendered = FILES.map(|(path, source)| (path.into(), template.render(source) + "\n"));
    let files = rendered.into_iter().chain([(format!("src/{name}.h"), c_header(model, name))]);
    zip::archive(&Vec::from_iter(files.map(|(path, text)| (format!("{name}/{path}"), text))))
}

/// Text as one cell of a CSV file.
fn cell(text: &str) -> String {
    let is_plain = !text.contains([',', '"', '\n', '\r']);
    if is_plain { text.into() } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}
