// A tinytwin model. Written by tinytwin 0.1.0: export the model again rather than editing this file.
// It needs the `tinytwin-runtime` crate with its `int`, `window` and `anomaly` features.

use tinytwin_runtime::{Aligned, Error, Model, Prediction, Reading};

/// The readings in a sample.
pub const CHANNELS: usize = 2;
/// The samples in a window.
pub const WINDOW: usize = 128;
/// The samples from one prediction to the next.
#[allow(dead_code)]
pub const HOP: usize = 128;
/// The readings in a window, sample after sample.
pub const FEATURES: usize = WINDOW * CHANNELS;
/// The readings that a stream keeps of a window.
pub const STREAM_LEN: usize = 256;
/// The length of the scratch buffer.
pub const WORK_LEN: usize = 216;
/// The model file's checksum.
#[allow(dead_code)]
pub const CHECKSUM: u32 = 0xd54061bb;

/// The training data's columns, in the order that the readings must have.
#[allow(dead_code)]
#[rustfmt::skip]
pub static CHANNEL_NAMES: [&str; CHANNELS] = [
    "vibration",
    "current",
];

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

    /// The score of raw readings, which are an anomaly above 1. It fails only if one is NaN or infinite.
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
pub type Inbox = tinytwin_runtime::Inbox<512>;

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

/// Names what is most out of line in an answer.
#[derive(Clone, Debug)]
#[allow(dead_code)]
pub struct Causes(Model<'static>);

#[allow(dead_code)]
impl Causes {
    /// Checks the model's bytes. Do it once, at boot.
    pub fn new() -> Result<Self, Error> {
        Model::from_bytes(BYTES).map(Self)
    }

    /// The channel, and what was measured of it.
    pub fn of(&self, answer: &Prediction<'_>) -> Option<tinytwin_runtime::Cause> {
        self.0.cause(answer)
    }
}

/// The model file. It stays in flash.
pub static BYTES: &[u8] = &FILE.0;

#[rustfmt::skip]
static FILE: Aligned<[u8; 830]> = Aligned(*b"\
    \x54\x54\x57\x02\x3e\x03\x00\x00\x46\x64\x00\x00\x02\x00\x01\x00\x01\x08\x01\x30\x01\x40\x48\
    \x00\x00\x01\x00\x48\x01\x00\x05\x00\x48\x05\x00\x0a\x00\x48\x0a\x00\x12\x00\x48\x12\x00\x1a\
    \x00\x48\x1a\x00\x25\x00\x48\x25\x00\x31\x00\x48\x31\x00\x40\x00\xfc\x01\x00\x01\x08\x01\x30\
    \x01\x40\x48\x00\x00\x01\x00\x48\x01\x00\x05\x00\x48\x05\x00\x0a\x00\x48\x0a\x00\x12\x00\x48\
    \x12\x00\x1a\x00\x48\x1a\x00\x25\x00\x48\x25\x00\x31\x00\x48\x31\x00\x40\x00\x41\x03\x00\x16\
    \x1f\x05\x00\x18\x18\x15\x02\x00\x00\x00\x00\x00\x00\x01\x02\x01\x06\x07\x00\x00\x80\x3a\x01\
    \xb9\xff\x1f\x00\xff\xff\x7f\x7e\x22\x00\x00\x08\x80\x00\x80\x00\x02\x00\x06\x04\x15\x09\x00\
    \x09\x76\x69\x62\x72\x61\x74\x69\x6f\x6e\x00\x07\x63\x75\x72\x72\x65\x6e\x74\x84\x05\xfc\xfb\
    \x02\xfd\xfb\xfa\xfb\xfb\xfb\xfc\xfc\xfc\xf7\xfc\x04\x00\xfb\xfb\xfc\xfc\xfc\xfc\xfc\xfc\xfe\
    \xff\x83\x03\x30\x00\x96\x01\x8e\x03\x39\x02\xd9\x03\xed\x03\xc2\x03\x93\x07\x9f\x07\xae\x07\
    \x32\x00\xbe\x04\xe0\x03\x03\x14\x85\x02\xdf\x02\xca\x05\x06\x06\x03\x06\x0c\x06\x1b\x06\x29\
    \x06\x8a\xa4\x9e\x82\x87\xcf\xc8\xd9\xa5\x8e\xbd\xba\xba\x8f\xaf\x91\xe2\xf7\x87\x86\x8b\x90\
    \x8d\x8b\x6a\x80\x7e\x79\x88\x80\x85\x8b\x81\x7e\x7b\x7c\x80\x7f\x76\x91\x83\x7d\x74\x80\x7f\
    \x7e\x80\x84\x7f\x65\xa0\x9d\x5a\x64\x6a\x69\x76\x6d\x6a\x68\x77\x68\x89\x85\x76\x65\x69\x67\
    \x67\x69\x68\x6b\x98\x80\x80\x7a\x8e\x80\x7f\x8d\x81\x7f\x7a\x7f\x80\x81\x8e\x88\x85\x81\x7e\
    \x7f\x7c\x82\x84\x83\x8b\x8a\x80\x81\x7f\x87\x8c\x80\x9a\x94\x8e\x8c\x9b\x8c\x7a\x7d\x8e\x8c\
    \x8a\x8a\x8c\x8d\x8b\x8e\x88\x8a\x7f\x80\x83\x87\x89\x80\x9a\x91\x8c\x90\x9b\x8c\x9b\x94\x87\
    \x84\x89\x89\x89\x8b\x91\x8f\x69\x80\x7f\x7c\x8e\x80\x7e\x8d\x7f\x7f\x80\x80\x80\x7f\x83\x72\
    \x86\x83\x80\x81\x7d\x80\x80\x7f\x82\x66\x9a\x9d\x77\x63\x63\x6a\x7a\x67\x66\x6b\x77\x68\x78\
    \x83\x7d\x63\x64\x68\x6e\x65\x65\x6c\x8e\x80\x80\x7c\x8b\x80\x83\x8c\x81\x83\x82\x81\x80\x7f\
    \x6d\x76\x85\x83\x80\x7f\x7d\x81\x7f\x80\x82\x65\xa1\xa0\x64\x61\x65\x65\x76\x6f\x69\x69\x77\
    \x67\x72\x74\x6c\x6b\x69\x6b\x69\x6a\x67\x67\x9c\x80\x80\x7c\x8d\x80\x7f\x8d\x7f\x81\x83\x82\
    \x80\x7f\x7b\x72\x78\x7d\x7f\x7f\x83\x80\x7e\x7e\x75\x8a\x7f\x80\x7b\x87\x8a\x81\x99\x92\x8c\
    \x8e\x9b\x8b\x7a\x79\x86\x89\x8b\x8c\x89\x8c\x8c\x8a\x81\x66\xa0\x9d\x74\x64\x69\x66\x75\x6d\
    \x69\x6a\x77\x67\x87\x8d\x68\x68\x67\x64\x67\x68\x6a\x6b\x81\x65\x9d\x9c\x6d\x65\x6a\x69\x75\
    \x6e\x61\x66\x77\x69\x9d\x93\x6f\x6a\x6a\x67\x62\x6b\x6f\x6c\x73\x8a\x80\x7f\x89\x87\x8b\x7c\
    \x9a\x91\x8a\x8e\x9b\x8d\x85\x70\x96\x8f\x91\x8a\x8c\x8d\x8f\x8c\x81\x80\x7d\x7d\x84\x80\x83\
    \x8e\x82\x7f\x85\x7f\x80\x80\x7f\x8b\x7c\x7b\x7f\x7d\x7e\x81\x85\x81\x7f\x66\xa1\x9e\x73\x64\
    \x67\x69\x74\x6f\x6a\x6b\x77\x67\x79\x7d\x75\x68\x6b\x66\x68\x6a\x69\x68\x67\x80\x7f\x7b\x8c\
    \x80\x82\x8c\x80\x81\x80\x7f\x80\x80\x8e\x8a\x7e\x7d\x7f\x7c\x81\x84\x80\x83\x65\x80\x80\x79\
    \x8d\x80\x78\x8c\x80\x7c\x7a\x7e\x80\x7f\x5c\x5d\x83\x85\x7d\x82\x80\x7f\x7e\x7d\x7f\x66\x9e\
    \x9d\x64\x63\x67\x6d\x74\x72\x67\x67\x77\x64\x7c\x96\x5d\x65\x67\x64\x61\x62\x66\x6a\x7e\x65\
    \xa3\xa0\x74\x5e\x69\x68\x72\x6c\x6e\x68\x77\x66\x57\x6d\x7a\x6a\x5f\x6c\x66\x6a\x66\x64\x7c\
    \x8a\x7f\x80\x7f\x87\x8a\x7e\x9a\x93\x8a\x8d\x9b\x8d\x8c\x8f\x8f\x89\x8d\x89\x8a\x8e\x8d\x91\
    \x48\x41\x44\x3b\x36\x48\x4a\x3c\x3f\x36\x3a\x44\x48\x49\x45\x44\x3f\x45\x44\x4a\x47\x26\x0f\
    \x00\x0a\x21\x00\x00\x10\x10\x1f\x0c\x00\x00\x00\x00\x00\x0e\x46\x2d\x46\x00\x00\x00\xbb\x61\
    \x40\xd5\
");
