// A tinytwin model. Written by tinytwin 0.1.0: export the model again rather than editing this file.
// It needs the `tinytwin-runtime` crate with its `int` feature.

use tinytwin_runtime::{Aligned, Error, Model, Prediction, Reading};

/// The readings in an input.
pub const FEATURES: usize = 4;
/// The number of classes.
pub const CLASSES: usize = 3;
/// The length of the scratch buffer.
pub const WORK_LEN: usize = 28;
/// The model file's checksum.
#[allow(dead_code)]
pub const CHECKSUM: u32 = 0xb3066d9d;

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
static FILE: Aligned<[u8; 198]> = Aligned(*b"\
    \x54\x54\x57\x01\xc6\x00\x00\x00\x04\x04\x06\x00\x03\x00\x00\x00\x01\x02\x06\x0d\x20\xf8\x70\
    \x37\x05\xa2\x80\x0d\x85\x96\x01\x0e\x75\x59\x1b\x73\x65\x74\x6f\x73\x61\x00\x76\x65\x72\x73\
    \x69\x63\x6f\x6c\x6f\x72\x00\x76\x69\x72\x67\x69\x6e\x69\x63\x61\x00\x00\x05\x02\xe3\x62\x88\
    \x13\x7b\x09\x2e\x18\x22\x0a\x5f\xb5\x2d\x6a\x49\xa4\x3f\x4e\x7e\x5c\x6f\x73\x82\x65\x93\xa2\
    \x8c\xa4\x86\x93\x58\x80\x3f\x48\x7e\xff\x42\x53\xba\xba\xba\xba\xba\xba\x9c\xa3\x6c\x8a\x4a\
    \x6f\x9f\xa5\x6a\x8a\x46\x6e\x4b\x06\xe0\x5e\xe6\x90\x43\x01\xe4\x5e\xf0\x92\x91\xcd\x3a\x93\
    \x5d\x84\x93\xcf\x38\x93\x5a\x84\x65\xaf\x58\x75\x20\x8f\x4a\x9c\xa3\xc2\x8c\x94\xdc\x31\xfb\
    \xff\x83\x46\x79\x80\xfb\x47\x62\xf8\x1c\xdf\x5b\x08\xb3\xf3\xf9\xbd\xcd\x66\x2f\x12\xe4\x00\
    \xdd\xff\x1b\x01\x18\x00\x1b\x00\x28\xff\x9d\x6d\x06\xb3\
");
