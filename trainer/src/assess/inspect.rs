//! What is inside a model.

use serde::{Serialize, Serializer};
use tinytwin_runtime::internal::format;
use tinytwin_runtime::internal::format::{Arithmetic, Dimensions, Head, Kernel, Metric};

use super::windowing::Windowing;
use crate::model::Model;
use crate::settings::word;

/// A model's dimensions, and where its bytes go.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The version of the file format.
    pub format_version: u8,
    /// The size of the whole file.
    pub bytes: usize,
    /// As `--task` spells it.
    pub task: String,
    /// The readings in one input.
    pub features: usize,
    /// The features that the model kept.
    pub features_used: usize,
    /// For a model of raw samples, how they become features.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Windowing>,
    /// The class names.
    pub classes: Vec<String>,
    /// For a model of events, the class that means "nothing happens".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub background: Option<String>,
    /// The class of every label that the model does not name, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub others: Option<String>,
    /// For a model that has been adapted, the examples in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub examples: Option<usize>,
    /// The number of basis vectors.
    pub rank: usize,
    /// The coordinates of a basis vector.
    pub dimensions: usize,
    /// Whether features are projected to those coordinates.
    pub projected: bool,
    /// "twin", "folded", "regression" or "anomaly".
    pub outputs: &'static str,
    /// "gaussian", "linear" or "polynomial".
    pub kernel: &'static str,
    /// "int" or "f32".
    pub precision: &'static str,
    /// The width of a coefficient.
    pub coefficient_bits: usize,
    /// The length of the `i32` scratch buffer.
    pub work_len: usize,
    /// The bytes of that buffer, and of a stream's samples if the model takes windows. The stack is extra.
    pub buffer_bytes: usize,
    /// The parts of the file with their sizes, which add up to `bytes`.
    #[serde(serialize_with = "as_map")]
    pub sections: Vec<(&'static str, usize)>,
}

fn as_map<S: Serializer>(pairs: &[(&str, usize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

impl Model {
    /// Describes the model.
    pub fn describe(&self) -> Description {
        let (model, message) = (self.runtime(), self.message());
        let Dimensions { used, dims, rank, metric, .. } = message.dimensions();
        let (precision, kernel, coefficient_bytes) = match message.arithmetic {
            Arithmetic::Int(stored) => ("int", Kernel::Gaussian, stored.coefficient_bytes.into()),
            Arithmetic::Float(stored) => ("f32", stored.kernel, size_of::<f32>()),
        };
        let learnt = model.learnt();
        Description {
            format_version: format::version(self.as_bytes()).expect("checked when it was made"),
            bytes: self.as_bytes().len(),
            examples: learnt.map(|learnt| learnt.examples.len() / learnt.rule.example_len()),
            task: word(self.task()),
            features: model.input_len(),
            features_used: used,
            window: Windowing::of(self),
            classes: self.classes(),
            background: model.background().map(|class| self.classes().swap_remove(class)),
            others: self
                .expected()
                .others
                .and_then(|class| self.classes().get(usize::from(class)).cloned()),
            rank,
            dimensions: dims,
            projected: metric == Metric::Projection,
            outputs: match message.head {
                Head::Twin { .. } => "twin",
                Head::Folded { .. } => "folded",
                Head::Regression { .. } if model.finds_anomalies() => "anomaly",
                Head::Regression { .. } => "regression",
            },
            kernel: match kernel {
                Kernel::Gaussian => "gaussian",
                Kernel::Linear => "linear",
                Kernel::Polynomial { .. } => "polynomial",
            },
            precision,
            coefficient_bits: 8 * coefficient_bytes,
            work_len: model.work_len(),
            buffer_bytes: size_of::<i32>() * model.work_len()
                + model.window().map_or(0, |window| size_of::<i16>() * window.stream_len()),
            sections: sections(self),
        }
    }
}

/// The parts that a model's file has, with their sizes.
fn sections(file: &Model) -> Vec<(&'static str, usize)> {
    let (model, message) = (file.runtime(), file.message());
    let Dimensions { dims, rank, .. } = message.dimensions();
    let layout = message.laid_out().0;
    let scaling = layout.shifts.len() + layout.offsets.len() + layout.scaling.len();
    // Each record of an `f32` model starts with a basis vector and its width.
    let in_records = layout.records.len().min(size_of::<f32>() * rank * (dims + 1));
    let coefficients = layout.coefficients.len() + layout.records.len() - in_records;
    let [feature_list, filters] = [format::sections::FEATURES, format::sections::FILTERS]
        .map(|name| file.section(name).map_or(0, <[u8]>::len));
    let mut sections = vec![
        ("class_names", message.names.len()),
        ("column_names", message.schema.len()),
        ("window", message.window.len() + file.sound().map_or(0, |sound| sound.edges.len())),
        ("filters", filters),
        ("feature_list", feature_list),
        ("event_rules", model.rules().map_or(0, |_| format::rules::LEN)),
        ("examples", model.learnt().map_or(0, |learnt| learnt.examples.len() + learnt.names.len())),
        ("scaling", scaling + message.mask.len()),
        ("metric", layout.metric.len()),
        ("basis", layout.basis.len() + layout.widths.len() + in_records),
        ("coefficients", coefficients + layout.biases.len()),
    ];
    let named: usize = sections.iter().map(|(_, size)| size).sum();
    sections.insert(0, ("header", file.as_bytes().len() - named));
    sections.retain(|&(_, size)| size > 0);
    sections
}
