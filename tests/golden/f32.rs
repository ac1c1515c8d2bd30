// A tinytwin model. Written by tinytwin 0.1.0: export the model again rather than editing this file.
// It needs the `tinytwin-runtime` crate with its `f32` feature.

use tinytwin_runtime::{Aligned, Error, Model, Prediction, Reading};

/// The readings in an input.
pub const FEATURES: usize = 4;
/// The number of classes.
pub const CLASSES: usize = 3;
/// The length of the scratch buffer.
pub const WORK_LEN: usize = 11;
/// The model file's checksum.
#[allow(dead_code)]
pub const CHECKSUM: u32 = 0xc1c7e74e;

/// The training data's columns, in the order that the readings must have.
#[allow(dead_code)]
#[rustfmt::skip]
pub static FEATURE_NAMES: [&str; FEATURES] = [
    "sepal_length",
    "sepal_width",
    "petal_length",
    "petal_width",
];

/// What the model tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(dead_code, non_camel_case_types)]
#[allow(clippy::enum_variant_names, clippy::upper_case_acronyms)]
pub enum Class {
    /// `"setosa"`
    Setosa = 0,
    /// `"versicolor"`
    Versicolor = 1,
    /// `"virginica"`
    Virginica = 2,
}

#[allow(dead_code)]
#[rustfmt::skip]
impl Class {
    /// Every class, in the model's order.
    pub const ALL: [Self; CLASSES] = [
        Self::Setosa,
        Self::Versicolor,
        Self::Virginica,
    ];

    /// The class with the best score.
    pub fn of(prediction: &Prediction<'_>) -> Self {
        // The fallback is never taken for this model; it keeps a panic out of the firmware.
        Self::ALL.get(prediction.class).copied().unwrap_or(Self::ALL[0])
    }

    /// The label, as the training data spelled it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Setosa => "setosa",
            Self::Versicolor => "versicolor",
            Self::Virginica => "virginica",
        }
    }
}

impl core::fmt::Display for Class {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(self.name())
    }
}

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

    /// The class of raw readings. It fails only if one is NaN or infinite.
    pub fn predict<R: Reading>(&mut self, readings: &[R; FEATURES]) -> Result<Class, Error> {
        Ok(Class::of(&self.run(readings)?))
    }

    /// The whole answer, with its probabilities and whether the input is unfamiliar.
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
static FILE: Aligned<[u8; 368]> = Aligned(*b"\
    \x54\x54\x57\x01\x70\x01\x00\x00\x04\x04\x06\x01\x03\x00\x01\x00\x00\x80\x3f\x00\x00\x00\x00\
    \x36\x08\x96\xb3\x06\xf9\x9e\x01\x1e\xd6\x01\x1b\x73\x65\x74\x6f\x73\x61\x00\x76\x65\x72\x73\
    \x69\x63\x6f\x6c\x6f\x72\x00\x76\x69\x72\x67\x69\x6e\x69\x63\x61\x00\x00\x2b\x01\x00\x0c\x73\
    \x65\x70\x61\x6c\x5f\x6c\x65\x6e\x67\x74\x68\x06\x05\x77\x69\x64\x74\x68\x00\x0c\x70\x65\x74\
    \x61\x6c\x5f\x6c\x65\x6e\x67\x74\x68\x06\x05\x77\x69\x64\x74\x68\xfe\x01\x00\x00\x9a\x99\xb9\
    \x40\x31\x0c\xc3\x3e\x00\x00\x40\x40\x24\x49\x12\x3f\x9a\x99\x89\x40\x0f\x3e\x78\x3e\x66\x66\
    \xa6\x3f\xaa\xaa\x2a\x3f\xfa\x56\x38\x40\x03\xe2\x68\x40\x5f\xde\x23\x40\xf5\xfa\xfe\x3f\x6c\
    \xe1\x22\x48\x51\xaa\x2f\x48\x6e\x91\x6e\xc9\xed\x05\x47\x3f\x02\xda\xab\xbe\xdb\xb1\x3b\x3f\
    \x6e\x8c\x95\x3f\x0e\xa1\x13\x3e\xb6\xf5\x5a\x4a\x20\x54\xd8\xca\xdf\xc6\x5f\x48\x0c\xdc\x78\
    \x3f\x0a\x6c\x2a\xbe\x53\x1a\xb5\x3a\x30\xca\x13\x3e\x36\x58\x12\x3e\x4a\x42\x2b\x49\x71\x90\
    \x99\x4a\x59\x95\xd1\xca\x73\xc3\x28\xbf\x01\x77\x3f\x3f\x7e\x9d\xd7\xbf\x13\xac\xa6\xbf\x52\
    \x73\x12\x3e\xc2\x67\x10\x49\xbc\xc4\x14\xca\xa8\xab\x96\x49\x19\xc6\xfb\xbd\xe0\xe3\xd9\x3d\
    \x5a\xd3\x41\x3f\xdf\x11\x80\x3f\x9f\x28\x1e\x3e\xe6\x12\x3f\xca\x78\x7e\x41\x4a\x49\x7a\x1f\
    \x4a\xf3\xea\x17\x40\x6c\x9b\xea\x3f\x1b\x56\xc3\x3f\x88\xf9\x89\x3f\x50\x47\x16\x3e\xaa\x8c\
    \xd8\xc8\x84\xa1\x07\xc9\x5a\x5e\xcc\x49\x29\x8a\x81\x3f\x55\x04\x7d\xbf\x47\x53\x37\x3f\x4b\
    \xe7\xa3\x3e\xb2\x2b\x10\x3e\xa0\x56\x0b\xca\x3d\x69\x83\xc7\x7f\x15\x7f\x4a\x4e\xe7\xc7\xc1\
");
