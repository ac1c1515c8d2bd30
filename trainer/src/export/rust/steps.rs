//! Each step as a call of the runtime's `Program`. The format's plain structs print as their own literals.

use tinytwin_runtime::internal::format::{Arithmetic, Dimensions, Head};
use tinytwin_runtime::program::Answer;

use crate::program::{Sampling, Step};

pub(super) fn call(step: &Step) -> String {
    let (method, arguments) = match step {
        Step::Sample(Sampling { framing, shifts, offsets, kept, .. }) => {
            ("sample", format!("{framing:?}, {shifts:?}, {offsets:?}, {kept:?}"))
        }
        Step::Hear(edges) => ("hear", format!("{edges:?}")),
        Step::ScaleCounts(gains) => ("scale_counts", format!("&{gains:?}")),
        Step::Select { inputs, mask } => ("select", format!("{inputs}, {mask:?}")),
        Step::CheckRange { bounds, usual_limit, .. } => {
            ("check_range", format!("{bounds:?}, {usual_limit}"))
        }
        Step::Filter(filtering) => ("filter", format!("{:?}", filtering.section)),
        Step::Measure { list, .. } => ("measure", format!("{list:?}")),
        Step::Hold { edges, .. } => ("hold", format!("{edges:?}")),
        Step::Kernels {
            dimensions: Dimensions { used, dims, rank, outputs, metric },
            arithmetic,
            arrays,
        } => {
            let (method, layout) = match arithmetic {
                Arithmetic::Int(layout) => ("int_kernels", format!("{layout:?}")),
                Arithmetic::Float(layout) => (
                    "float_kernels",
                    format!(
                        "FloatLayout {{ limit: {}, kernel: Kernel::{:?} }}",
                        float(layout.limit),
                        layout.kernel
                    ),
                ),
            };
            let dimensions = format!(
                "used: {used}, dims: {dims}, rank: {rank}, outputs: {outputs}, metric: Metric::{metric:?}"
            );
            (
                method,
                lines([format!("Dimensions {{ {dimensions} }}"), layout, format!("{arrays:?}")]),
            )
        }
        Step::ScoreAnomalies(scoring) => ("score_anomalies", format!("{scoring:?}")),
        Step::Answer(Answer { head, unit, sharpness, familiar }) => {
            let head = match head {
                Head::Regression { offset } => {
                    format!("Regression {{ offset: {} }}", float(*offset))
                }
                classes => format!("{classes:?}"),
            };
            let fields = [
                format!("head: Head::{head}"),
                format!("unit: {}", float(*unit)),
                format!("sharpness: {sharpness:?}"),
                format!("familiar: {familiar:?}"),
            ];
            ("answer", format!("Answer {{{}}}", lines(fields)))
        }
        Step::Recall { constants, classes, examples } => {
            ("recall", format!("{constants:?}, {classes}, {examples:?}"))
        }
        Step::FindEvents(rules) => ("find_events", format!("{rules:?}")),
        Step::SelfTest { digest, tests_features } => {
            ("self_test", format!("{digest:?}, {tests_features}"))
        }
    };
    format!(".{method}({arguments})")
}

/// Its very bits, which may be an infinity's.
fn float(value: f32) -> String {
    format!("f32::from_bits({:#010x})", value.to_bits())
}

/// One to a line, indented as the template has the calls.
fn lines(items: impl IntoIterator<Item = String>) -> String {
    String::from_iter(items.into_iter().map(|item| format!("\n                {item},")))
        + "\n            "
}
