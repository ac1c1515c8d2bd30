//! A Rust module that wraps the runtime in one model's types and sizes.

use heck::ToUpperCamelCase;

use super::names;
use super::template::Template;
use crate::budget::runtime_features;
use crate::model::Model;

const BYTES_A_LINE: usize = 23;

/// The model as a `no_std` module that needs only `tinytwin-runtime`. `docs/flashing.md` describes it.
pub fn rust_module(model: &Model) -> String {
    let (runtime, classes, columns) = (model.runtime(), model.classes(), names::columns(model));
    let variants = names::identifiers(&classes, &["Self", "ALL"], variant);
    let each_class = |line: &dyn Fn(usize, &str, &str) -> String| {
        let pairs = variants.iter().zip(&classes).enumerate();
        lines(pairs.map(|(at, (variant, name))| line(at, variant, &format!("{name:?}"))))
    };
    let bytes = model.as_bytes().chunks(BYTES_A_LINE).map(|line| {
        let escapes: String = line.iter().map(|byte| format!("\\x{byte:02x}")).collect();
        format!("    {escapes}\\")
    });
    let features = Vec::from_iter(runtime_features(model).iter().map(|name| format!("`{name}`")));
    let needs = match features.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last} features", others.join(", ")),
        _ => format!("{} feature", features.concat()),
    };

    let mut template = Template::default();
    template
        .flag("classifier", model.task().has_classes())
        .flag("events", runtime.rules().is_some())
        .flag("anomaly", runtime.finds_anomalies())
        .flag("named_columns", !columns.is_empty())
        .flag("window", runtime.window().is_some())
        .flag("rate", model.sample_rate().is_some())
        .set("rate", format_args!("{:?}", model.sample_rate().unwrap_or_default()))
        .set("needs", needs)
        .set("features", runtime.input_len())
        .set("classes", classes.len())
        .set("work_len", runtime.work_len())
        .set("checksum", format_args!("{:#010x}", runtime.checksum()))
        .set("len", model.as_bytes().len())
        .set("bytes", lines(bytes))
        .set("columns", lines(columns.iter().map(|name| format!("    {name:?},"))))
        .set("all", each_class(&|_, variant, _| format!("        Self::{variant},")))
        .set(
            "names",
            each_class(&|_, variant, name| format!("            Self::{variant} => {name},")),
        )
        .set(
            "variants",
            // A backtick would end the code span that keeps the label from being read as Markdown.
            each_class(&|at, variant, name| {
                format!("    /// `{}`\n    {variant} = {at},", name.replace('`', "\\u{60}"))
            }),
        );
    if let Some(window) = runtime.window() {
        template.set("channels", window.channels()).set("length", window.length());
        template.set("hop", window.hop()).set("stream_len", window.stream_len());
        let arriving = window.hop().div_ceil(window.block()) * window.kept_channels();
        template.set("inbox_len", window.stream_len() + arriving);
    }
    template.render(include_str!("module.rs.in")) + "\n"
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

/// `not running` gives `NotRunning`, and `2 5` gives `Class2_5`.
fn variant(words: &str) -> String {
    let starts_with_digit = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let mut variant = String::from(if starts_with_digit(words) { "Class" } else { "" });
    for word in words.split_whitespace() {
        if starts_with_digit(word) && variant.ends_with(|c: char| c.is_ascii_digit()) {
            variant.push('_');
        }
        variant += &word.to_upper_camel_case();
    }
    variant
}
