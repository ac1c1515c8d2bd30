// A tinytwin model. Written by tinytwin 0.1.0: export the model again rather than editing this file.
// It needs the `tinytwin-runtime` crate with its `int` and `window` features.

use tinytwin_runtime::{Aligned, Error, Model, Prediction, Reading};

/// The readings in a sample.
pub const CHANNELS: usize = 6;
/// The samples in a window.
pub const WINDOW: usize = 100;
/// The samples from one prediction to the next.
#[allow(dead_code)]
pub const HOP: usize = 50;
/// The samples in a second.
#[allow(dead_code)]
pub const SAMPLE_RATE: f32 = 50.0;
/// The readings in a window, sample after sample.
pub const FEATURES: usize = WINDOW * CHANNELS;
/// The readings that a stream keeps of a window.
pub const STREAM_LEN: usize = 300;
/// The number of classes.
pub const CLASSES: usize = 4;
/// The length of the scratch buffer.
pub const WORK_LEN: usize = 141;
/// The model file's checksum.
#[allow(dead_code)]
pub const CHECKSUM: u32 = 0x8ab33ac8;

/// The training data's columns, in the order that the readings must have.
#[allow(dead_code)]
#[rustfmt::skip]
pub static CHANNEL_NAMES: [&str; CHANNELS] = [
    "ax",
    "ay",
    "az",
    "wx",
    "wy",
    "wz",
];

/// What the model tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(dead_code, non_camel_case_types)]
#[allow(clippy::enum_variant_names, clippy::upper_case_acronyms)]
pub enum Class {
    /// `"ABD"`
    Abd = 0,
    /// `"ER"`
    Er = 1,
    /// `"PEN"`
    Pen = 2,
    /// `"ROW"`
    Row = 3,
}

#[allow(dead_code)]
#[rustfmt::skip]
impl Class {
    /// Every class, in the model's order.
    pub const ALL: [Self; CLASSES] = [
        Self::Abd,
        Self::Er,
        Self::Pen,
        Self::Row,
    ];

    /// The class with the best score.
    pub fn of(prediction: &Prediction<'_>) -> Self {
        // The fallback is never taken for this model; it keeps a panic out of the firmware.
        Self::ALL.get(prediction.class).copied().unwrap_or(Self::ALL[0])
    }

    /// The label, as the training data spelled it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Abd => "ABD",
            Self::Er => "ER",
            Self::Pen => "PEN",
            Self::Row => "ROW",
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

/// The model with the latest window of samples.
#[derive(Clone, Debug)]
#[allow(dead_code)]
pub struct Stream {
    stream: tinytwin_runtime::Stream<'static, STREAM_LEN>,
    work: [i32; WORK_LEN],
}

#[allow(dead_code)]
#[rustfmt::skip]
impl Stream {
    /// Checks the model's bytes. Do it once, at boot.
    pub fn new() -> Result<Self, Error> {
        let stream = tinytwin_runtime::Stream::new(&Model::from_bytes(BYTES)?)?;
        Ok(Self { stream, work: [0; WORK_LEN] })
    }

    /// Takes one sample. There is a prediction once the first window is full, then after every hop.
    pub fn push<R: Reading>(&mut self, sample: &[R; CHANNELS]) -> Result<Option<Prediction<'_>>, Error> {
        self.stream.push(sample, &mut self.work)
    }

    /// Forgets the samples so far. Call it after a gap, or at the start of each triggered capture.
    pub fn reset(&mut self) {
        self.stream.reset();
    }
}

/// The samples that an interrupt handler shares with the main loop: a window, and one hop more.
#[allow(dead_code)]
pub type Inbox = tinytwin_runtime::Inbox<450>;

#[allow(dead_code)]
#[rustfmt::skip]
impl Predictor {
    /// Empties `inbox`, and returns the end for an interrupt handler and the end for the main loop.
    pub fn split<'a>(&'a mut self, inbox: &'a mut Inbox) -> Result<(Sampler<'a>, Listener<'a>), Error> {
        let (sampler, listener) = inbox.split(&self.model)?;
        Ok((Sampler(sampler), Listener(listener, &mut self.work)))
    }
}

/// The end of an [`Inbox`] that takes samples.
#[derive(Debug)]
#[allow(dead_code)]
pub struct Sampler<'a>(tinytwin_runtime::Sampler<'a>);

#[allow(dead_code)]
impl Sampler<'_> {
    /// Takes one sample, and never predicts. True if it ends a window.
    pub fn push<R: Reading>(&mut self, sample: &[R; CHANNELS]) -> Result<bool, Error> {
        self.0.push(sample)
    }

    /// Starts a new window. Call it after a gap, or at the start of each triggered capture.
    pub fn reset(&mut self) {
        self.0.reset();
    }
}

/// The end of an [`Inbox`] that predicts.
#[derive(Debug)]
#[allow(dead_code)]
pub struct Listener<'a>(tinytwin_runtime::Listener<'a>, &'a mut [i32]);

#[allow(dead_code)]
impl Listener<'_> {
    /// Answers the latest window, if it is new. After `Error::Overrun`, carry on polling.
    pub fn poll(&mut self) -> Result<Option<Prediction<'_>>, Error> {
        self.0.poll(self.1)
    }
}

/// The model file. It stays in flash.
pub static BYTES: &[u8] = &FILE.0;

#[rustfmt::skip]
static FILE: Aligned<[u8; 888]> = Aligned(*b"\
    \x54\x54\x57\x02\x78\x03\x00\x00\x46\x20\x01\x01\x06\x00\x01\x02\x03\x04\x05\x08\x01\x58\x01\
    \x02\x33\xf2\x58\x01\x32\x10\xf1\x58\x21\x20\x11\x0f\x58\x41\x33\x20\xe4\x59\x21\x05\x67\xe2\
    \x59\x21\x75\x03\x25\xfc\x01\x18\x01\x61\x21\x32\x10\x1f\x02\x01\x02\x0f\x0a\x01\x1a\x01\xfc\
    \x02\x58\x01\x03\x12\x10\x02\x01\x02\x02\x1a\x01\xfc\x03\x20\x01\x28\x01\x58\x01\x23\x01\xf0\
    \xfc\x04\x08\x01\x58\x21\x20\x11\x11\x59\x01\x20\x45\xe0\x0a\x01\xfc\x05\x59\x01\x03\x42\x17\
    \x1a\x01\x2a\x01\xfd\x00\x18\x01\x58\x01\x03\x21\x08\x58\x01\xa5\x03\x18\x59\x21\x12\x00\xef\
    \x59\x21\x34\x01\x16\x0a\x01\x22\x01\x62\x01\x04\x56\x1b\xfd\x03\x18\x01\x28\x01\x58\x01\x04\
    \x32\xed\x58\x01\x70\xf1\x11\x58\x21\x05\x2d\x13\x58\x41\x33\x01\xf1\x58\x41\x33\x10\xe1\x58\
    \x41\x43\x02\x15\x59\x01\x05\x47\xec\x59\x22\x54\x10\x20\x62\x01\x13\x50\x19\xfe\x00\x01\x58\
    \x21\x70\x31\xf0\x59\x21\x01\x43\x27\xfe\x00\x02\x08\x01\xfe\x00\x05\x08\x01\xfe\x02\x05\x59\
    \x01\x00\x35\xe3\xfe\x03\x04\x08\x01\xfe\x04\x05\x08\x01\x58\x22\x30\x62\xea\x58\x41\x37\x01\
    \xe2\x59\x01\x10\x23\x19\xff\x00\x01\x08\x01\xff\x00\x02\x08\x01\x59\x03\x15\x00\xe4\xff\x00\
    \x05\x08\x01\x60\x01\xbe\x70\x1f\x59\x01\x46\x10\x1a\xff\x01\x02\x08\x01\xff\x01\x04\x08\x01\
    \x72\x04\x00\x00\x00\x48\x42\x6c\x05\x00\x00\xff\x0a\xbc\x38\x00\x40\x03\x0c\x01\x04\x01\x00\
    \x01\x02\x01\x09\x0b\x8b\x8c\x03\x36\x06\xf9\x80\x18\xb0\xe9\x01\x16\xf0\xc4\x0e\x41\x42\x44\
    \x00\x45\x52\x00\x50\x45\x4e\x00\x52\x4f\x57\x00\x0e\x64\x00\x32\x00\x06\x02\x0a\x0a\x0a\x09\
    \x09\x09\x00\x03\x15\x09\x00\x02\x61\x78\x01\x01\x79\x01\x01\x7a\x00\x02\x77\x78\x01\x01\x79\
    \x01\x01\x7a\xe8\x03\xfe\x07\x07\x07\x07\x08\x08\x00\x04\xfd\xfc\xfe\x00\x07\xfd\xfc\xff\x00\
    \x00\x07\xff\x07\x08\xff\x08\x00\x00\x02\x07\x07\x08\x08\xff\xff\x05\x01\x00\x07\x07\x07\x07\
    \x07\x08\x08\x08\x05\x07\x08\xfe\xff\x08\xff\xff\x07\x07\x08\xff\xfe\x08\xff\x04\x08\xfe\xff\
    \xbd\x15\x80\x0f\x80\x10\x00\x04\x80\x11\x00\x0b\x00\x00\x08\x00\x00\x00\xbd\x02\x5e\x01\x0f\
    \x12\x45\x00\x00\x02\x55\xff\xd3\xff\x11\xff\xe8\x02\x8b\x32\x80\x0e\x7d\x30\x80\x05\x00\x0f\
    \x39\x2c\x00\x05\x4f\xfd\x63\x2f\xfc\x0a\x00\x0a\x80\x02\x00\x0e\x00\x04\x77\x25\xb4\x02\x00\
    \x00\x4a\x01\xc1\x32\x00\x11\x00\x07\x00\x04\x00\x0a\x40\x0f\x00\x0c\x00\x0d\x00\x00\xe0\x01\
    \x00\x0c\x00\x00\x9a\x14\x87\x2b\x00\x10\xb3\x2d\x8a\x2e\x00\x07\x00\x09\x00\x06\xcd\x28\x19\
    \x15\x00\x0a\x78\x2c\x00\x01\x00\x06\xc3\x13\xc6\x2c\x92\x74\x83\x81\x84\x6c\x95\x82\x8f\x99\
    \xa3\xa6\x88\x92\x96\x86\x61\x78\x98\x7b\x82\x87\x85\x87\x7a\x57\x5e\x78\x96\x76\x94\x77\x72\
    \x61\x78\x31\x92\x6e\x93\xa2\x65\x6b\x8a\x68\xa2\xa4\x7a\x95\xa0\x8e\x84\x97\x8e\x86\x79\x7b\
    \x82\xa9\x80\x5e\x78\x72\xa2\x8e\xad\x75\x74\x8d\x6a\x6e\xa2\x5d\x9e\x81\x68\xa2\x6a\x4c\x83\
    \x7b\x62\x5d\x70\xa0\x70\x69\x90\x76\x7d\x7a\x7d\x5e\x7d\x94\x67\x97\x98\xc7\xa6\x5f\x78\x79\
    \x7a\x92\x6e\x7e\x84\x89\x6f\x72\x74\xa6\x6d\xa3\xa0\x66\x73\x8f\x86\x71\x9e\x9b\x7b\x86\x82\
    \x86\x7a\x68\x7b\x8d\x94\x72\x8d\x5a\xab\x71\xc0\x6a\x71\x7c\x70\x82\x54\x2a\x35\x7d\x8c\x8a\
    \x98\x6c\x6e\x94\x85\x58\x78\x84\x71\x75\x94\x80\x75\xa9\x87\x97\x66\x98\x6a\x78\x89\x67\x7d\
    \x8a\xa2\x77\x8f\xc3\x6f\x8f\x73\x8f\xa1\x66\x6d\x80\x6b\x70\x4c\x95\x9c\x90\xa4\x8a\x39\x62\
    \xa4\xbb\x31\x71\x8f\xbe\xc6\x64\xad\x52\xa8\xb5\xb8\xb0\x50\x8b\x95\xab\x97\x79\xb3\x60\x32\
    \x8a\xb3\xb6\xb4\xff\x29\x56\xd4\x89\xbf\x3f\x97\xab\xa5\x93\xb1\xa1\xa9\x96\xa2\xa6\xa6\xae\
    \x5e\x75\x56\x67\xce\x45\xce\x1f\x6a\x9c\x72\x84\x66\x92\x71\x70\x71\xef\x64\x73\x71\x79\x77\
    \x6c\xc0\x71\x73\x69\x6f\x68\x72\x6a\xa2\x78\x9a\x72\x7c\x80\x89\xdc\x01\x7a\xbf\xbd\x7f\x7f\
    \x7c\x8e\x65\x01\xb9\xff\x18\x00\x02\xfc\xc8\x3a\xb3\x8a\
");
