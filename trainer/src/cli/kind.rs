//! The kinds of file that the commands write, and how to tell one from a file of the user's own.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use ihex::Record;
use memchr::memmem;
use tinytwin_runtime::internal::format::{HEADER_LEN, MAGIC};

use super::operations::Format;

/// More than any report or flash image takes. A model or source file is known by its start.
const MAX_READ: u64 = 16 << 20;

// How outputs begin or end. A later release may add to these, but must still know the old ones.
const C_START: &[u8] = b"/* A tinytwin model and the code that runs it";
const RUST_START: &[u8] = b"// A tinytwin model. Written by tinytwin ";
const ZIP_START: &[u8] = b"PK\x03\x04";
const ARDUINO_MARK: &[u8] = b"/library.properties# An Arduino library that tinytwin wrote.";
const REPORT_START: &[u8] = b"<!doctype html>";
const REPORT_FOOTER: &[u8] = b"<footer>tinytwin ";

const UF2_START: &[u8] = b"UF2\n";
const UF2_BLOCK: usize = 512;
const UF2_PAYLOAD: std::ops::Range<usize> = 32..288;

#[derive(Clone, Copy)]
pub enum Kind {
    Model,
    Report,
    Export(Format),
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "a tinytwin model",
            Self::Report => "a tinytwin report",
            Self::Export(Format::Rust) => "a Rust module that tinytwin wrote",
            Self::Export(Format::C) => "a C header that tinytwin wrote",
            Self::Export(Format::Arduino) => "an Arduino library that tinytwin wrote",
            Self::Export(Format::Hex) => "a HEX image of a model alone",
            Self::Export(Format::Uf2) => "a UF2 image of a model alone",
        }
    }

    /// Whether the file is an older output of this kind.
    pub fn matches(self, path: &Path) -> io::Result<bool> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_READ).read_to_end(&mut bytes)?;
        let is_marked =
            |start, mark| bytes.starts_with(start) && memmem::find(&bytes, mark).is_some();
        Ok(match self {
            Self::Model => model_len(&bytes).is_some(),
            Self::Report => is_marked(REPORT_START, REPORT_FOOTER),
            Self::Export(Format::Rust) => bytes.starts_with(RUST_START),
            Self::Export(Format::C) => bytes.starts_with(C_START),
            Self::Export(Format::Arduino) => is_marked(ZIP_START, ARDUINO_MARK),
            Self::Export(Format::Hex) => is_model_alone(hex_flash(&bytes), 1),
            Self::Export(Format::Uf2) => is_model_alone(uf2_flash(&bytes), UF2_PAYLOAD.len()),
        })
    }
}

/// The length in the header, if this is a model of any version, whole or damaged.
fn model_len(bytes: &[u8]) -> Option<usize> {
    let header = &bytes[..bytes.len().min(HEADER_LEN)];
    let length = header.get(4..).and_then(|field| field.try_into().ok()).map(u32::from_le_bytes);
    let length = length.unwrap_or(0) as usize;
    // A table's first column may be called TTW, but no text has a version and a length after that.
    let is_binary =
        header.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    let intact = header.iter().zip(MAGIC).filter(|&(&byte, magic)| byte == magic).count();
    let is_model = match MAGIC.len() - intact {
        0 => is_binary,
        // One damaged byte is forgiven if the length is right.
        1 => length == bytes.len(),
        _ => false,
    };
    is_model.then_some(length)
}

/// Tells an export from the user's firmware, which comes in the same formats and may hold a model.
fn is_model_alone(flash: Option<Vec<u8>>, padded_to: usize) -> bool {
    let Some(flash) = flash else { return false };
    model_len(&flash).is_some_and(|length| flash.len() <= length.next_multiple_of(padded_to))
}

fn hex_flash(file: &[u8]) -> Option<Vec<u8>> {
    let mut flash = Vec::new();
    for record in ihex::Reader::new(str::from_utf8(file).ok()?) {
        if let Record::Data { value, .. } = record.ok()? {
            flash.extend(value);
        }
    }
    Some(flash)
}

fn uf2_flash(file: &[u8]) -> Option<Vec<u8>> {
    let payloads = file
        .chunks(UF2_BLOCK)
        .map(|block| block.get(UF2_PAYLOAD).filter(|_| block.starts_with(UF2_START)));
    Some(payloads.collect::<Option<Vec<_>>>()?.concat())
}
