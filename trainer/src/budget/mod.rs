//! What a model will take on a device: flash, RAM and instructions.

mod board;
mod limits;
mod steps;
mod weights;

use serde::Serialize;
pub use steps::{Stage, Step, steps};
use tinytwin_runtime::format::Arithmetic;
pub use weights::column;

use crate::Model;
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
    /// The stack, with the self-test's, the loaded model's handle, the work buffer and a stream's samples.
    pub ram_bytes: usize,
    /// Instructions, not cycles, from `f32` readings to an answer. For a model of windows, those of
    /// one whole hop: every push, and the prediction.
    pub instructions: u64,
}

/// Estimates what `model` takes on `board`'s core.
pub fn estimate(model: &Model, board: Board) -> Estimate {
    let (runtime, features) = (model.runtime(), runtime_features(model));
    let build = weights::build(board, features[0] == "f32", runtime.window().is_some());
    let samples = runtime.window().map_or(0, |window| window.stream_len().next_multiple_of(2));
    Estimate {
        code_bytes: build.code,
        flash_bytes: build.code + model.as_bytes().len(),
        stack_bytes: build.stack,
        ram_bytes: build.ram + 4 * runtime.work_len() + 2 * samples,
        instructions: weigh(model, |step| weights::of(step, board)),
    }
}

/// What QEMU's count of instructions, and the RAM, never exceed: on any readings, of any type.
pub fn ceiling(model: &Model, board: Board) -> (u64, usize) {
    let worst = |step: Step| weights::of(step, board) * weights::worst(step.stage(), board);
    (weigh(model, worst), estimate(model, board).ram_bytes)
}

fn weigh(model: &Model, weight: impl Fn(Step) -> f64) -> u64 {
    steps(model).into_iter().map(|(step, count)| weight(step) * count).sum::<f64>().round() as u64
}

/// The Cargo features of the runtime that `model` needs.
pub fn runtime_features(model: &Model) -> Vec<&'static str> {
    let message = model.message();
    let arithmetic = if matches!(message.arithmetic, Arithmetic::Int(_)) { "int" } else { "f32" };
    [arithmetic].into_iter().chain((!message.window.is_empty()).then_some("window")).collect()
}
