//! The boards that the example firmware runs on, and how QEMU emulates each.

use std::fmt;
use std::process::Command;

/// A board, which stands for its core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Board {
    /// Cortex-M0: the BBC micro:bit v1
    M0,
    /// Cortex-M4F: the Arm MPS2 with the AN386 image
    M4f,
    /// RV32IMC: QEMU's `virt` machine
    Rv32,
}

impl Board {
    /// Every board.
    pub const ALL: [Self; 3] = [Self::M0, Self::M4f, Self::Rv32];

    /// The core's usual name.
    pub fn core(self) -> &'static str {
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

    /// Where the example firmware looks for a model.
    pub fn slot_address(self) -> u32 {
        match self {
            Self::M0 => 0x0003_0000,
            Self::M4f => 0x0020_0000,
            Self::Rv32 => 0x8020_0000,
        }
    }

    /// QEMU for this board, with its clock tied to the instruction count. It still needs
    /// `-kernel` and `-serial`.
    pub fn emulator(self) -> Command {
        let (program, machine) = match self {
            Self::M0 => ("qemu-system-arm", "-M microbit -icount shift=10"),
            Self::M4f => ("qemu-system-arm", "-M mps2-an386 -icount shift=10"),
            Self::Rv32 => ("qemu-system-riscv32", "-M virt -bios none -icount shift=0"),
        };
        let mut command = Command::new(program);
        command.args(machine.split(' ')).args(["-nodefaults", "-display", "none"]);
        command
    }

    /// Under [`emulator`](Self::emulator), an Arm instruction lasts 1,024 ns of the board's timer.
    pub(super) fn instructions(self, ticks: u32) -> u64 {
        let per_instruction = match self {
            Self::M0 => 16.0 * 1.024,
            Self::M4f => 25.0 * 1.024,
            Self::Rv32 => 1.0,
        };
        (f64::from(ticks) / per_instruction).round() as u64
    }
}

impl fmt::Display for Board {
    /// As `--board` spells it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::M0 => "m0",
            Self::M4f => "m4f",
            Self::Rv32 => "rv32",
        })
    }
}
