//! The chips that a UF2 file can be addressed to.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::diagnostic::Setting;
use crate::error::Error;

/// A UF2 family: a name such as `rp2040`, or any other family's ID such as `0x57755a57`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Family(u32);

/// What is known about a family's flash.
pub(super) struct Chip {
    name: &'static str,
    id: u32,
    /// The bytes that are erased together.
    pub sector: u32,
    /// Where a model can lie. It leaves out what the chip boots from, and the firmware's first sector.
    pub flash: Range<u64>,
    /// What is wrong with the flash outside that.
    pub beyond: &'static str,
}

const RP2350: u32 = 0xE48B_FF57;
const BELOW_RP2: &str = "the chip boots from the sector below";
const BELOW_SAMD: &str = "below lie the bootloader and the firmware's vector table";
const BEYOND_NRF: &str = "below lie the SoftDevice and the firmware's vector table, and above, the bootloader drops blocks or is erased";

static CHIPS: [Chip; 5] = [
    Chip::new("rp2040", 0xE48B_FF56, 4096, 0x1000_1000..0x1100_0000, BELOW_RP2),
    // The "absolute" family: the boot ROM moves those of the others into a partition.
    Chip::new("rp2350", RP2350, 4096, 0x1000_1000..0x1200_0000, BELOW_RP2),
    // Adafruit's bootloader starts at 0xF4000, and keeps ten pages below itself for the firmware's data.
    Chip::new("nrf52840", 0xADA5_2840, 4096, 0x2_8000..0xE_A000, BEYOND_NRF),
    // Firmware starts at 0x2000 and at 0x4000.
    Chip::new("samd21", 0x68ED_2B88, 256, 0x3000..0x4_0000, BELOW_SAMD),
    Chip::new("samd51", 0x5511_4460, 8192, 0x6000..0x10_0000, BELOW_SAMD),
];

impl Chip {
    const fn new(
        name: &'static str,
        id: u32,
        sector: u32,
        flash: Range<u64>,
        beyond: &'static str,
    ) -> Self {
        Self { name, id, sector, flash, beyond }
    }
}

impl Family {
    /// The number that each block of a UF2 file carries.
    pub(super) fn id(self) -> u32 {
        self.0
    }

    /// The families that have names, and whose addresses are checked.
    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        CHIPS.iter().map(|chip| chip.name)
    }

    /// What may go wrong, on some boards, with `len` bytes at an `address` that is allowed.
    pub(crate) fn caution(self, address: u32, len: usize) -> Option<String> {
        // For erratum E10, firmware images start with a block for the end of 16 MB. A smaller flash wraps.
        let chip = self.chip().filter(|chip| chip.id == RP2350)?;
        let (start, sector) = (u64::from(address), u64::from(chip.sector));
        let is_hit = |megabytes: &u64| {
            let end = 0x1000_0000 + (megabytes << 20);
            start < end && start + len as u64 > end - sector
        };
        let size = [1, 2, 4, 8, 16].into_iter().find(is_hit)?;
        Some(format!(
            "on a board with {size} MB of flash the model reaches the last sector, which flashing the firmware can wipe; move the slot down"
        ))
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
            Setting::FAMILY.refused(problem)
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
