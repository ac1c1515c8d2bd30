//! Whether a pipeline fits a budget, and the largest that does.

use std::ops::RangeInclusive;

use super::{ceiling, column};
use crate::error::Error;
use crate::pipeline::Pipeline;
use crate::settings::Budget;

/// Column names may take one part in this many of a budget.
const NAMES_SHARE: usize = 24;
/// With no budget they may take this many bytes.
const OPEN_NAMES: usize = 2048;
/// About what each weight of an integer model costs a prediction, in instructions, by [`column`].
/// It only sizes a search's first guess: [`ceiling`] decides what fits.
const PER_WEIGHT: [u64; 3] = [6, 3, 9];

impl Budget {
    /// These caps, for a file of at most `bytes`.
    pub(crate) fn of_size(self, bytes: usize) -> Self {
        Self { bytes: Some(bytes), ..self }
    }

    /// These caps, for a file of any size.
    pub(crate) fn caps(self) -> Self {
        Self { bytes: None, ..self }
    }

    /// Whether instructions or RAM are limited.
    pub(crate) fn is_capped(self) -> bool {
        self.instructions.is_some() || self.ram.is_some()
    }

    /// About how many weights of `bytes_each` there is room for, in the file and in the instructions.
    pub(crate) fn weights(self, bytes_each: usize) -> usize {
        let affordable =
            |cap: u64| (cap / PER_WEIGHT[column(self.core)]).min(u32::MAX.into()) as usize;
        self.bytes.unwrap_or(usize::MAX).min(self.instructions.map_or(usize::MAX, affordable))
            / bytes_each
    }

    /// The bytes that column names may take in a file of `size`. They are cut only if the user set a size.
    pub(crate) fn for_names(self, size: usize) -> usize {
        if self.bytes.is_some() { size / NAMES_SHARE } else { OPEN_NAMES }
    }

    /// Whether `pipeline` keeps within every limit, on any input and however it is calibrated.
    pub(crate) fn admits(self, pipeline: &Pipeline) -> bool {
        self.bytes.is_none_or(|bytes| pipeline.max_size() <= bytes)
            && self.check_caps(pipeline).is_ok()
    }

    /// The largest number in `range` whose `pipeline` is admitted.
    pub(crate) fn largest(
        self,
        range: RangeInclusive<usize>,
        pipeline: impl Fn(usize) -> Pipeline,
    ) -> Option<usize> {
        largest(range, |number| self.admits(&pipeline(number)))
    }

    /// Fails, with the least limits that would do, unless the `smallest` pipeline is admitted. That takes
    /// the file's size, since column names get a share of it.
    pub(crate) fn require(self, smallest: impl Fn(usize) -> Pipeline) -> Result<(), Error> {
        let mut size = self.bytes.unwrap_or(usize::MAX);
        while smallest(size).max_size() > size {
            size = smallest(size).max_size();
        }
        if self.bytes.is_some_and(|bytes| bytes < size) {
            let least = Self { bytes: Some(size), instructions: None, ram: None, ..self };
            return Err(Error::Budget { given: self, least });
        }
        self.check_caps(&smallest(size))
    }

    fn check_caps(self, pipeline: &Pipeline) -> Result<(), Error> {
        if !self.is_capped() {
            return Ok(());
        }
        let (instructions, ram) = ceiling(&pipeline.untested()?, self.core);
        let instructions =
            self.instructions.and_then(|cap| (instructions > cap).then_some(instructions));
        let ram = self.ram.and_then(|cap| (ram > cap).then_some(ram));
        let least = Self { instructions, ram, ..self.caps() };
        if least.is_capped() { Err(Error::Budget { given: self, least }) } else { Ok(()) }
    }
}

/// The largest number in `range` that `fits`, which holds up to some number and not beyond.
pub fn largest(range: RangeInclusive<usize>, fits: impl Fn(usize) -> bool) -> Option<usize> {
    let all: Vec<usize> = range.collect();
    all[..all.partition_point(|&number| fits(number))].last().copied()
}
