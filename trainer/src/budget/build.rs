//! The ways in which a model gets into firmware, and what each of them pays.

use std::collections::BTreeSet;

use tinytwin_runtime::internal::format::{Arithmetic, Dimensions};
use tinytwin_runtime::internal::{KERNEL_BLOCK, Tally};

use super::{Operation, Stage, prices};
use crate::program::{Buffers, Part, Program};
use crate::settings::Core;

/// A language and a core. Each has a column of the prices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// An exported header, as GCC builds it with `-Os`.
    C(Core),
    /// An exported module.
    Rust(Core),
    /// The Rust runtime, with only the features that load the model.
    Loader(Core),
    /// An exported header on an 8-bit AVR.
    Avr,
}

impl Build {
    /// In the order of the columns.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::C, Self::Rust, Self::Loader]
            .into_iter()
            .flat_map(|form| Core::ALL.map(form))
            .chain([Self::Avr])
    }

    /// Both exports.
    pub fn exports(core: Core) -> [Self; 2] {
        [Self::C(core), Self::Rust(core)]
    }

    fn column(self) -> usize {
        match self {
            Self::C(core) => core as usize,
            Self::Rust(core) => Core::ALL.len() + core as usize,
            Self::Loader(core) => 2 * Core::ALL.len() + core as usize,
            Self::Avr => 3 * Core::ALL.len(),
        }
    }

    /// The instructions of one operation, on usual readings.
    pub fn price(self, operation: Operation) -> f64 {
        prices::instructions(operation).get(self.column()).map_or(0.0, |&price| price.into())
    }

    /// The most that a stage takes, on any readings of any type, for each instruction of its price.
    pub fn worst(self, stage: Stage) -> f64 {
        prices::worst(stage).get(self.column()).map_or(0.0, |&factor| factor.into())
    }

    /// The instructions of some operations, with each stage's times its `factor`.
    pub(super) fn weigh(self, work: &[(Operation, f64)], factor: impl Fn(Stage) -> f64) -> u64 {
        let each = |&(operation, count): &(Operation, f64)| {
            count * self.price(operation) * factor(operation.stage())
        };
        work.iter().map(each).sum::<f64>().round() as u64
    }

    /// The bytes of code that one part adds.
    pub fn bytes(self, part: Part) -> usize {
        prices::code(part)[self.column()].into()
    }

    pub(super) fn code(self, program: &Program, parts: &BTreeSet<Part>) -> usize {
        parts.iter().map(|&part| self.bytes(part)).sum::<usize>() + self.tables(program)
    }

    /// The tables that lead to the class names, and that `export --scale` may add.
    pub fn tables(self, program: &Program) -> usize {
        const CLASS: usize = 2 * size_of::<u32>() + size_of::<u16>();
        const GAIN: usize = 3 * size_of::<u32>();
        let (channels, tallies) = (
            program.sampling().map_or(0, |sampling| sampling.shifts.len()),
            Self::tallies(program),
        );
        // A static decoder holds its rules, so its first value is in flash.
        if let Self::Loader(_) = self {
            0
        } else {
            CLASS * program.classes + GAIN * channels + tallies
        }
    }

    fn tallies(program: &Program) -> usize {
        program.rules().map_or(0, |_| size_of::<Tally>() * program.classes)
    }

    /// The model's own bytes in flash.
    pub fn data(self, program: &Program) -> usize {
        if let Self::Loader(_) = self {
            program.file_bytes
        } else {
            program.constants.len() + program.name_bytes
        }
    }

    pub(super) fn stack(self, parts: &BTreeSet<Part>) -> usize {
        parts.iter().map(|&part| usize::from(prices::stack(part)[self.column()])).sum()
    }

    /// The RAM that follows from the program's shape alone.
    pub fn buffers(self, program: &Program) -> usize {
        let Buffers { inbox, frame, work, whole, scratch, room, .. } = program.buffers;
        let words = match self {
            Self::Rust(_) => work,
            Self::Loader(_) => work + whole,
            // As `TT_WORK_LEN` in `c/kernel/work.h`, with a result's outputs and an example's coordinates.
            Self::C(_) | Self::Avr => {
                let (Dimensions { used, dims, rank, .. }, arithmetic) = program.kernels();
                let is_float = matches!(arithmetic, Arithmetic::Float(_));
                let is_packed = !is_float && self != Self::C(Core::M0);
                let words = |count: usize| if is_packed { 2 * count.div_ceil(4) } else { count };
                let vector = if is_float { used } else { words(used.max(rank.min(KERNEL_BLOCK))) };
                let example =
                    if program.parts().contains(&Part::Learnt) { dims.div_ceil(4) } else { 0 };
                (vector + words(dims) + room).max(words(used) + scratch).max(frame / 2)
                    + room
                    + example
            }
        };
        size_of::<i32>() * (words + inbox.div_ceil(2)) + Self::tallies(program)
    }
}
