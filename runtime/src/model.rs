//! Loading a model, and running it.

#[cfg(feature = "window")]
use crate::features::{Samples, Window};
#[cfg(feature = "events")]
use crate::format::rules::Rules;
use crate::format::shape::Shape;
use crate::format::{Arithmetic, Decay, Head, NoveltyBounds, NoveltyMeasures, sections};
#[cfg(feature = "f32")]
use crate::kernel::float::FloatModel;
#[cfg(feature = "int")]
use crate::kernel::int::IntModel;
use crate::{Error, Prediction, Reading, format};

/// A checked view of a model's bytes. It copies none of the arrays.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    file: &'a [u8],
    names: &'a [u8],
    pub(crate) shape: Shape<'a>,
    pub(crate) body: Body<'a>,
    pub(crate) head: Head,
    pub(crate) unit: f32,
    pub(crate) sharpness: Decay,
    familiar: NoveltyBounds,
    #[cfg(feature = "window")]
    pub(crate) window: Option<Window<'a>>,
    #[cfg(feature = "events")]
    rules: Option<Rules>,
    /// From the `A` section.
    #[cfg(feature = "anomaly")]
    pub(crate) scoring: Option<format::anomaly::Scoring>,
    #[cfg(feature = "adapt")]
    pub(crate) learnt: Option<crate::adapt::Learnt<'a>>,
    pub(crate) self_test: [u8; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Body<'a> {
    #[cfg(feature = "int")]
    Int(IntModel<'a>),
    #[cfg(feature = "f32")]
    Float(FloatModel<'a>),
}

impl<'a> Model<'a> {
    /// Checks a model's version, checksum, lengths and alignment. Bytes after the model's end are
    /// ignored, so a whole flash slot can be passed.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let file = format::envelope(bytes)?;
        let (mut list, mut unknown) = (None, None);
        #[cfg(feature = "window")]
        let mut events = None;
        #[cfg(feature = "anomaly")]
        let mut anomaly = None;
        #[cfg(feature = "adapt")]
        let mut learnt = None;
        let start = sections::walk(file, |name, bytes| match name {
            sections::FEATURES => list = Some(bytes),
            #[cfg(feature = "window")]
            sections::EVENTS => events = Some(bytes),
            // Either needs a window, which this build then says that it lacks.
            #[cfg(not(feature = "window"))]
            sections::EVENTS => list = Some(bytes),
            #[cfg(feature = "anomaly")]
            sections::ANOMALY => anomaly = Some(bytes),
            #[cfg(feature = "adapt")]
            sections::LEARNT => learnt = Some(bytes),
            _ if sections::is_optional(name) => {}
            _ => unknown = Some(name),
        });
        match unknown {
            #[cfg(not(feature = "anomaly"))]
            Some(sections::ANOMALY) => return Err(Error::Disabled(crate::Feature::Anomaly)),
            #[cfg(not(feature = "adapt"))]
            Some(sections::LEARNT) => return Err(Error::Disabled(crate::Feature::Adapt)),
            Some(name) => return Err(Error::UnknownSection { name }),
            None => {}
        }
        let Some(message) = start.and_then(|start| format::decode::message_of(file, start)) else {
            return Err(Error::Inconsistent);
        };
        if !file.as_ptr().cast::<u32>().is_aligned() {
            return Err(Error::Misaligned);
        }
        #[cfg(feature = "window")]
        let window = match Window::of(&message, list) {
            None if !message.window.is_empty() || list.is_some() => {
                return Err(Error::Inconsistent);
            }
            window => window,
        };
        #[cfg(not(feature = "window"))]
        if !message.window.is_empty() || list.is_some() {
            return Err(Error::Disabled(crate::Feature::Window));
        }
        #[cfg(all(feature = "window", not(feature = "events")))]
        if events.is_some() {
            return Err(Error::Disabled(crate::Feature::Events));
        }
        #[cfg(feature = "events")]
        let rules = {
            let (classes, channels) =
                (message.head.classes(), window.map_or(0, |window| window.kept_channels()));
            let rules = events.map(|bytes| {
                Rules::from_bytes(bytes, classes, channels).ok_or(Error::Inconsistent)
            });
            rules.transpose()?
        };
        #[cfg(feature = "anomaly")]
        let scoring = anomaly
            .map(|bytes| {
                format::anomaly::Scoring::from_bytes(bytes, &message).ok_or(Error::Inconsistent)
            })
            .transpose()?;
        let Some(shape) = Shape::new(&message) else { return Err(Error::Inconsistent) };
        let body = match message.arithmetic {
            #[cfg(feature = "int")]
            Arithmetic::Int(layout) => {
                IntModel::new(&shape, layout, file, message.arrays.len()).map(Body::Int)
            }
            #[cfg(not(feature = "int"))]
            Arithmetic::Int(_) => return Err(Error::Disabled(crate::Feature::Int)),
            #[cfg(feature = "f32")]
            Arithmetic::Float(layout) => {
                FloatModel::new(&shape, layout, message.arrays).map(Body::Float)
            }
            #[cfg(not(feature = "f32"))]
            Arithmetic::Float(_) => return Err(Error::Disabled(crate::Feature::F32)),
        };
        let Some(body) = body else { return Err(Error::Inconsistent) };
        let names = message.names;
        let named = match names.iter().filter(|&&byte| byte == 0).count() {
            0 => names.len(),
            separators => separators + 1,
        };
        if named != message.head.classes() || message.sharpness.shift >= 32 {
            return Err(Error::Inconsistent);
        }
        let model = Self {
            file,
            names,
            shape,
            body,
            head: message.head,
            unit: message.unit,
            sharpness: message.sharpness,
            familiar: message.familiar,
            #[cfg(feature = "window")]
            window,
            #[cfg(feature = "events")]
            rules,
            #[cfg(feature = "anomaly")]
            scoring,
            #[cfg(feature = "adapt")]
            learnt: None,
            self_test: message.self_test,
        };
        #[cfg(feature = "adapt")]
        if let Some(section) = learnt {
            let learnt = crate::adapt::Learnt::new(&model, section).ok_or(Error::Inconsistent)?;
            return Ok(Self { learnt: Some(learnt), ..model });
        }
        Ok(model)
    }

    /// Classifies raw readings, or for a regression model estimates their value. Readings far
    /// beyond the training range saturate.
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
            return self.predict_window(&window.sampled(readings), work).ok()?;
        }
        let (inputs, rest) = self.shape.gather(readings, work)?;
        self.scale(inputs, rest)?;
        self.evaluate(work)
    }

    /// Scales the used inputs into the work buffer, for [`evaluate`](Self::evaluate).
    #[inline(always)]
    fn scale<R: Reading>(&self, inputs: &[R], work: &mut [i32]) -> Option<()> {
        match &self.body {
            #[cfg(feature = "int")]
            Body::Int(body) => body.scale(&self.shape, inputs, work),
            #[cfg(feature = "f32")]
            Body::Float(body) => body.scale(&self.shape, inputs, work),
        }
    }

    /// Predicts from a window's samples. The features' scratch space is free again by the time the
    /// rest of the model needs it.
    #[cfg(feature = "window")]
    #[inline(always)]
    pub(crate) fn predict_window<'w>(
        &self,
        samples: &dyn Samples,
        work: &'w mut [i32],
    ) -> Result<Option<Prediction<'w>>, Error> {
        #[cfg(feature = "events")]
        if self.is_idle(samples, work) == Some(true) {
            return Ok(self.idle(work));
        }
        let parts = self.window.as_ref().zip(work.split_at_mut_checked(self.shape.used));
        let computed = parts.and_then(|(window, (features, scratch))| {
            window.compute(samples, self.shape.mask, features, scratch)
        });
        self.conclude(computed, work)
    }

    /// `None` if the model has no such check, or as soon as the channels have moved too much.
    #[cfg(feature = "events")]
    #[inline(never)]
    fn is_idle(&self, samples: &dyn Samples, work: &mut [i32]) -> Option<bool> {
        let gate = self.rules.as_ref().map(|rules| rules.gate).filter(|gate| gate.range > 0)?;
        let (window, mut left) = (self.window.as_ref()?, gate.range);
        for place in gate.places() {
            left = left.checked_sub(window.range(samples, place, work)?)?;
        }
        Some(left > 0)
    }

    #[cfg(feature = "events")]
    #[inline(never)]
    fn idle<'w>(&self, work: &'w mut [i32]) -> Option<Prediction<'w>> {
        Some(Prediction::idle(self, self.background()?, work.get_mut(..self.shape.outputs)?))
    }

    /// The class that means "nothing happens"; `None` unless the model finds events.
    #[cfg(feature = "events")]
    pub fn background(&self) -> Option<usize> {
        self.rules.map(|rules| rules.background.into())
    }

    #[cfg(feature = "events")]
    #[doc(hidden)]
    pub fn rules(&self) -> Option<Rules> {
        self.rules
    }

    /// Goes on from the features, if they were `computed`. It is out of line, and gives a stream's
    /// result as it is, so that little is on the stack while they are.
    #[cfg(feature = "window")]
    #[inline(never)]
    fn conclude<'w>(
        &self,
        computed: Option<()>,
        work: &'w mut [i32],
    ) -> Result<Option<Prediction<'w>>, Error> {
        let got = work.len();
        let prediction = computed.and_then(|()| {
            let (features, work) = work.split_at_mut_checked(self.shape.used)?;
            self.scale(features, work)?;
            self.evaluate(work)
        });
        prediction.map(Some).ok_or_else(|| Error::BufferTooSmall { needed: self.work_len(), got })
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
            return self.recall(learnt, work);
        }
        self.shipped(work)
    }

    /// The same without any examples that were learnt.
    pub(crate) fn shipped<'w>(&self, work: &'w mut [i32]) -> Option<Prediction<'w>> {
        let nearness: NoveltyMeasures = match &self.body {
            #[cfg(feature = "anomaly")]
            Body::Int(body) if self.scoring.is_some() => return self.judged(body, work),
            #[cfg(feature = "int")]
            Body::Int(body) => body.evaluate(&self.shape, work),
            #[cfg(feature = "f32")]
            Body::Float(body) => body.evaluate(&self.shape, work),
        }?;
        let answer =
            Prediction::new(self, work.get(..self.shape.outputs)?, nearness, &self.familiar);
        #[cfg(feature = "adapt")]
        let answer = answer.located(self, work);
        Some(answer)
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
        if let Some((learnt, new)) =
            self.learnt.as_ref().zip(class.checked_sub(self.head.classes()))
        {
            let name = learnt
                .names
                .split(|&byte| byte == 0)
                .nth(new)
                .filter(|_| class < learnt.classes)?;
            return core::str::from_utf8(name).ok();
        }
        let name = if self.names.contains(&0) {
            self.names.split(|&byte| byte == 0).nth(class)?
        } else {
            core::slice::from_ref(self.names.get(class)?)
        };
        core::str::from_utf8(name).ok()
    }

    /// The number of basis vectors.
    pub fn rank(&self) -> usize {
        self.shape.rank
    }

    /// The length of the scratch buffer that this model needs. It is the same on every target,
    /// and does not grow with the rank past 48.
    pub fn work_len(&self) -> usize {
        let body = match &self.body {
            #[cfg(feature = "int")]
            Body::Int(body) => body.work_len(),
            #[cfg(feature = "f32")]
            Body::Float(_) => FloatModel::work_len(&self.shape),
        };
        #[cfg(feature = "adapt")]
        let body = body + self.learnt.as_ref().map_or(0, crate::adapt::Learnt::work_len);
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
        let centre = match &self.body {
            #[cfg(feature = "int")]
            Body::Int(body) => body.centre(index),
            #[cfg(feature = "f32")]
            Body::Float(body) => body.centre(index),
        };
        // The loader does not look at the arrays' values, and `predict` would refuse this one.
        centre.filter(|centre| centre.is_finite())
    }

    /// The model's own bytes, without what followed them.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.file
    }

    /// The model's CRC-32, which tells one model from another.
    pub fn checksum(&self) -> u32 {
        self.file.last_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes))
    }
}
