//! What is inside a model.

use serde::Serialize;
use tinytwin_runtime::format::{self, Arithmetic, Head, Kernel, Metric};

use crate::{Model, Windowing};

/// A model's dimensions, and where its bytes go.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The version of the file format.
    pub format_version: u8,
    /// The size of the whole file.
    pub bytes: usize,
    /// "classification" or "regression".
    pub task: &'static str,
    /// The readings in one input.
    pub features: usize,
    /// The features that the model kept.
    pub features_used: usize,
    /// For a model of raw samples, how they become features.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Windowing>,
    /// The class names.
    pub classes: Vec<String>,
    /// The number of basis vectors.
    pub rank: usize,
    /// The coordinates of a basis vector.
    pub dimensions: usize,
    /// Whether features are projected to those coordinates.
    pub projected: bool,
    /// "twin", "folded" or "regression".
    pub outputs: &'static str,
    /// "gaussian", "linear" or "polynomial".
    pub kernel: &'static str,
    /// "int" or "f32".
    pub precision: &'static str,
    /// The width of a coefficient.
    pub coefficient_bits: usize,
    /// The length of the `i32` scratch buffer.
    pub work_len: usize,
    /// That buffer in bytes, with a stream's samples if the model takes windows.
    pub ram_bytes: usize,
    /// The parts of the file with their sizes, which add up to `bytes`.
    #[serde(serialize_with = "as_map")]
    pub sections: Vec<(&'static str, usize)>,
}

fn as_map<S: serde::Serializer>(
    pairs: &[(&'static str, usize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

impl Model {
    /// Describes the model.
    pub fn describe(&self) -> Description {
        let (model, message) = (self.runtime(), self.message());
        let (dims, rank, outputs) = (message.dims as usize, model.rank(), message.head.outputs());
        let is_used = |input: &usize| {
            message.mask.get(input / 8).is_none_or(|byte| byte >> (input % 8) & 1 == 1)
        };
        let used = (0..message.inputs as usize).filter(is_used).count();
        let projected = message.metric == Metric::Projection;
        // Bytes in: the scaling, a weight or coordinate, a coefficient, a bias.
        let (precision, kernel, scaling, element, coefficient, bias) = match message.arithmetic {
            Arithmetic::Int(layout) => {
                let scaling = used * usize::from(layout.offset_bytes)
                    + if layout.own_shifts == 1 { used } else { 1 };
                ("int", Kernel::Gaussian, scaling, 1, layout.coefficient_bytes.into(), 2)
            }
            Arithmetic::Float(layout) => ("f32", layout.kernel, 8 * used, 4, 4, 4),
        };
        let mut sections = vec![
            ("class_names", message.names.len()),
            ("column_names", message.schema.len()),
            ("window", message.window.len()),
            ("scaling", scaling + message.mask.len()),
            ("metric", element * used * if projected { dims } else { 1 }),
            ("basis", element * rank * (dims + 1)),
            ("coefficients", outputs * (rank * coefficient + bias)),
        ];
        let bytes = self.as_bytes().len();
        sections
            .insert(0, ("header", bytes - sections.iter().map(|(_, size)| size).sum::<usize>()));
        sections.retain(|&(_, size)| size > 0);
        Description {
            format_version: format::VERSION,
            bytes,
            task: self.task().name(),
            features: model.features(),
            features_used: used,
            window: self.windowing(),
            classes: self.classes(),
            rank,
            dimensions: dims,
            projected,
            outputs: match message.head {
                Head::Twin { .. } => "twin",
                Head::Folded { .. } => "folded",
                Head::Regression { .. } => "regression",
            },
            kernel: match kernel {
                Kernel::Gaussian => "gaussian",
                Kernel::Linear => "linear",
                Kernel::Polynomial { .. } => "polynomial",
            },
            precision,
            coefficient_bits: 8 * coefficient,
            work_len: model.work_len(),
            ram_bytes: 4 * model.work_len() + model.window().map_or(0, |_| 2 * model.features()),
            sections,
        }
    }
}
