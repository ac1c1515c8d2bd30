//! The settings that take one of a few words.

use std::fmt;

use clap::ValueEnum;

use crate::diagnostic::{Interface, Setting, Spelled};

/// The training recipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Preset {
    /// The most accuracy for the bytes.
    Compact,
    /// Algorithm 1 of the paper and nothing else: features to [−1, 1], greedy pivots, f32, both axes.
    Paper,
}

/// The arithmetic that a model is stored and evaluated in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Precision {
    /// Integers alone, with 8-bit basis vectors.
    Int,
    /// 32-bit floating point.
    F32,
}

/// How features are brought to a common scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Scale {
    /// By the standard deviation, with the outer 0.1% on each side clipped.
    Standard,
    /// Likewise with the outer 2% clipped, for heavy tails.
    Robust,
    /// By the distance from the minimum to the maximum.
    Range,
    /// Not at all: the features share a unit.
    None,
}

/// What each class counts for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ClassWeight {
    /// Every row counts the same.
    #[default]
    None,
    /// Every class counts the same.
    Balanced,
}

/// The similarity between two inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum KernelKind {
    /// exp(−γ‖x − z‖²)
    #[default]
    Gaussian,
    /// γ x·z
    Linear,
    /// (γ x·z + 1)^degree
    Polynomial,
}

/// What makes a window's features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Front {
    /// Statistics, bands and simple shapes, chosen from thousands.
    Listed,
    /// Filters that are learnt, and that run as the samples arrive.
    Filters,
    /// Some of each.
    Both,
    /// The power in bands of frequencies, frame after frame, for sound and fast vibration.
    Sound,
}

/// How training rows are picked as basis vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Pivots {
    /// By what they explain of the labels.
    Guided,
    /// By the kernel matrix alone.
    Greedy,
}

/// The job that a model does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum TaskKind {
    /// Naming one of several classes.
    #[default]
    Classification,
    /// Estimating a number.
    Regression,
    /// Finding each gesture, fall or knock in a stream, once.
    Events,
    /// Telling how far input is from normal data, which is all that training sees.
    Anomaly,
}

impl TaskKind {
    /// Whether labels and answers are named classes.
    pub fn has_classes(self) -> bool {
        matches!(self, Self::Classification | Self::Events)
    }
}

/// What the user writes to ask for the task.
impl Spelled for TaskKind {
    fn spelled(&self, interface: Interface) -> String {
        match (interface, self) {
            (Interface::CommandLine, _) => Setting::TASK.set_to(word(*self)).to_string(),
            (Interface::Python, Self::Classification) => "TinyTwinClassifier".into(),
            (Interface::Python, Self::Regression) => "TinyTwinRegressor".into(),
            (Interface::Python, Self::Events) => "TinyTwinEvents".into(),
            (Interface::Python, Self::Anomaly) => "TinyTwinDetector".into(),
        }
    }
}

/// A processor, and the board that QEMU emulates it on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Core {
    /// Cortex-M0: the BBC micro:bit v1
    M0,
    /// Cortex-M4F: the Arm MPS2 with the AN386 image
    #[default]
    M4f,
    /// RV32IMC: QEMU's `virt` machine
    Rv32,
}

impl Core {
    /// Every core.
    pub const ALL: [Self; 3] = [Self::M0, Self::M4f, Self::Rv32];

    /// The core's usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::M0 => "Cortex-M0",
            Self::M4f => "Cortex-M4F",
            Self::Rv32 => "RV32IMC",
        }
    }

    /// The Rust target.
    pub fn target(self) -> &'static str {
        match self {
            Self::M0 => "thumbv6m-none-eabi",
            Self::M4f => "thumbv7em-none-eabihf",
            Self::Rv32 => "riscv32imc-unknown-none-elf",
        }
    }
}

impl fmt::Display for Core {
    /// As `--core` and `--board` spell it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&word(*self))
    }
}

/// A choice, as the command line spells it.
pub fn word(choice: impl ValueEnum) -> String {
    choice.to_possible_value().expect("no choice is hidden").get_name().into()
}
