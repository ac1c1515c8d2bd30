//! What a model will take on a device: flash, RAM and instructions.
//!
//! Instructions are a weighted count of the runtime's steps. The weights are fitted to QEMU's counts
//! for firmware built with `opt-level = "s"` and LTO, and tests hold the result to within 15%.

mod learner;
mod limits;
mod steps;
mod weights;
pub mod work;

use serde::Serialize;
pub use steps::{Stage, Step, steps};
use tinytwin_runtime::internal::features::range::{FIRST_PROBES, SPARE_PROBES, most_probes};
use tinytwin_runtime::internal::format::{Arithmetic, sections};
use weights::Footprint;
pub(crate) use weights::column;

use crate::model::Model;
use crate::settings::{Core, TaskKind};
pub use learner::{Learning, learning};
pub(crate) use limits::largest;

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
    /// For a model of events, those of a hop in which nothing moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions_idle: Option<u64>,
    /// And the mean over a hop of the recordings that it was trained on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions_mean: Option<u64>,
}

/// Estimates what `model` takes on `core`.
pub fn estimate(model: &Model, core: Core) -> Estimate {
    let runtime = model.runtime();
    let Footprint { code, stack, ram } = weights::footprint(model, core);
    let samples = runtime.window().map_or(0, |window| window.stream_len().next_multiple_of(2));
    let rules = runtime.rules();
    let weighed = |steps| weigh(steps, |step| weights::of(step, core));
    let instructions = weighed(steps(model));
    let idle = rules.map(|_| steps::idle_steps(model).map_or(instructions, weighed));
    let idle_share = rules.map_or(0, |rules| u64::from(rules.gate.idle_share));
    Estimate {
        code_bytes: code,
        flash_bytes: code + model.as_bytes().len(),
        stack_bytes: stack,
        ram_bytes: ram + 4 * runtime.work_len() + 2 * samples,
        instructions,
        instructions_idle: idle,
        instructions_mean: idle.map(|idle| instructions - (instructions - idle) * idle_share / 256),
    }
}

/// What QEMU's count of instructions, and the RAM, never exceed: on any readings, of any type.
pub fn ceiling(model: &Model, core: Core) -> (u64, usize) {
    let worst = |step: Step| weights::of(step, core) * weights::worst(step.stage(), core);
    // A channel in doubt takes more probes than the estimate counts.
    let probes = most_probes(model.runtime().window().map_or(0, |window| window.kept_length()));
    let spare = SPARE_PROBES.min((probes - FIRST_PROBES) * steps::probed_channels(model));
    let doubts = (Step::RangeChannel, spare as f64 / FIRST_PROBES as f64);
    (weigh(steps(model).into_iter().chain([doubts]), worst), estimate(model, core).ram_bytes)
}

fn weigh(steps: impl IntoIterator<Item = (Step, f64)>, weight: impl Fn(Step) -> f64) -> u64 {
    steps.into_iter().map(|(step, count)| weight(step) * count).sum::<f64>().round() as u64
}

/// The Cargo features of the runtime that `model` needs.
pub fn runtime_features(model: &Model) -> Vec<&'static str> {
    let message = model.message();
    let is_int = matches!(message.arithmetic, Arithmetic::Int(_));
    let features = [
        ("int", is_int),
        ("f32", !is_int),
        ("window", !message.window.is_empty()),
        ("regression", model.section(sections::EDGES).is_some()),
        ("events", model.task() == TaskKind::Events),
        ("anomaly", model.task() == TaskKind::Anomaly),
        ("adapt", model.runtime().learnt().is_some()),
    ];
    features.into_iter().filter_map(|(name, needed)| needed.then_some(name)).collect()
}
