//! A model that is loaded at run time. The Cargo features say which kinds the loader accepts, and so
//! which code it links.

use crate::adapt::Learnt;
use crate::error::{Error, Feature};
use crate::features::bands::FRAME;
use crate::features::{Front, Window};
use crate::format::rules::Rules;
use crate::format::sections::Required;
use crate::format::shape::Shape;
use crate::format::{self, Arithmetic, Message};
use crate::head::anomalies::{self, Cause, Scorer};
use crate::head::prediction::Prediction;
use crate::head::{Head, classes};
use crate::kernel::Body;
#[cfg(feature = "f32")]
use crate::kernel::float::FloatModel;
#[cfg(any(feature = "int", not(feature = "f32")))]
use crate::kernel::int::IntModel;
use crate::reading::Reading;
use crate::view::View;
use crate::{predict, self_test};

/// A part of a model that takes no room in a build without its feature.
macro_rules! optional {
    ($name:ident, $feature:literal) => {
        #[derive(Clone, Copy, Debug)]
        struct $name<T>(#[cfg(feature = $feature)] Option<T>, core::marker::PhantomData<T>);

        impl<T> $name<T> {
            #[inline(always)]
            fn new(_part: Option<T>) -> Self {
                Self(
                    #[cfg(feature = $feature)]
                    _part,
                    core::marker::PhantomData,
                )
            }

            #[inline(always)]
            fn get(&self) -> Option<&T> {
                core::cfg_select! { feature = $feature => self.0.as_ref(), _ => None }
            }
        }
    };
}
optional!(IfWindow, "window");
optional!(IfRegression, "regression");
optional!(IfEvents, "events");
optional!(IfAnomaly, "anomaly");
optional!(IfAdapt, "adapt");

#[derive(Clone, Copy, Debug)]
enum Arrays<'a> {
    #[cfg(any(feature = "int", not(feature = "f32")))]
    Int(IntModel<'a>),
    #[cfg(feature = "f32")]
    Float(FloatModel<'a>),
}

impl<'a> Arrays<'a> {
    /// `None` unless the arrays suit the shape. Fails if this build lacks the model's arithmetic.
    #[inline(always)]
    fn load(shape: &Shape, message: &Message<'a>, file: &'a [u8]) -> Result<Option<Self>, Error> {
        Ok(match message.arithmetic {
            Arithmetic::Int(_) if !cfg!(feature = "int") => {
                return Err(Error::Disabled(Feature::Int));
            }
            #[cfg(any(feature = "int", not(feature = "f32")))]
            Arithmetic::Int(layout) => {
                let end = file.len().wrapping_sub(format::CHECKSUM_LEN);
                IntModel::new(shape, layout, file, end.wrapping_sub(message.arrays.len())..end)
                    .map(Self::Int)
            }
            #[cfg(feature = "f32")]
            Arithmetic::Float(layout) => {
                FloatModel::load(shape, layout, file, message.arrays).map(Self::Float)
            }
            #[cfg(not(all(feature = "int", feature = "f32")))]
            _ => return Err(Error::Disabled(Feature::F32)),
        })
    }
}

/// A checked view of a model's bytes. It copies none of the arrays.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    names: &'a [u8],
    shape: Shape<'a>,
    arrays: Arrays<'a>,
    head: Head,
    self_test: [u8; 2],
    window: IfWindow<Window<'a>>,
    edges: IfRegression<&'a [u8]>,
    rules: IfEvents<Rules>,
    scorer: IfAnomaly<Scorer>,
    learnt: IfAdapt<Learnt<'a>>,
}

impl<'a> View<'a> for &'a Model<'a> {
    type Front = &'a Window<'a>;

    #[inline(always)]
    fn front(self) -> Option<Self::Front> {
        self.window.get()
    }

    #[inline(always)]
    fn shape(self) -> &'a Shape<'a> {
        &self.shape
    }

    #[inline(always)]
    fn edges(self) -> &'a [u8] {
        self.edges.get().copied().unwrap_or_default()
    }

    #[inline(always)]
    fn body(self) -> Body<'a> {
        match &self.arrays {
            #[cfg(any(feature = "int", not(feature = "f32")))]
            Arrays::Int(arrays) => Body::Int(arrays),
            #[cfg(feature = "f32")]
            Arrays::Float(arrays) => Body::Float(arrays),
        }
    }

    #[inline(always)]
    fn head(self) -> &'a Head {
        &self.head
    }

    #[inline(always)]
    fn rules(self) -> Option<&'a Rules> {
        self.rules.get()
    }

    #[inline(always)]
    fn scorer(self) -> Option<Scorer> {
        self.scorer.get().copied()
    }

    #[inline(always)]
    fn learnt(self) -> Option<&'a Learnt<'a>> {
        self.learnt.get()
    }

    #[inline(always)]
    fn work_len(self) -> usize {
        Model::work_len(self)
    }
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
        if sections.filters.or(sections.bands).is_some() && sections.features.is_none()
            || sections.filters.is_some() && sections.anomaly.is_some()
        {
            return Err(Error::Inconsistent);
        }
        let window = match !message.window.is_empty() || sections.features.is_some() {
            false => None,
            true if !cfg!(feature = "window") => return Err(Error::Disabled(Feature::Window)),
            true => Some(Window::of(&message, &sections).ok_or(Error::Inconsistent)?),
        };
        let Some(shape) = Shape::new(&message, sections.bounds) else {
            return Err(Error::Inconsistent);
        };
        let Some(arrays) = Arrays::load(&shape, &message, file)? else {
            return Err(Error::Inconsistent);
        };
        let (names, classes) = (message.names, message.head.classes());
        if classes::count_names(names) != classes || message.sharpness.shift >= 32 {
            return Err(Error::Inconsistent);
        }
        let kept_channels = window.map_or(0, |window| window.kept_channels());
        let rules = match sections.events {
            None => None,
            Some(_) if !cfg!(feature = "events") => return Err(Error::Disabled(Feature::Events)),
            Some(section) => Some(
                Rules::from_bytes(section, classes, kept_channels).ok_or(Error::Inconsistent)?,
            ),
        };
        let scorer = sections
            .anomaly
            .map(|section| Scorer::load(section, &message).ok_or(Error::Inconsistent))
            .transpose()?;
        let Message { head, unit, sharpness, familiar, self_test, .. } = message;
        let model = Self {
            names,
            shape,
            arrays,
            head: Head::new(head, scorer.is_some(), unit, sharpness, familiar),
            self_test,
            window: IfWindow::new(window),
            edges: IfRegression::new(Some(sections.edges)),
            rules: IfEvents::new(rules),
            scorer: IfAnomaly::new(scorer),
            learnt: IfAdapt::new(None),
        };
        let Some(section) = sections.learnt else { return Ok(model) };
        let learnt = Learnt::load(&model, section).ok_or(Error::Inconsistent)?;
        Ok(Self { learnt: IfAdapt::new(Some(learnt)), ..model })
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
        predict::predict(self, readings, work)
    }

    /// Runs the model on four made-up inputs, and compares a digest of the results with the one that
    /// the trainer stored. It catches a miscompiled runtime, fused floating-point arithmetic and
    /// the like. A model that lists its window features also computes them, on a made-up window.
    /// It takes as long as four or five predictions.
    pub fn self_test(&self, work: &mut [i32]) -> Result<(), Error> {
        if self.digest(work)? == self.self_test { Ok(()) } else { Err(Error::SelfTest) }
    }

    /// For the trainer, which stores it.
    #[doc(hidden)]
    pub fn digest(&self, work: &mut [i32]) -> Result<[u8; 2], Error> {
        let too_small = self.check_work(work)?;
        self_test::digest(self, self.front().is_some_and(Window::is_listed), work).ok_or(too_small)
    }

    /// A channel that put one of this model's answers [out of range](Prediction::is_out_of_range): its
    /// place among the readings of a row or of a sample, from 0. `None` if the input was in range.
    pub fn out_of_range(&self, answer: &Prediction) -> Option<usize> {
        predict::out_of_range(self, answer)
    }

    /// Whether the model was trained with `--task anomaly`.
    pub fn finds_anomalies(&self) -> bool {
        self.scorer().is_some()
    }

    /// What adds most to the score in one of this model's answers; `None` unless it finds anomalies.
    pub fn cause(&self, answer: &Prediction) -> Option<Cause> {
        anomalies::cause(self, answer)
    }

    /// The `b` section, and the limit of the inputs that it does not cover.
    #[doc(hidden)]
    pub fn bounds(&self) -> (&'a [u8], u8) {
        (self.shape.bounds, self.shape.usual_limit)
    }

    /// The class that means "nothing happens"; `None` unless the model finds events.
    pub fn background(&self) -> Option<usize> {
        self.rules().map(|rules| rules.background.into())
    }

    #[doc(hidden)]
    #[inline]
    pub fn rules(&self) -> Option<Rules> {
        self.rules.get().copied()
    }

    /// The examples that `tinytwin adapt` stored in the model, if any.
    #[doc(hidden)]
    #[inline]
    pub fn learnt(&self) -> Option<Learnt<'a>> {
        self.learnt.get().copied()
    }

    /// How the model cuts a stream into windows; `None` if it takes rows of features.
    #[inline]
    pub fn window(&self) -> Option<Window<'a>> {
        self.window.get().copied()
    }

    /// Fails if `work` is too short. Otherwise returns that same error, for the steps that split
    /// `work` to use in place of a panic.
    #[inline]
    pub(crate) fn check_work(&self, work: &[i32]) -> Result<Error, Error> {
        let error = Error::BufferTooSmall { needed: self.work_len(), got: work.len() };
        if work.len() < self.work_len() { Err(error) } else { Ok(error) }
    }

    /// The number of readings that [`predict`](Self::predict) takes. For a model of windows, that
    /// is one whole window: sample after sample, each with a reading of every channel.
    pub fn input_len(&self) -> usize {
        predict::input_len(self)
    }

    /// The number of classes; 0 for a regression model, or one that finds anomalies.
    pub fn classes(&self) -> usize {
        self.learnt.get().map_or(self.head.classes(), |learnt| learnt.classes)
    }

    /// A class's label, as the training data spelled it. `None` if there is no such class.
    pub fn class_name(&self, class: usize) -> Option<&'a str> {
        match self.learnt.get().filter(|learnt| class >= learnt.rule.classes) {
            Some(learnt) => learnt.new_class_name(class),
            None => classes::name(self.names, class),
        }
    }

    /// The number of basis vectors.
    pub fn rank(&self) -> usize {
        self.shape.rank
    }

    /// The length of the scratch buffer that this model needs. It is the same on every target,
    /// and does not grow with the rank past 48.
    pub fn work_len(&self) -> usize {
        let body =
            self.body().work_len(&self.shape) + self.learnt.get().map_or(0, Learnt::work_len);
        match self.window.get() {
            Some(window) => match (self.shape.used + body.max(window.scratch_len()), window) {
                (len, window) if Front::bands(&window).is_none() => len,
                // The self-test takes a frame, and a whole window a stream.
                (len, window) => len.max(FRAME / 2) + window.whole_len(),
            },
            None => body + self.shape.gathered_len(),
        }
    }

    /// What one step of a score or an output is worth.
    pub fn unit(&self) -> f32 {
        self.head.unit
    }

    /// A reading to pass for `feature` when the sensor gave none: the training median, to the
    /// model's resolution. `None` if the model ignores that feature, or has no such feature,
    /// or takes windows, where the channel's previous reading is the one to pass.
    pub fn typical(&self, feature: usize) -> Option<f32> {
        if self.front().is_some() || feature >= self.shape.inputs || !self.shape.uses(feature) {
            return None;
        }
        let index = (0..feature).filter(|&input| self.shape.uses(input)).count();
        // The loader does not look at the arrays' values, and `predict` would refuse this one.
        self.body().centre(index).filter(|centre| centre.is_finite())
    }

    /// The samples in a second of the recordings that it was trained on, if that was known. Its answers
    /// mean nothing at another rate.
    pub fn sample_rate(&self) -> Option<f32> {
        let mut stored: &[u8] = &[];
        format::sections::walk(self.as_bytes(), |name, bytes| {
            if name == format::sections::RATE {
                stored = bytes;
            }
        })?;
        Some(f32::from_le_bytes(stored.try_into().ok()?))
            .filter(|rate| rate.is_normal() && *rate > 0.0)
    }

    /// The model's own bytes, without what followed them.
    pub fn as_bytes(&self) -> &'a [u8] {
        match &self.arrays {
            #[cfg(any(feature = "int", not(feature = "f32")))]
            Arrays::Int(arrays) => arrays.file(),
            #[cfg(feature = "f32")]
            Arrays::Float(arrays) => arrays.file(),
        }
    }

    /// The model's CRC-32, which tells one model from another.
    pub fn checksum(&self) -> u32 {
        self.as_bytes().last_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes))
    }
}
