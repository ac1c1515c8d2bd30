//! The model alone, addressed to a flash slot.

use ihex::Record;

use super::family::{Chip, Family};
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::model::Model;

const HEX_RECORD: usize = 16;
const UF2_PAYLOAD: usize = 256;
const UF2_BLOCK: usize = 512;
const UF2_START: [u32; 2] = [0x0A32_4655, 0x9E5D_5157];
const UF2_END: u32 = 0x0AB1_6F30;
const UF2_HAS_FAMILY: u32 = 0x2000;

/// What an address must be a multiple of, and why.
struct Alignment {
    bytes: u32,
    reason: &'static str,
}

const WORDS: Alignment = Alignment { bytes: 4, reason: "the runtime reads whole words" };
const UF2_BLOCKS: Alignment =
    Alignment { bytes: UF2_PAYLOAD as u32, reason: "bootloaders skip other blocks" };

/// The model as Intel HEX, starting at `address`. With a `family`, the address is checked against
/// that chip's flash.
pub fn intel_hex(model: &Model, address: u32, family: Option<Family>) -> Result<String, Error> {
    let mut bytes = model.as_bytes();
    check(address, bytes.len(), family, WORDS)?;
    let (mut records, mut at) = (Vec::new(), address);
    while !bytes.is_empty() {
        if at == address || at as u16 == 0 {
            records.push(Record::ExtendedLinearAddress((at >> 16) as u16));
        }
        // Records end at multiples of 16, so none crosses a 64 KB boundary.
        let (value, rest) = bytes.split_at(bytes.len().min(HEX_RECORD - at as usize % HEX_RECORD));
        records.push(Record::Data { offset: at as u16, value: value.into() });
        (bytes, at) = (rest, at.wrapping_add(value.len() as u32));
    }
    records.push(Record::EndOfFile);
    Ok(ihex::create_object_file_representation(&records).expect("short records, then one end"))
}

/// The model as a UF2 file for a bootloader's USB drive, starting at `address`.
pub fn uf2(model: &Model, address: u32, family: Family) -> Result<Vec<u8>, Error> {
    let payloads = model.as_bytes().chunks(UF2_PAYLOAD);
    let (count, size) = (payloads.len() as u32, UF2_PAYLOAD as u32);
    check(address, model.as_bytes().len(), Some(family), UF2_BLOCKS)?;
    let mut file = Vec::new();
    for (number, payload) in (0..).zip(payloads) {
        let fields = [UF2_HAS_FAMILY, address + number * size, size, number, count, family.id()];
        let mut block: Vec<u8> =
            UF2_START.into_iter().chain(fields).flat_map(u32::to_le_bytes).collect();
        let payload_end = block.len() + UF2_PAYLOAD;
        block.extend(payload);
        block.resize(payload_end, 0xFF);
        block.resize(UF2_BLOCK - 4, 0);
        file.extend(block.into_iter().chain(UF2_END.to_le_bytes()));
    }
    Ok(file)
}

/// Refuses an address at which the model would be lost, or would destroy its neighbour.
fn check(
    address: u32,
    len: usize,
    family: Option<Family>,
    format_alignment: Alignment,
) -> Result<(), Error> {
    let refuse = |problem| Err(Setting::ADDRESS.refused(problem));
    let chip = family.and_then(Family::chip);
    let sectors =
        |chip: &Chip| Alignment { bytes: chip.sector, reason: "this chip erases whole sectors" };
    let Alignment { bytes: alignment, reason } = chip.map_or(format_alignment, sectors);
    let flash = chip.map_or(0..1 << 32, |chip| chip.flash.clone());
    if u64::from(address) < flash.start || u64::from(address) + len as u64 > flash.end {
        let (start, end) = (flash.start, flash.end);
        let why = chip.map(|chip| format!(" ({})", chip.beyond)).unwrap_or_default();
        return refuse(format!(
            "{address:#x} does not put the model's {len} bytes between {start:#x} and {end:#x}{why}; give the slot's address from the firmware's linker script"
        ));
    }
    if !address.is_multiple_of(alignment) {
        let below = address - address % alignment;
        return refuse(format!(
            "{address:#x} is not aligned: {reason}, so it must be a multiple of {alignment}, such as {below:#x}"
        ));
    }
    Ok(())
}
