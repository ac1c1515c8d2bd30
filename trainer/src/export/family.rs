//! The chips that a UF2 file can be addressed to.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::Error;

/// A UF2 family: a name such as `rp2040`, or any other family's ID such as `0x57755a57`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Family(u32);

/// What is known about a family's flash.
pub(super) struct Chip {
    name: &'static str,
    id: u32,
    /// The bytes that are erased together.
    pub sector: u32,
    /// Where a model can lie. It leaves out what the chip boots from.
    pub flash: Range<u64>,
}

static CHIPS: [Chip; 5] = [
    Chip { name: "rp2040", id: 0xE48B_FF56, sector: 4096, flash: 0x1000_1000..0x1100_0000 },
    // The "absolute" family: the boot ROM moves those of the others into a partition.
    Chip { name: "rp2350", id: 0xE48B_FF57, sector: 4096, flash: 0x1000_1000..0x1200_0000 },
    Chip { name: "nrf52840", id: 0xADA5_2840, sector: 4096, flash: 0x1000..0x10_0000 },
    Chip { name: "samd21", id: 0x68ED_2B88, sector: 256, flash: 0x2000..0x4_0000 },
    Chip { name: "samd51", id: 0x5511_4460, sector: 8192, flash: 0x4000..0x10_0000 },
];

impl Family {
    /// The number that each block of a UF2 file carries.
    pub fn id(self) -> u32 {
        self.0
    }

    /// The families that have names, and whose addresses are checked.
    pub fn names() -> impl Iterator<Item = &'static str> {
        CHIPS.iter().map(|chip| chip.name)
    }

    pub(super) fn chip(self) -> Option<&'static Chip> {
        CHIPS.iter().find(|chip| chip.id == self.0)
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.to_ascii_lowercase().replace('_', "");
        let named = CHIPS.iter().find(|chip| chip.name == text).map(|chip| chip.id);
        let numbered = || u32::from_str_radix(text.strip_prefix("0x")?, 16).ok();
        named.or_else(numbered).filter(|&id| id != 0).map(Self).ok_or_else(|| {
            let names = Self::names().collect::<Vec<_>>().join(", ");
            let problem = format!("must be one of {names}, or a family ID such as 0x57755a57");
            Error::Setting { name: "--family", problem }
        })
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.chip() {
            Some(chip) => f.write_str(chip.name),
            None => write!(f, "{:#010x}", self.0),
        }
    }
}
