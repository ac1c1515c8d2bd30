//! How QEMU emulates each board.

use std::process::Command;

use crate::settings::Core;

impl Core {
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
    #[doc(hidden)]
    pub fn instructions(self, ticks: u32) -> u64 {
        let per_instruction = match self {
            Self::M0 => 16.0 * 1.024,
            Self::M4f => 25.0 * 1.024,
            Self::Rv32 => 1.0,
        };
        (f64::from(ticks) / per_instruction).round() as u64
    }
}
