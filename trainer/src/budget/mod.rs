//! What a model will take on a device: flash, RAM and instructions.

mod board;
mod limits;
mod steps;
mod weights;

use serde::Serialize;
pub use steps::{Step, steps};
use tinytwin_runtime::format::Arithmetic;
pub use weights::column;

use crate::Model;
use crate::front::work;
pub use board::Board;
pub use limits::{Budget, largest};

/// An estimate for one core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The runtime's code to load, check and predict, with only the features that the model needs.
    pub code_bytes: usize,
    /// That code and the model.
    pub flash_bytes: usize,
    /// The deepest stack while loading or predicting.
    pub stack_bytes: usize,
    /// The stack, the loaded model's handle, the work buffer and a stream's samples.
    pub ram_bytes: usize,
    /// Instructions, not cycles, from `f32` readings to an answer. For a model of windows, those of
    /// one whole hop: every push, and the prediction.
    pub instructions: u64,
}

/// Estimates what `model` takes on `board`'s core.
pub fn estimate(model: &Model, board: Board) -> Estimate {
    let (runtime, features) = (model.runtime(), runtime_features(model));
    let build = weights::build(board, features[0] == "f32", runtime.window().is_some());
    let samples = runtime.window().map_or(0, |window| 2 * window.stream_len());
    let weighted = steps(model).into_iter().map(|(step, count)| weights::of(step, board) * count);
    let hop = runtime.window().map(|window| work::hop(&window, model.message().mask));
    let front = hop
        .iter()
        .flatten()
        .map(|&(work, elements)| work.instructions(elements, weights::column(board)));
    Estimate {
        code_bytes: build.code,
        flash_bytes: build.code + model.as_bytes().len(),
        stack_bytes: build.stack,
        ram_bytes: build.stack + weights::HANDLE_BYTES + 4 * runtime.work_len() + samples,
        instructions: weighted.chain(front).sum::<f64>().round() as u64,
    }
}

/// What QEMU's count of instructions, and the RAM, never exceed.
pub fn ceiling(model: &Model, board: Board) -> (u64, usize) {
    let Estimate { instructions, ram_bytes, .. } = estimate(model, board);
    (instructions + instructions * 15 / 100, ram_bytes)
}

/// The Cargo features of the runtime that `model` needs.
pub fn runtime_features(model: &Model) -> Vec<&'static str> {
    let message = model.message();
    let arithmetic = if matches!(message.arithmetic, Arithmetic::Int(_)) { "int" } else { "f32" };
    [arithmetic].into_iter().chain((!message.window.is_empty()).then_some("window")).collect()
}
