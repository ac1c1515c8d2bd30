//! What the tests ask of either runtime, and the models that they give it.

use std::cell::RefCell;

use tinytwin_runtime::internal::format;
use tinytwin_runtime::{Heard, Model, UpdateError, include_model};

use crate::nor::{Geometry, Nor};
use crate::{c_twin, rust_twin};

/// Four models of the same four readings.
pub static IRISES: [&[u8]; 4] = [
    include_model!("../golden/twin.model"),
    include_model!("../golden/paper-polynomial.model"),
    include_model!("../golden/f32.model"),
    include_model!("../golden/paper-linear.model"),
];

/// With the 452-byte model, the first has a sector that is shared with the seal, and the last has only one.
pub const GEOMETRIES: [Geometry; 5] = [
    Geometry { write: 1, sector: 64, unit: 16, slot: 512 },
    Geometry { write: 4, sector: 128, unit: 16, slot: 1024 },
    Geometry { write: 8, sector: 256, unit: 32, slot: 768 },
    Geometry { write: 32, sector: 1024, unit: 64, slot: 2048 },
    Geometry { write: 256, sector: 4096, unit: 256, slot: 4096 },
];

/// The bytes of a piece on the wire.
pub const PIECE_LEN: usize = 60;

thread_local! {
    /// The flash of this thread's device.
    pub static FLASH: RefCell<Nor> = RefCell::new(Nor::new(GEOMETRIES[0], 0));
}

pub fn flash() -> Nor {
    FLASH.with_borrow(Nor::clone)
}

/// What the firmware has.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Means {
    pub work: usize,
    pub readings: usize,
    /// 0 for rows.
    pub stream: usize,
    /// 0 for any number.
    pub classes: usize,
    pub declines: bool,
}

pub const FOUR: Means = Means { work: 400, readings: 4, stream: 0, classes: 0, declines: false };

pub type Outcome<T = ()> = Result<T, UpdateError>;

pub trait Firmware {
    /// The checksum of the model that it then runs.
    fn load(&mut self) -> Outcome<u32>;
    fn begin(&mut self, len: usize) -> Outcome;
    fn write(&mut self, piece: &[u8]) -> Outcome;
    fn finish(&mut self) -> Outcome;
    /// These two use the same flash as a store of bytes.
    fn save(&mut self, bytes: &[u8]) -> Outcome;
    fn saved(&mut self) -> Option<Vec<u8>>;
    /// `output` gets the reply, or the request if that is passed on.
    fn receive(&mut self, byte: u8, output: &mut Vec<u8>) -> Heard;

    fn update(&mut self, file: &[u8]) -> Outcome {
        self.begin(file.len())?;
        file.chunks(37).try_for_each(|piece| self.write(piece))?;
        self.finish()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Twin {
    Rust,
    RustWithACopy,
    C,
}

pub const TWINS: [Twin; 3] = [Twin::Rust, Twin::RustWithACopy, Twin::C];

impl Twin {
    /// Starts with nothing but what [`FLASH`] holds.
    pub fn start(self, means: Means) -> Outcome<Box<dyn Firmware>> {
        match self {
            Self::Rust => rust_twin::start(means, false),
            Self::RustWithACopy => rust_twin::start(means, true),
            Self::C => c_twin::start(means),
        }
    }

    /// Starts and loads.
    pub fn boot(self, means: Means) -> (Box<dyn Firmware>, Outcome<u32>) {
        let mut firmware = self.start(means).unwrap();
        let loaded = firmware.load();
        (firmware, loaded)
    }

    /// Gives a new device these models, one after another.
    pub fn having(self, geometry: Geometry, means: Means, files: &[&[u8]]) -> Box<dyn Firmware> {
        FLASH.set(Nor::new(geometry, 0xFF));
        let (mut firmware, loaded) = self.boot(means);
        assert_eq!(loaded, Err(UpdateError::Empty));
        for file in files {
            firmware.update(file).unwrap();
            assert_eq!(firmware.load(), Ok(checksum(file)));
        }
        firmware
    }
}

pub fn checksum(file: &[u8]) -> u32 {
    u32::from_le_bytes(*file.last_chunk().unwrap())
}

pub fn model(file: &[u8]) -> Model<'_> {
    Model::from_bytes(file).unwrap()
}

/// Words, and then their CRC-32.
pub fn with_crc(words: &[u32]) -> Vec<u8> {
    let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    [&bytes[..], &format::checksum(&bytes).to_le_bytes()].concat()
}
