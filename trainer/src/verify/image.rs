//! What a firmware's ELF file says about it.

use std::path::Path;

use object::SectionKind::{Data, ReadOnlyData, ReadOnlyString, Text};
use object::{Architecture, Object, ObjectSection};

use super::Error;
use crate::settings::Core;

/// The bytes of code and constants in an ELF file, apart from unwinding tables. Fails if the file
/// is not for `board`'s architecture.
pub fn flash_bytes(path: &Path, board: Core) -> Result<u64, Error> {
    let bytes = read(path)?;
    let architecture = if board == Core::Rv32 { Architecture::Riscv32 } else { Architecture::Arm };
    let file = object::File::parse(&*bytes).ok().filter(|file| file.architecture() == architecture);
    let file = file.ok_or_else(|| Error::NotFirmware { path: path.into(), board })?;
    let stored = file.sections().filter(|section| {
        matches!(section.kind(), Text | Data | ReadOnlyData | ReadOnlyString)
            && !section.name().is_ok_and(|name| name.starts_with(".eh_frame"))
    });
    Ok(stored.map(|section| section.size()).sum())
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|cause| Error::Open { path: path.into(), cause })
}
