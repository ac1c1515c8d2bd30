// A tinytwin model. Written by tinytwin 0.1.0: export the model again rather than editing this file.
// It needs the `tinytwin-runtime` crate with its `int` feature.

use tinytwin_runtime::{Aligned, Error, Model, Prediction, Reading};

/// The readings in an input.
pub const FEATURES: usize = 5;
/// The length of the scratch buffer.
pub const WORK_LEN: usize = 25;
/// The model file's checksum.
#[allow(dead_code)]
pub const CHECKSUM: u32 = 0x6c0feb62;

/// The model with its scratch buffer.
#[derive(Clone, Debug)]
#[allow(dead_code)]
pub struct Predictor {
    model: Model<'static>,
    work: [i32; WORK_LEN],
}

#[allow(dead_code)]
#[rustfmt::skip]
impl Predictor {
    /// Checks the model's bytes. Do it once, at boot.
    pub fn new() -> Result<Self, Error> {
        Ok(Self { model: Model::from_bytes(BYTES)?, work: [0; WORK_LEN] })
    }

    /// The estimate for raw readings. It fails only if one is NaN or infinite.
    pub fn predict<R: Reading>(&mut self, readings: &[R; FEATURES]) -> Result<f32, Error> {
        Ok(self.run(readings)?.value().unwrap_or(f32::NAN))
    }

    /// The whole answer, with whether the input is unfamiliar.
    pub fn run<R: Reading>(&mut self, readings: &[R; FEATURES]) -> Result<Prediction<'_>, Error> {
        self.model.predict(readings, &mut self.work)
    }

    /// Checks that this device computes what the workstation did.
    pub fn self_test(&mut self) -> Result<(), Error> {
        self.model.self_test(&mut self.work)
    }
}

/// The model file. It stays in flash.
pub static BYTES: &[u8] = &FILE.0;

#[rustfmt::skip]
static FILE: Aligned<[u8; 170]> = Aligned(*b"\
    \x54\x54\x57\x01\xaa\x00\x00\x00\x05\x05\x0c\x02\xcb\xa1\xfb\x42\x00\x00\x01\x02\x02\x07\x0b\
    \xe0\x20\xd1\x38\x04\x97\xe7\x17\xed\x68\xff\xff\x7f\xf8\x34\x00\x00\x00\x05\x02\xf3\xd9\xfa\
    \x03\x76\xfd\x07\x0d\x07\x0f\xe1\x00\xb3\x02\x40\x03\xc0\x1b\xa2\x00\xa1\x4b\x5b\x13\x71\xa2\
    \x6a\x64\x8c\x74\xbe\x7e\x88\x67\x8b\x8a\x9d\x94\x69\xda\xff\x6f\xb9\x9e\x7e\xd5\x6d\x6d\x97\
    \x77\x6e\x8d\x9e\x82\x88\x73\x99\x82\x6b\xc3\xae\x70\x6f\x6a\x7a\x67\x6e\x64\x68\x76\x65\xb4\
    \x6a\x6d\xb5\x82\x91\x92\x7c\xa0\x61\x91\x8c\xa1\xcf\x9b\x8f\x90\x8d\x8e\x95\x8c\x8d\x8a\x94\
    \x8e\x99\x85\x10\x0c\x70\x87\xae\xff\xef\x56\x64\x53\x94\x4a\xd6\xba\xdd\x15\xa3\x80\x67\x06\
    \x8c\x0f\x5d\xb2\xff\x62\xeb\x0f\x6c\
");
