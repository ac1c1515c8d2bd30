//! The cores that costs are known for.

use std::fmt;

/// A processor, and the board that QEMU emulates it on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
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
        f.pad(&super::word(*self))
    }
}
