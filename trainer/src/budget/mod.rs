//! What a model will take on a device: flash, RAM and time.
//!
//! Each is a sum over the model's [`Program`], at the `prices` that were fitted to real builds and to
//! QEMU's counts. `benches/README.md` says how, and tests hold the results to other models.

mod build;
mod learner;
mod limits;
mod operations;
mod prices;
mod time;
pub mod work;

use serde::Serialize;

use crate::model::Model;
use crate::program::{Part, Program};
use crate::settings::Budget;
pub use build::Build;
pub use learner::{Learning, learning};
pub(crate) use limits::{LARGEST_OPEN, largest};
pub use operations::{Operation, Stage};
pub use time::{Hertz, Time};
pub use work::Work;

/// What firmware takes for a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// At most: the code, with the stream, its inbox, the self-test and the confidence.
    pub code_bytes: usize,
    /// At most: that code, the model and its class names.
    pub flash_bytes: usize,
    /// At most: the deepest stack, and the handles.
    pub stack_bytes: usize,
    /// At most: those, the work buffer, and an inbox or else the stream.
    pub ram_bytes: usize,
    /// Instructions, not cycles, from usual `f32` readings to an answer. For a model of windows, those
    /// of one whole hop: every push, and the prediction.
    #[serde(skip_serializing_if = "is_uncounted")]
    pub instructions: u64,
    /// For a model of events, those of a hop in which nothing moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions_idle: Option<u64>,
    /// And the mean over a hop of the recordings that it was trained on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions_mean: Option<u64>,
}

/// Nothing counts an AVR's instructions.
fn is_uncounted(instructions: &u64) -> bool {
    *instructions == 0
}

/// What a program takes in the dearest of some builds.
pub fn estimate(program: &Program, builds: &[Build]) -> Estimate {
    let (parts, work, idle) = (program.parts(), program.operations(), program.idle_operations());
    let most = |bytes: &dyn Fn(Build) -> usize| {
        builds.iter().map(|&build| bytes(build)).max().unwrap_or(0)
    };
    let weighed = |work: &[_]| most(&|build| build.weigh(work, |_| 1.0) as usize) as u64;
    let (code, stack) =
        (|build: Build| build.code(program, &parts), |build: Build| build.stack(&parts));
    let (instructions, rules) = (weighed(&work), program.rules());
    let idle = rules.map(|_| idle.map_or(instructions, |idle| weighed(&idle)).min(instructions));
    let idle_share = rules.map_or(0, |rules| u64::from(rules.gate.idle_share));
    Estimate {
        code_bytes: most(&code),
        flash_bytes: most(&|build| code(build) + build.data(program)),
        stack_bytes: most(&stack),
        ram_bytes: most(&|build| stack(build) + build.buffers(program)),
        instructions,
        instructions_idle: idle,
        instructions_mean: idle.map(|idle| instructions - (instructions - idle) * idle_share / 256),
    }
}

/// What QEMU's count of instructions never exceeds in any of the builds: on any readings, of any type.
pub fn ceiling(program: &Program, builds: &[Build]) -> u64 {
    // The prices are fitted to shares of a count, and show little of what a small model's call takes.
    const CALL: u64 = 500;
    let work = program.most_operations();
    CALL + builds
        .iter()
        .map(|build| build.weigh(&work, |stage| build.worst(stage)))
        .max()
        .unwrap_or(0)
}

/// The Cargo features that the runtime needs to load a model.
pub fn runtime_features(program: &Program) -> Vec<&'static str> {
    use Part::*;
    let features = [
        (Int, "int"),
        (F32, "f32"),
        (Window, "window"),
        (Filters, "filters"),
        (Sound, "sound"),
        (Edges, "regression"),
        (Events, "events"),
        (Anomaly, "anomaly"),
        (Learnt, "adapt"),
    ];
    let parts = program.parts();
    features.into_iter().filter_map(|(part, name)| parts.contains(&part).then_some(name)).collect()
}

impl Budget {
    /// The builds that the caps hold for.
    pub fn builds(self) -> Vec<Build> {
        if self.loader { vec![Build::Loader(self.core)] } else { Build::exports(self.core).into() }
    }

    /// What a model takes, as the caps count it.
    pub fn estimate(self, model: &Model) -> Estimate {
        estimate(&Program::of(model), &self.builds())
    }
}
