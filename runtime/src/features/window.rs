//! A model's window: how readings become samples, and which features are taken of them.

use super::engine::Engine;
use super::list::List;
use super::{
    ByTime, Feature, Kind, MAX_CHANNELS, MAX_HALVINGS, MAX_LENGTH, MIN_LENGTH, OFFSET_BITS,
    SAMPLE_LIMIT, Samples, spectrum, taps,
};
use crate::format::{MAX_INPUTS, Mask, Message};
use crate::reading::{Convert, Reading};

/// What a model without a list keeps. With it, a push has one way to find its channels.
static EVERY_CHANNEL: [u8; MAX_CHANNELS] = {
    let (mut channels, mut at) = ([0; MAX_CHANNELS], 0);
    while at < MAX_CHANNELS {
        (channels[at], at) = (at as u8, at + 1);
    }
    channels
};

/// How a model cuts a stream of samples into windows.
#[derive(Clone, Copy, Debug)]
pub struct Window<'a> {
    length: u16,
    hop: u16,
    /// One for each channel.
    pub(super) shifts: &'a [u8],
    /// The first channel of each three-axis group.
    groups: &'a [u8],
    /// One for each channel, or none when all are zero.
    pub(super) offsets: &'a [[u8; 2]],
    /// The channels that a stream keeps.
    pub(super) kept: &'a [u8],
    /// Empty if the features are the catalogue's.
    list: &'a [u8],
    /// A stream reads the last of every so many samples ...
    pub(super) stride: u8,
    /// ... and averages 2 to this power of those into one.
    pub(super) halvings: u8,
    /// What that leaves of a window. A Cortex-M0 divides slowly.
    kept_length: u16,
    /// The words of scratch space beside the signal.
    spare: u16,
}

impl<'a> Window<'a> {
    /// Checks a model's `window` field. The features are then the catalogue's.
    #[doc(hidden)]
    #[inline]
    pub fn from_bytes(bytes: &'a [u8]) -> Option<Self> {
        let (&[l0, l1, h0, h1, channels, groups], rest) = bytes.split_first_chunk()?;
        let (shifts, rest) = rest.split_at_checked(channels.into())?;
        let (groups, rest) = rest.split_at_checked(groups.into())?;
        let (length, hop) = (u16::from_le_bytes([l0, l1]), u16::from_le_bytes([h0, h1]));
        let (offsets, spare) = (rest.as_chunks().0, spectrum::size(length.into()) as u16);
        let kept = EVERY_CHANNEL.get(..shifts.len())?;
        let window = Self {
            length,
            hop,
            shifts,
            groups,
            offsets,
            kept,
            list: &[],
            stride: 1,
            halvings: 0,
            kept_length: length,
            spare,
        };
        let consistent = (MIN_LENGTH..=MAX_LENGTH).contains(&window.length())
            && hop > 0
            && (1..=MAX_INPUTS).contains(&window.readings())
            && groups.iter().all(|&first| usize::from(first) + 3 <= shifts.len())
            && (rest.is_empty() || rest.len() == 2 * shifts.len());
        consistent.then_some(window)
    }

    /// This window with the features of a model's `F` section, and their number.
    #[doc(hidden)]
    #[inline(always)]
    pub fn listing(mut self, section: &'a [u8]) -> Option<(Self, usize)> {
        let (&[rate, kept], rest) = section.split_first_chunk()?;
        let (stride, halvings) = ((rate >> 3) + 1, rate & 7);
        (self.kept, self.list) = rest.split_at_checked(kept.into())?;
        let is_channel = |&channel: &u8| usize::from(channel) < self.channels();
        if !self.can_thin(stride, halvings)
            || !(1..=self.channels()).contains(&self.kept.len())
            || !self.kept.iter().all(is_channel)
            || self.list.is_empty()
        {
            return None;
        }
        (self.stride, self.halvings, self.spare) = (stride, halvings, 0);
        self.kept_length = self.length.checked_div(self.block() as u16)?;
        let (length, mut list, mut count) = (self.kept_length(), List::new(self.list), 0);
        for feature in &mut list {
            if !feature.is_within(length, self.kept.len()) {
                return None;
            }
            (self.spare, count) = (self.spare.max(feature.spare_len(length) as u16), count + 1);
        }
        list.rest.is_empty().then_some((self, count))
    }

    /// A model's window, if it has one that agrees with its inputs.
    #[inline(always)]
    pub(crate) fn of(message: &Message<'a>, list: Option<&'a [u8]>) -> Option<Self> {
        let window = Self::from_bytes(message.window)?;
        let (window, inputs) = match list {
            Some(list) => window.listing(list).filter(|_| message.mask.is_empty())?,
            None => (window, window.catalogue_len()),
        };
        (inputs == message.inputs as usize).then_some(window)
    }

    /// Whether a stream can lower its rate so. Blocks count back from a window's end, so windows that
    /// overlap must agree on where those lie.
    #[doc(hidden)]
    #[inline(always)]
    pub fn can_thin(&self, stride: u8, halvings: u8) -> bool {
        let block = usize::from(stride) << (halvings & 7);
        halvings <= MAX_HALVINGS
            && self.length() >= MIN_LENGTH * block
            && (self.hop >= self.length || self.hop().checked_rem(block) == Some(0))
    }

    /// The samples in a window.
    pub fn length(&self) -> usize {
        self.length.into()
    }

    /// The samples from the start of one window to the start of the next.
    pub fn hop(&self) -> usize {
        self.hop.into()
    }

    /// The readings in a sample.
    pub fn channels(&self) -> usize {
        self.shifts.len()
    }

    /// The least capacity of a [`Stream`](super::Stream) or an [`Inbox`](super::Inbox). It is below
    /// length × channels if the model ignores a channel or lowers the rate.
    pub fn stream_len(&self) -> usize {
        self.kept_length() * self.kept_channels()
    }

    pub(crate) fn readings(&self) -> usize {
        self.length() * self.channels()
    }

    /// The first channel of each three-axis group.
    #[doc(hidden)]
    pub fn groups(&self) -> &'a [u8] {
        self.groups
    }

    /// Whether the model lists its features.
    #[doc(hidden)]
    pub fn is_listed(&self) -> bool {
        !self.list.is_empty()
    }

    #[doc(hidden)]
    pub fn has_offsets(&self) -> bool {
        !self.offsets.is_empty()
    }

    /// A stream averages 2 to this power of the samples that it reads into one.
    #[doc(hidden)]
    pub fn halvings(&self) -> u8 {
        self.halvings
    }

    /// A stream reads the last of every so many samples.
    #[doc(hidden)]
    pub fn stride(&self) -> usize {
        self.stride.into()
    }

    /// The samples of the sensor's for each one that a stream keeps.
    #[doc(hidden)]
    #[inline(always)]
    pub fn block(&self) -> usize {
        self.stride() << (self.halvings & 7)
    }

    /// The samples that a stream keeps of a window.
    #[doc(hidden)]
    pub fn kept_length(&self) -> usize {
        self.kept_length.into()
    }

    #[doc(hidden)]
    pub fn kept_channels(&self) -> usize {
        self.kept.len()
    }

    /// The channel that a stream keeps in this place.
    #[doc(hidden)]
    #[inline(always)]
    pub fn kept(&self, place: usize) -> usize {
        self.kept.get(place).map_or(place, |&channel| channel.into())
    }

    /// The scratch space that computing features takes: one signal, and its spectrum or another.
    #[doc(hidden)]
    pub fn scratch_len(&self) -> usize {
        self.kept_length().div_ceil(2) + usize::from(self.spare)
    }

    /// A sample is a reading of this channel times 2 to this power, less any offset.
    #[doc(hidden)]
    #[inline(always)]
    pub fn shift(&self, channel: usize) -> i8 {
        self.shifts.get(channel).map_or(0, |&shift| shift as i8)
    }

    /// A reading as a 15-bit sample.
    #[doc(hidden)]
    #[inline(always)]
    pub fn sample(&self, channel: usize, reading: impl Convert) -> i16 {
        let shift = self.shift(channel);
        let offset = self.offsets.get(channel).map_or(0, |&bytes| i16::from_le_bytes(bytes));
        let sample = reading.to_fixed(shift) - (i32::from(offset) << OFFSET_BITS);
        sample.clamp(-SAMPLE_LIMIT, SAMPLE_LIMIT) as i16
    }

    /// What a stream would keep of a whole window of interleaved readings.
    #[doc(hidden)]
    #[inline(always)]
    pub fn sampled<R: Reading>(&self, readings: &[R]) -> ByTime<impl Fn(usize, usize) -> i16> {
        let unused = self.length() - self.kept_length() * self.block();
        ByTime(move |time: usize, place: usize| {
            let (channel, first) = (self.kept(place), unused + time * self.block());
            let sample = |read: usize| {
                let time = first + (read + 1) * self.stride() - 1;
                let reading = readings.get(time * self.channels() + channel);
                reading.map_or(0, |&reading| self.sample(channel, reading) >> self.halvings)
            };
            (0..1 << self.halvings).map(sample).sum()
        })
    }

    /// The model's features, in order: its list, or those of the catalogue that `mask` selects.
    #[doc(hidden)]
    #[inline(always)]
    pub fn selected(&self, mask: &[u8]) -> impl Iterator<Item = Feature> {
        let (mut list, mut catalogued) = (List::new(self.list), self.masked(mask));
        core::iter::from_fn(move || list.next().or_else(|| catalogued.next()))
    }

    /// The catalogue's features that `mask` selects; none if the model has a list.
    #[inline(always)]
    fn masked(&self, mask: &[u8]) -> impl Iterator<Item = Feature> {
        let catalogue = if self.is_listed() { 0 } else { self.catalogue_len() };
        Mask(mask).used(0..catalogue).map(|index| self.catalogued(index))
    }

    /// How far apart the highest and the lowest sample of one kept channel are. `None` if `scratch` is
    /// too short.
    #[cfg(feature = "events")]
    #[doc(hidden)]
    pub fn range(&self, samples: &dyn Samples, channel: u8, scratch: &mut [i32]) -> Option<u16> {
        use super::{Source, loops};
        let signal = bytemuck::try_cast_slice_mut(scratch).ok()?.get_mut(..self.kept_length())?;
        samples.load(Source::Channel(channel), signal);
        Some((loops::maximum(signal) - loops::minimum(signal)) as u16)
    }

    /// Computes the [`selected`](Self::selected) features of interleaved readings. `None` if a
    /// buffer is too short.
    #[doc(hidden)]
    pub fn features<R: Reading>(
        &self,
        readings: &[R],
        mask: &[u8],
        features: &mut [i32],
        scratch: &mut [i32],
    ) -> Option<()> {
        self.compute(&self.sampled(readings), mask, features, scratch)
    }

    /// Computes the [`selected`](Self::selected) features of samples. `None` if a buffer is too short.
    #[doc(hidden)]
    #[inline(never)]
    pub fn compute(
        &self,
        samples: &dyn Samples,
        mask: &[u8],
        features: &mut [i32],
        scratch: &mut [i32],
    ) -> Option<()> {
        let (mut engine, mut slots) =
            (Engine::new(samples, self.kept_length(), scratch)?, features.iter_mut());
        let (mut list, mut catalogued) = (List::new(self.list), self.masked(mask));
        loop {
            let next = if self.is_listed() { list.next() } else { catalogued.next() };
            let Some(feature) = &next else { return Some(()) };
            let signal = engine.reach(feature)?;
            match feature.kind {
                Kind::Share | Kind::Excess => {
                    taps::measure(feature, &mut list, signal, &mut slots)?
                }
                _ => *slots.next()? = engine.measure(feature)?,
            }
        }
    }
}
