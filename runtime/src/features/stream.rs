//! Classifying a sensor's samples as they arrive.

use super::Window;
use crate::{Error, Model, Prediction, Reading};

/// Keeps the latest window of samples, and gives a prediction at each hop.
///
/// `N` is its capacity, at least [`Model::features`]; a reading takes two bytes. Its predictions have
/// the same bits as those of [`Model::predict`] on each whole window.
///
/// ```
/// use tinytwin_runtime::{Error, Model, Stream};
///
/// fn run(model: &Model, mut read_imu: impl FnMut() -> [f32; 6]) -> Result<(), Error> {
///     let mut stream = Stream::<600>::new(model)?;
///     let mut work = [0; 400];
///     loop {
///         if let Some(prediction) = stream.push(&read_imu(), &mut work)? {
///             println!("{:?}", model.class_name(prediction.class));
///         }
///     }
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Stream<'a, const N: usize> {
    model: Model<'a>,
    window: Window<'a>,
    /// A ring of interleaved samples.
    samples: [i16; N],
    /// Where the next sample goes, which is also where the oldest is.
    oldest: usize,
    /// The samples still to come before the next prediction.
    wait: usize,
}

impl<'a, const N: usize> Stream<'a, N> {
    /// Fails if the model was not trained on windows, or if `N` is too small for them.
    #[inline]
    pub fn new(model: &Model<'a>) -> Result<Self, Error> {
        let window = model.window().ok_or(Error::NoWindow)?;
        if N < window.readings() {
            return Err(Error::BufferTooSmall { needed: window.readings(), got: N });
        }
        Ok(Self { model: *model, window, samples: [0; N], oldest: 0, wait: window.length() })
    }

    /// Takes one reading of each channel. There is a prediction once the first window is full, and
    /// then after every hop. On an error the sample is not taken.
    ///
    /// `work` is scratch space, as for [`Model::predict`].
    pub fn push<'w, R: Reading>(
        &mut self,
        sample: &[R],
        work: &'w mut [i32],
    ) -> Result<Option<Prediction<'w>>, Error> {
        let (window, channels) = (&self.window, self.window.channels());
        crate::reading::check(sample, channels)?;
        let too_small = self.model.check_work(work)?;
        let slots = self.samples.iter_mut().skip(self.oldest);
        for (channel, (slot, &reading)) in slots.zip(sample).enumerate() {
            *slot = window.sample(channel, reading);
        }
        let wrapped = |at: usize| at.checked_sub(window.readings()).unwrap_or(at);
        self.oldest = wrapped(self.oldest + channels);
        self.wait -= 1;
        if self.wait > 0 {
            return Ok(None);
        }
        self.wait = window.hop();

        let sample = |time: usize, channel: usize| {
            self.samples.get(wrapped(self.oldest + time * channels) + channel).copied().unwrap_or(0)
        };
        let prediction = self.model.predict_computed(work, |mask, features, scratch| {
            window.compute(sample, mask, features, scratch)
        });
        prediction.ok_or(too_small).map(Some)
    }

    /// Forgets the samples so far. Call it after a gap, or at the start of each triggered capture.
    pub fn reset(&mut self) {
        self.wait = self.window.length();
    }
}
