//! What the device can spare.

use std::ops::RangeInclusive;

use super::{ceiling, column};
use crate::encode::{Draft, Metadata};
use crate::error::Error;
use crate::settings::Budget;

/// Column names may take one part in this many of a budget, and this many bytes if there is none.
const NAMES_SHARE: usize = 24;
const OPEN_NAMES: usize = 2048;

/// About what each weight of an integer model costs a prediction, in instructions, by [`column`].
const PER_WEIGHT: [u64; 3] = [6, 3, 9];

impl Budget {
    /// The same at another size, if a size was set.
    pub(crate) fn resized(self, bytes: usize) -> Self {
        Self { bytes: self.bytes.and(Some(bytes)), ..self }
    }

    /// Whether instructions or RAM are limited.
    pub(crate) fn is_capped(self) -> bool {
        self.instructions.is_some() || self.ram.is_some()
    }

    /// About how many weights the instructions allow.
    pub(crate) fn weights(self) -> usize {
        self.instructions.map_or(usize::MAX, |cap| {
            (cap / PER_WEIGHT[column(self.core)]).min(u32::MAX.into()) as usize
        })
    }

    /// Fails if a model like `draft` could pass the cap on instructions or on RAM. The error gives
    /// what it needs.
    pub(crate) fn check_caps(self, draft: &Draft, metadata: &Metadata) -> Result<(), Error> {
        if !self.is_capped() {
            return Ok(());
        }
        let (instructions, ram) = ceiling(&draft.untested(metadata)?, self.core);
        let instructions =
            self.instructions.and_then(|cap| (instructions > cap).then_some(instructions));
        match (instructions, self.ram.and_then(|cap| (ram > cap).then_some(ram))) {
            (None, None) => Ok(()),
            (instructions, ram) => Err(Error::Budget {
                given: self,
                least: Self { bytes: None, instructions, ram, ..self },
            }),
        }
    }

    /// The bytes that column names may take.
    pub(crate) fn for_names(self) -> usize {
        self.bytes.map_or(OPEN_NAMES, |bytes| bytes / NAMES_SHARE)
    }

    /// Fails if not even the smallest model fits. `least_size` is its size at a given budget, and
    /// can grow with that, since column names get a share.
    pub(crate) fn admit(self, least_size: impl Fn(usize) -> usize) -> Result<(), Error> {
        let Some(budget) = self.bytes else { return Ok(()) };
        let mut smallest = budget;
        while least_size(smallest) > smallest {
            smallest = least_size(smallest);
        }
        if smallest == budget {
            Ok(())
        } else {
            Err(Error::Budget {
                given: self,
                least: Self { bytes: Some(smallest), core: self.core, ..Self::default() },
            })
        }
    }
}

/// The largest number in `range` that `fits`, which holds up to some number and not beyond.
pub(crate) fn largest(range: RangeInclusive<usize>, fits: impl Fn(usize) -> bool) -> Option<usize> {
    let all: Vec<usize> = range.collect();
    all[..all.partition_point(|&number| fits(number))].last().copied()
}
