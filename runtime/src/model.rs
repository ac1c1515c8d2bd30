//! Loading a model, and running it.

#[cfg(feature = "adapt")]
use crate::adapt::Learnt;
use crate::error::Error;
#[cfg(feature = "window")]
use crate::features::{self, Window};
use crate::format::sections::Required;
use crate::format::shape::Shape;
use crate::format::{self, Decay, NoveltyBounds};
use crate::head::prediction::Prediction;
use crate::head::{self, TaskHead, classes};
use crate::kernel::Body;
use crate::reading::Reading;

/// A checked view of a model's bytes. It copies none of the arrays.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    names: &'a [u8],
    pub(crate) shape: Shape<'a>,
    pub(crate) body: Body<'a>,
    pub(crate) head: TaskHead,
    pub(crate) unit: f32,
    pub(crate) sharpness: Decay,
    pub(crate) novelty_bounds: NoveltyBounds,
    #[cfg(feature = "window")]
    pub(crate) window: Option<Window<'a>>,
    #[cfg(feature = "adapt")]
    pub(crate) learnt: Option<Learnt<'a>>,
    pub(crate) self_test: [u8; 2],
}

impl<'a> Model<'a> {
    /// Checks a model's version, checksum, lengths and alignment. Bytes after the model's end are
    /// ignored, so a whole flash slot can be passed.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let file = format::envelope(bytes)?;
        let (sections, start) = Required::find(file)?;
        let Some(message) = start.and_then(|start| format::decode::message_of(file, start)) else {
            return Err(Error::Inconsistent);
        };
        if !file.as_ptr().cast::<u32>().is_aligned() {
            return Err(Error::Misaligned);
        }
        let has_window = !message.window.is_empty() || sections.features.is_some();
        #[cfg(feature = "window")]
        let (window, kept_channels) = match Window::of(&message, sections.features) {
            None if has_window => return Err(Error::Inconsistent),
            window => (window, window.map_or(0, |window| window.kept_channels())),
        };
        #[cfg(not(feature = "window"))]
        let kept_channels =
            if has_window { return Err(Error::Disabled(crate::error::Feature::Window)) } else { 0 };
        let Some(shape) = Shape::new(&message, &sections) else { return Err(Error::Inconsistent) };
        let Some(body) = Body::load(&shape, &message, file)? else {
            return Err(Error::Inconsistent);
        };
        let names = message.names;
        if classes::count_names(names) != message.head.classes() || message.sharpness.shift >= 32 {
            return Err(Error::Inconsistent);
        }
        let head = TaskHead::load(&message, &sections, kept_channels)?;
        let model = Self {
            names,
            shape,
            body,
            head,
            unit: message.unit,
            sharpness: message.sharpness,
            novelty_bounds: message.familiar,
            #[cfg(feature = "window")]
            window,
            #[cfg(feature = "adapt")]
            learnt: None,
            self_test: message.self_test,
        };
        #[cfg(feature = "adapt")]
        if let Some(section) = sections.learnt {
            let learnt = Learnt::new(&model, section).ok_or(Error::Inconsistent)?;
            return Ok(Self { learnt: Some(learnt), ..model });
        }
        Ok(model)
    }

    /// Classifies raw readings, or for a regression model estimates their value. Readings that are
    /// [out of range](Prediction::is_out_of_range) get neither.
    ///
    /// `work` is scratch space of at least [`work_len`](Self::work_len) elements, with any content.
    /// The time taken is at most proportional to the model's size.
    #[inline]
    pub fn predict<'w, R: Reading>(
        &self,
        readings: &[R],
        work: &'w mut [i32],
    ) -> Result<Prediction<'w>, Error> {
        let got = work.len();
        if readings.len() == self.input_len()
            && got >= self.work_len()
            && let Some(prediction) = self.try_predict(readings, work)
        {
            return Ok(prediction);
        }
        crate::reading::check(readings, self.input_len())?;
        Err(Error::BufferTooSmall { needed: self.work_len(), got })
    }

    /// Finds readings that are not finite on its way, which saves a pass over them.
    #[inline(always)]
    fn try_predict<'w, R: Reading>(
        &self,
        readings: &[R],
        work: &'w mut [i32],
    ) -> Option<Prediction<'w>> {
        #[cfg(feature = "window")]
        if let Some(window) = &self.window {
            crate::reading::check(readings, window.readings()).ok()?;
            return features::predict(self, &window.sampled(readings), work).ok()?;
        }
        let (inputs, rest) = self.shape.gather(readings, work)?;
        self.body.scale(&self.shape, inputs, rest)?;
        self.evaluate(work)
    }

    /// A channel that put one of this model's answers [out of range](Prediction::is_out_of_range): its
    /// place among the readings of a row or of a sample, from 0. `None` if the input was in range.
    pub fn out_of_range(&self, answer: &Prediction) -> Option<usize> {
        let stray = answer.nearness().stray;
        #[cfg(feature = "window")]
        if let Some(window) = &self.window {
            return stray.place(window.kept_channels()).map(|place| window.kept(place));
        }
        format::Mask(self.shape.mask).used(0..self.shape.inputs).nth(stray.place(self.shape.used)?)
    }

    /// The `b` section, and the limit of the inputs that it does not cover.
    #[doc(hidden)]
    pub fn bounds(&self) -> (&'a [u8], u8) {
        (self.shape.bounds, self.shape.usual_limit)
    }

    /// The task that the model does, with that task's settings.
    #[doc(hidden)]
    pub fn head(&self) -> TaskHead {
        self.head
    }

    /// The class that means "nothing happens"; `None` unless the model finds events.
    #[cfg(feature = "events")]
    pub fn background(&self) -> Option<usize> {
        self.rules().map(|rules| rules.background.into())
    }

    #[cfg(feature = "events")]
    #[doc(hidden)]
    pub fn rules(&self) -> Option<format::rules::Rules> {
        if let TaskHead::Events(head) = &self.head { Some(head.rules) } else { None }
    }

    /// How the model cuts a stream into windows; `None` if it takes rows of features.
    #[cfg(feature = "window")]
    pub fn window(&self) -> Option<Window<'a>> {
        self.window
    }

    /// Fails if `work` is too short. Otherwise returns that same error, for the steps that split
    /// `work` to use in place of a panic.
    #[inline]
    pub(crate) fn check_work(&self, work: &[i32]) -> Result<Error, Error> {
        let error = Error::BufferTooSmall { needed: self.work_len(), got: work.len() };
        if work.len() < self.work_len() { Err(error) } else { Ok(error) }
    }

    /// Everything after scaling, which does not depend on the readings' type.
    #[inline(always)]
    pub(crate) fn evaluate<'w>(&self, work: &'w mut [i32]) -> Option<Prediction<'w>> {
        #[cfg(feature = "adapt")]
        if let Some(learnt) = &self.learnt {
            return self.evaluate_adapted(learnt, work);
        }
        head::evaluate_base(self, work)
    }

    /// The number of readings that [`predict`](Self::predict) takes. For a model of windows, that
    /// is one whole window: sample after sample, each with a reading of every channel.
    pub fn input_len(&self) -> usize {
        #[cfg(feature = "window")]
        if let Some(window) = &self.window {
            return window.readings();
        }
        self.shape.inputs
    }

    /// The number of classes; 0 for a regression model, or one that finds anomalies.
    pub fn classes(&self) -> usize {
        #[cfg(feature = "adapt")]
        if let Some(learnt) = &self.learnt {
            return learnt.classes;
        }
        self.head.classes()
    }

    /// A class's label, as the training data spelled it. `None` if there is no such class.
    pub fn class_name(&self, class: usize) -> Option<&'a str> {
        #[cfg(feature = "adapt")]
        if let Some(learnt) = self.learnt.as_ref().filter(|learnt| class >= learnt.rule.classes) {
            return learnt.new_class_name(class);
        }
        classes::name(self.names, class)
    }

    /// The number of basis vectors.
    pub fn rank(&self) -> usize {
        self.shape.rank
    }

    /// The length of the scratch buffer that this model needs. It is the same on every target,
    /// and does not grow with the rank past 48.
    pub fn work_len(&self) -> usize {
        let body = self.body.work_len(&self.shape);
        #[cfg(feature = "adapt")]
        let body = body + self.learnt.as_ref().map_or(0, Learnt::work_len);
        #[cfg(feature = "window")]
        if let Some(window) = &self.window {
            return self.shape.used + body.max(window.scratch_len());
        }
        body + self.shape.gathered_len()
    }

    /// What one step of a score or an output is worth.
    pub fn unit(&self) -> f32 {
        self.unit
    }

    /// A reading to pass for `feature` when the sensor gave none: the training median, to the
    /// model's resolution. `None` if the model ignores that feature, or has no such feature,
    /// or takes windows, where the channel's previous reading is the one to pass.
    pub fn typical(&self, feature: usize) -> Option<f32> {
        #[cfg(feature = "window")]
        if self.window.is_some() {
            return None;
        }
        if feature >= self.shape.inputs || !self.shape.uses(feature) {
            return None;
        }
        let index = (0..feature).filter(|&input| self.shape.uses(input)).count();
        // The loader does not look at the arrays' values, and `predict` would refuse this one.
        self.body.centre(index).filter(|centre| centre.is_finite())
    }

    /// The model's own bytes, without what followed them.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.body.file()
    }

    /// The model's CRC-32, which tells one model from another.
    pub fn checksum(&self) -> u32 {
        self.as_bytes().last_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes))
    }
}
