//! What the device can spare.

use std::ops::RangeInclusive;

use crate::Error;

/// Column names may take one part in this many of a budget, and this many bytes if there is none.
const NAMES_SHARE: usize = 24;
const OPEN_NAMES: usize = 2048;

/// The limits that a model must keep within.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    /// Of the whole file. If open, the search chooses.
    pub bytes: Option<usize>,
}

impl Budget {
    /// The same at another size, if a size was set.
    pub fn resized(self, bytes: usize) -> Self {
        Self { bytes: self.bytes.and(Some(bytes)) }
    }

    /// The bytes that column names may take.
    pub fn for_names(self) -> usize {
        self.bytes.map_or(OPEN_NAMES, |bytes| bytes / NAMES_SHARE)
    }

    /// Fails if not even the smallest model fits. `least_size` is its size at a given budget, and
    /// can grow with that, since column names get a share.
    pub fn admit(self, least_size: impl Fn(usize) -> usize) -> Result<(), Error> {
        let Some(budget) = self.bytes else { return Ok(()) };
        let mut smallest = budget;
        while least_size(smallest) > smallest {
            smallest = least_size(smallest);
        }
        if smallest == budget { Ok(()) } else { Err(Error::Budget { budget, smallest }) }
    }
}

/// The largest number in `range` that `fits`, which holds up to some number and not beyond.
pub fn largest(range: RangeInclusive<usize>, fits: impl Fn(usize) -> bool) -> Option<usize> {
    let all: Vec<usize> = range.collect();
    all[..all.partition_point(|&number| fits(number))].last().copied()
}
