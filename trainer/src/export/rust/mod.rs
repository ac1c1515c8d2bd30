//! A Rust module: a model's program, and the types that run it.

mod steps;

use askama::Template;
use heck::ToUpperCamelCase;
use tinytwin_runtime::Window;

use super::{Source, VERSION, names, render};
use crate::program::Program;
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
    program: &'a Program,
    /// The calls that build it.
    steps: Vec<String>,
    /// The constant that is the length of its own work buffers.
    work: &'static str,
    scales: &'a [f32],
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
pub fn rust_module<'a>(source: impl Into<Source<'a>>) -> String {
    let Source { model, program, scales } = &source.into();
    let (runtime, labels) = (model.runtime(), model.classes());
    let variants = names::identifiers(&labels, &["Self", "ALL"], variant);
    let class = |(variant, label)| Class { variant, literal: format!("{label:?}") };
    render(Module {
        model: runtime,
        task: model.task(),
        window: runtime.window(),
        rate: model.sample_rate(),
        program,
        steps: program.steps.iter().map(steps::call).collect(),
        work: if program.buffers.whole > 0 { "OWN_WORK_LEN" } else { "WORK_LEN" },
        scales,
        columns: names::columns(model),
        classes: variants.into_iter().zip(labels).map(class).collect(),
    })
}

/// The lines of a byte string.
fn escaped(bytes: &[u8]) -> impl Iterator<Item = String> {
    bytes
        .chunks(BYTES_A_LINE)
        .map(|line| line.iter().map(|byte| format!("\\x{byte:02x}")).collect())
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
