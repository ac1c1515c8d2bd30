//! A Rust module that wraps the runtime in one model's types and sizes.

use askama::Template;
use heck::ToUpperCamelCase;
use tinytwin_runtime::Window;

use super::{VERSION, names, render};
use crate::budget::runtime_features;
use crate::model::Model;
use crate::settings::TaskKind;

/// At four characters a byte, a line then stays within rustfmt's 100 columns.
const BYTES_A_LINE: usize = 23;

#[derive(Template)]
#[template(path = "rust/module.rs.in")]
struct Module<'a> {
    model: tinytwin_runtime::Model<'a>,
    task: TaskKind,
    window: Option<Window<'a>>,
    rate: Option<f32>,
    /// The runtime's Cargo features, as a phrase.
    needs: String,
    columns: Vec<String>,
    classes: Vec<Class>,
}

struct Class {
    variant: String,
    /// The label as a string literal.
    literal: String,
}

impl Class {
    /// A backtick would end the code span that keeps the label from being read as Markdown.
    fn in_code_span(&self) -> String {
        self.literal.replace('`', "\\u{60}")
    }
}

/// The model as a `no_std` module that needs only `tinytwin-runtime`. `docs/flashing.md` describes it.
pub fn rust_module(model: &Model) -> String {
    let (runtime, labels) = (model.runtime(), model.classes());
    let variants = names::identifiers(&labels, &["Self", "ALL"], variant);
    let class = |(variant, label)| Class { variant, literal: format!("{label:?}") };
    let features = Vec::from_iter(runtime_features(model).iter().map(|name| format!("`{name}`")));
    let needs = match features.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last} features", others.join(", ")),
        _ => format!("{} feature", features.concat()),
    };
    render(Module {
        model: runtime,
        task: model.task(),
        window: runtime.window(),
        rate: model.sample_rate(),
        needs,
        columns: names::columns(model),
        classes: variants.into_iter().zip(labels).map(class).collect(),
    })
}

/// The readings that a stream keeps of a window, and of the hop that arrives while it is answered.
fn inbox_len(window: &Window) -> usize {
    window.stream_len() + window.hop().div_ceil(window.block()) * window.kept_channels()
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
