//! Whether a pipeline fits a budget, and the largest that does.

use std::ops::RangeInclusive;

use tinytwin_runtime::internal::features::bands::FRAME;

use super::{Build, ceiling, estimate, operations};
use crate::data::{Dataset, Sound};
use crate::diagnostic::{Setting, SettingError, message};
use crate::error::Error;
use crate::pipeline::Pipeline;
use crate::program::{Part, Program};
use crate::settings::{Budget, TaskKind};

/// With no budget, no larger file than this is tried.
pub const LARGEST_OPEN: usize = 16_384;
/// Filters for sound take too long to learn for every size to be tried. With no budget they get this many bytes,
/// and twice that from so many windows on.
const SOUND_BYTES: usize = 4096;
const MANY_WINDOWS: usize = 2000;
/// Column names may take one part in this many of a budget.
const NAMES_SHARE: usize = 24;
/// With no budget they may take this many bytes.
const OPEN_NAMES: usize = 2048;
/// About what each weight of an integer model costs a prediction, in instructions, on each core. It only
/// sizes a search's first guess: [`ceiling`] decides what fits.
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

    /// Whether flash, RAM or instructions are limited.
    pub(crate) fn is_capped(self) -> bool {
        self.flash.is_some() || self.ram.is_some() || self.instructions.is_some()
    }

    /// The same limits as a search takes them: a share of the clock becomes instructions, and flash that is
    /// scarce is there to be spent, as a size is.
    pub(crate) fn for_search(self, data: &Dataset) -> Result<Self, SettingError> {
        let problem = message!(
            "needs to know how often the model answers; give the samples in a second with {}",
            Setting::RATE
        );
        Setting::CPU.refuse_if(self.cpu.is_some() && data.answer_rate().is_none(), problem)?;
        let affordable = self
            .cycles(data)
            .map(|cycles| (cycles * self.cpu.unwrap_or(1.0) / self.core.cycles(1)) as u64);
        let scarce =
            self.flash.filter(|_| self.spare_flash(data.framing().is_some()) < LARGEST_OPEN);
        let usual = (data.sound.is_some() && data.task() != TaskKind::Anomaly)
            .then(|| SOUND_BYTES << u8::from(data.rows() >= MANY_WINDOWS));
        Ok(Self {
            bytes: self.bytes.or(scarce).or(usual),
            instructions: self.instructions.into_iter().chain(affordable).min(),
            ..self
        })
    }

    /// The cycles of the clock from one answer to the next, if both are known.
    fn cycles(self, data: &Dataset) -> Option<f64> {
        Some(self.clock? / data.answer_rate()?)
    }

    /// A search's `error`, in terms of the limits as they were given.
    pub(crate) fn explain(self, error: Error, data: &Dataset) -> Error {
        let Error::Budget { mut least, .. } = error else { return error };
        let share = least
            .instructions
            .zip(self.cycles(data))
            .map(|(least, cycles)| self.core.cycles(least + 1) / cycles);
        // Whole hundredths of a percent.
        least.cpu = share
            .filter(|&share| share > self.cpu.unwrap_or(1.0))
            .map(|share| (share * 1e4).ceil() / 1e4);
        least.instructions =
            least.instructions.filter(|&least| self.instructions.is_some_and(|cap| least > cap));
        self.too_small(*least)
    }

    fn too_small(self, least: Self) -> Error {
        Error::Budget { given: self.into(), least: least.into() }
    }

    /// The share of the tightest cap on time that making frames of sound takes, at a `rate` and for a `hop`.
    pub(crate) fn share_of_sound(self, rate: f64, hop: usize) -> f64 {
        let work = operations::hearing(hop / FRAME, Sound::CHANNELS)
            .map(|(what, count)| (what, count as f64));
        let of = |build: &Build| build.weigh(&work, |stage| build.worst(stage));
        let taken = self.builds().iter().map(of).max().unwrap_or(0);
        let cycles = self.clock.map(|clock| clock * self.cpu.unwrap_or(1.0) * hop as f64 / rate);
        let of_clock = cycles.map_or(0.0, |cycles| self.core.cycles(taken) / cycles);
        of_clock.max(self.instructions.map_or(0.0, |cap| taken as f64 / cap as f64))
    }

    /// The bytes of code that one part adds, in the dearest build.
    pub(crate) fn code(self, part: Part) -> usize {
        self.builds().iter().map(|build| build.bytes(part)).max().unwrap_or(0)
    }

    /// About the flash that is left beside the code that every model needs.
    pub(crate) fn spare_flash(self, takes_windows: bool) -> usize {
        let front = if takes_windows { Part::Window } else { Part::Rows };
        let least: usize =
            [front, Part::Int, Part::Classes].map(|part| self.code(part)).iter().sum();
        self.flash.map_or(usize::MAX, |flash| flash.saturating_sub(least))
    }

    /// About how many weights of `bytes_each` there is room for, in the file, the flash and the instructions.
    pub(crate) fn weights(self, bytes_each: usize, takes_windows: bool) -> usize {
        let affordable =
            |cap: u64| (cap / PER_WEIGHT[self.core as usize]).min(u32::MAX.into()) as usize;
        let stored = self.bytes.unwrap_or(usize::MAX).min(self.spare_flash(takes_windows));
        stored.min(self.instructions.map_or(usize::MAX, affordable)) / bytes_each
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
        let is_too_small = self.bytes.is_some_and(|bytes| bytes < size);
        while let Err(error) = self.check_caps(&smallest(size)) {
            // Scarce flash stands in for the size, so more of it lengthens the names too.
            match error {
                Error::Budget { least, .. }
                    if self.bytes == self.flash && least.flash > Some(size) =>
                {
                    size = least.flash.unwrap_or(size)
                }
                error => return Err(error),
            }
        }
        if is_too_small {
            return Err(self.too_small(Self::default().of_size(size)));
        }
        Ok(())
    }

    fn check_caps(self, pipeline: &Pipeline) -> Result<(), Error> {
        if !self.is_capped() {
            return Ok(());
        }
        let (mut program, builds) = (Program::of(&pipeline.untested()?), self.builds());
        // Calibration can lengthen the file, and a choice that is still to be made the constants.
        program.file_bytes = pipeline.max_size();
        program.name_bytes += pipeline.reserved;
        let (cost, instructions) = (estimate(&program, &builds), ceiling(&program, &builds));
        let least = Self {
            flash: self.flash.and_then(|cap| (cost.flash_bytes > cap).then_some(cost.flash_bytes)),
            ram: self.ram.and_then(|cap| (cost.ram_bytes > cap).then_some(cost.ram_bytes)),
            instructions: self
                .instructions
                .and_then(|cap| (instructions > cap).then_some(instructions)),
            ..Self::default()
        };
        if least.is_capped() { Err(self.too_small(least)) } else { Ok(()) }
    }
}

/// The largest number in `range` that `fits`, which holds up to some number and not beyond.
pub fn largest(range: RangeInclusive<usize>, fits: impl Fn(usize) -> bool) -> Option<usize> {
    let all: Vec<usize> = range.collect();
    all[..all.partition_point(|&number| fits(number))].last().copied()
}
