//! Why a device could not be compared with the host, or given a model.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::settings::Core;

/// Why a device could not be compared with the host. Answers that differ are not errors: they are
/// counted in the [`Report`](super::Report).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Open { path: PathBuf, cause: io::Error },
    #[error("{} is not an ELF file for the {board} board; check --board", path.display())]
    NotFirmware { path: PathBuf, board: Core },
    #[error("cannot start {program}: {cause}; install QEMU, or run scripts/setup")]
    Emulator { program: String, cause: io::Error },
    #[error("the connection to the device was lost: {0}")]
    Lost(String),
    #[error(
        "timed out: the device did not reply within {0:?}; check that it runs the `harness` firmware for this board, and the port and baud rate"
    )]
    Silent(Duration),
    #[error(
        "timed out: the device stopped answering at row {row} (waited {waited:?}); it has hung or reset, or needs a longer --timeout"
    )]
    Hung { row: u64, waited: Duration },
    #[error("the firmware speaks another version of the protocol; rebuild it from this release")]
    Protocol,
    #[error(
        "the device has a different model: its checksum is {device:08x} and this file's is {host:08x}{}; flash this model and try again",
        fallback.as_ref().map(|why| format!(" (it uses its built-in model, as its slot was refused: {why})")).unwrap_or_default()
    )]
    DifferentModel { device: u32, host: u32, fallback: Option<String> },
    #[error("the device has RAM for {capacity} readings a row, and the model takes {needed}")]
    TooWide { capacity: usize, needed: usize },
    #[error("the device reports: {0}")]
    Device(String),
    #[error("row {row}: {cause}")]
    Row { row: u64, cause: tinytwin_runtime::Error },
    #[error("row {row}: {value} is not a whole number of 32 bits, so it cannot go as an integer")]
    NotInteger { row: u64, value: f32 },
    #[error(
        "the firmware answers, but does not take updates; flash one that does, such as the `update` example"
    )]
    NoSlots,
    #[error(
        "timed out: the device did not reply within {0:?}; check that its firmware takes updates, and the port and baud rate"
    )]
    NoUpdater(Duration),
    #[error(
        "nothing was sent: this model's classes have other names or another order than the device's, so the firmware would mistake one for another; pass --new-classes if it goes by their names"
    )]
    OtherClasses,
    #[error(
        "nothing was sent: the firmware is too old to say what its classes are; pass --new-classes once you have checked that this model has the same ones, in the same order"
    )]
    UnknownClasses,
    #[error("the device refused the update, and keeps its old model: {0}")]
    Refused(tinytwin_runtime::UpdateError),
    #[error(
        "a step of the update did not get through in {tries} tries; the device has its old model or the new one, so check the line and send it again"
    )]
    Interrupted { tries: usize },
}
