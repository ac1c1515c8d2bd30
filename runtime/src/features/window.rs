//! A model's window: how readings become samples, and which features are taken of them.

use super::bands::{Bands, FRAME};
use super::filters::Filters;
use super::list::List;
use super::{
    ByTime, Feature, Frames, MAX_CHANNELS, MAX_HALVINGS, MAX_LENGTH, MIN_LENGTH, OFFSET_BITS,
    SAMPLE_LIMIT, Samples, Source, loops, spectrum,
};
use crate::format::sections::Required;
use crate::format::{MAX_INPUTS, Message};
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
    /// Both count frames if it has `bands`, and otherwise samples.
    pub(crate) length: u16,
    pub(crate) hop: u16,
    /// One for each channel.
    pub(crate) shifts: &'a [u8],
    /// The first channel of each three-axis group.
    pub(crate) groups: &'a [u8],
    /// One for each channel, or none when all are zero.
    pub(crate) offsets: &'a [[u8; 2]],
    /// The channels that a stream keeps.
    pub(crate) kept: &'a [u8],
    /// With these it takes sound, and a stream keeps the channels that they make of each frame.
    pub(crate) bands: Bands<'a>,
    /// Their features come first.
    pub(crate) filters: Filters<'a>,
    /// With no filters, it is empty only if the features are the catalogue's.
    pub(crate) list: &'a [u8],
    /// A stream reads the last of every so many samples ...
    pub(crate) stride: u8,
    /// ... and averages 2 to this power of those into one.
    pub(crate) halvings: u8,
    /// The frames that a ring keeps of a window. A Cortex-M0 divides slowly.
    pub(crate) kept_length: u16,
    /// The words of scratch space beside the signal.
    pub(crate) spare: u16,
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
            bands: Bands::NONE,
            filters: Filters::NONE,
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

    /// This window with the features of a model's `F` section and of any `filters`, and their number.
    #[doc(hidden)]
    #[inline(always)]
    pub fn listing(
        mut self,
        section: &'a [u8],
        filters: Option<&'a [u8]>,
    ) -> Option<(Self, usize)> {
        let (&[rate, kept], rest) = section.split_first_chunk()?;
        let (stride, halvings) = ((rate >> 3) + 1, rate & 7);
        (self.kept, self.list) = rest.split_at_checked(kept.into())?;
        let channels = self.channels().max(self.bands.channels());
        let is_channel = |&channel: &u8| usize::from(channel) < channels;
        if !self.can_thin(stride, halvings)
            || !(1..=channels).contains(&self.kept.len())
            || !self.kept.iter().all(is_channel)
            || self.list.is_empty() && filters.is_none()
        {
            return None;
        }
        (self.stride, self.halvings, self.spare) = (stride, halvings, 0);
        self.kept_length = self.length.checked_div(self.block() as u16)?;
        if let Some(filters) = filters {
            self = self.filtered(filters)?;
            // The layers are a whole number of words, so their end shows how they lie.
            if !filters.as_ptr_range().end.cast::<u32>().is_aligned()
                || self.filters.thinning > 1 && !self.list.is_empty()
            {
                return None;
            }
        }
        let (length, mut list) = (self.kept_length(), List::new(self.list));
        let mut count = self.filters.features();
        for feature in &mut list {
            if !feature.is_within(length, self.kept.len()) {
                return None;
            }
            (self.spare, count) = (self.spare.max(feature.spare_len(length) as u16), count + 1);
        }
        list.rest.is_empty().then_some((self, count))
    }

    /// With the filters of a `C` section, once the channels and the rate are known.
    #[inline(always)]
    pub(crate) const fn filtered(mut self, section: &'a [u8]) -> Option<Self> {
        let overlapping_hop = if self.hop < self.length { self.hop as usize } else { 0 };
        let Some(hop) = overlapping_hop.checked_div(self.block()) else { return None };
        let Some(filters) = Filters::new(section, self.kept_length(), self.kept_channels(), hop)
        else {
            return None;
        };
        (self.filters, self.kept_length) = (filters, filters.kept_length());
        Some(self)
    }

    /// A model's window, if it has one that agrees with its inputs.
    #[inline(always)]
    pub(crate) fn of(message: &Message<'a>, sections: &Required<'a>) -> Option<Self> {
        let mut window = Self::from_bytes(message.window)?;
        if let Some(edges) = sections.bands {
            window.bands =
                Bands::new(edges).filter(|_| window.channels() == 1 && !window.has_offsets())?;
        }
        let (window, inputs) = match sections.features {
            Some(list) => {
                window.listing(list, sections.filters).filter(|_| message.mask.is_empty())?
            }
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
            && (stride == 1 || self.bands.edges.is_empty())
            && usize::from(self.length) >= MIN_LENGTH * block
            && (self.hop >= self.length || usize::from(self.hop).checked_rem(block) == Some(0))
    }

    /// The samples that `length` and `hop` count as one.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn frame(&self) -> usize {
        if self.bands.edges.is_empty() { 1 } else { FRAME }
    }

    /// Its bands, if it takes sound.
    #[doc(hidden)]
    pub fn sound(&self) -> Option<Bands<'a>> {
        Some(self.bands).filter(|bands| !bands.edges.is_empty())
    }

    /// The samples in a window.
    #[inline(always)]
    pub const fn length(&self) -> usize {
        self.length as usize * self.frame()
    }

    /// The samples from the start of one window to the start of the next.
    #[inline(always)]
    pub const fn hop(&self) -> usize {
        self.hop as usize * self.frame()
    }

    /// The readings in a sample.
    #[inline(always)]
    pub const fn channels(&self) -> usize {
        self.shifts.len()
    }

    /// The least capacity of a [`Stream`](super::Stream) or an [`Inbox`](super::Inbox). It is not
    /// length × channels if the model ignores a channel, lowers the rate, has learnt filters or takes sound.
    #[inline(always)]
    pub const fn stream_len(&self) -> usize {
        let frame = if self.bands.edges.is_empty() { 0 } else { FRAME };
        frame + self.filters.stream_len() + self.ring_len()
    }

    /// The words at the end of a work buffer in which a whole window of sound goes through a stream.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn whole_len(&self) -> usize {
        if self.bands.edges.is_empty() { 0 } else { self.stream_len().div_ceil(2) }
    }

    /// The readings that a ring keeps of a window.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn ring_len(&self) -> usize {
        self.kept_length() * self.kept_channels()
    }

    /// Its learnt filters, if it has any.
    #[doc(hidden)]
    pub fn learnt_filters(&self) -> Option<Filters<'a>> {
        Some(self.filters).filter(|filters| !filters.section.is_empty())
    }

    #[inline(always)]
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
    #[inline(always)]
    pub fn is_listed(&self) -> bool {
        !self.list.is_empty() || !self.filters.section.is_empty()
    }

    #[doc(hidden)]
    #[inline(always)]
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
    #[inline(always)]
    pub const fn stride(&self) -> usize {
        self.stride as usize
    }

    /// The samples of the sensor's for each one that a stream keeps.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn block(&self) -> usize {
        self.stride() << (self.halvings & 7)
    }

    /// The samples that a stream keeps of a window.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn kept_length(&self) -> usize {
        self.kept_length as usize
    }

    #[doc(hidden)]
    #[inline(always)]
    pub const fn kept_channels(&self) -> usize {
        self.kept.len()
    }

    /// The channel that a stream keeps in this place.
    #[doc(hidden)]
    #[inline(always)]
    pub fn kept(&self, place: usize) -> usize {
        self.kept.get(place).map_or(place, |&channel| channel.into())
    }

    /// The scratch space that computing features takes: one signal, and its spectrum or another; or the
    /// filters' memory, which for sound is always a stream's.
    #[doc(hidden)]
    pub fn scratch_len(&self) -> usize {
        let filters = if self.bands.edges.is_empty() { self.filters.words() } else { 0 };
        (self.kept_length().div_ceil(2) + usize::from(self.spare)).max(filters)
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
        self.centred(channel, reading.to_fixed(self.shift(channel)))
    }

    /// A reading in fixed point, less its channel's offset, as a sample.
    #[inline(always)]
    pub(crate) fn centred(&self, channel: usize, fixed: i32) -> i16 {
        let offset = self.offsets.get(channel).map_or(0, |&bytes| i16::from_le_bytes(bytes));
        (fixed - (i32::from(offset) << OFFSET_BITS)).clamp(-SAMPLE_LIMIT, SAMPLE_LIMIT) as i16
    }

    /// What a stream would keep of a whole window of interleaved readings.
    #[doc(hidden)]
    #[inline(always)]
    pub fn sampled<'s, R: Reading>(&'s self, readings: &'s [R]) -> impl Samples + 's {
        ByTime::of(self, readings)
    }

    /// A whole window of the interleaved samples that a stream keeps.
    #[doc(hidden)]
    #[inline(always)]
    pub fn frames<'s>(&'s self, samples: &'s [i16]) -> impl Samples + 's {
        Frames { window: self, runs: [samples, &[]], pooled: &[] }
    }

    /// The model's features, in order, but for its filters': its list, or those of the catalogue that `mask` selects.
    #[doc(hidden)]
    #[inline(always)]
    pub fn selected(&self, mask: &[u8]) -> impl Iterator<Item = Feature> {
        super::selected(self, mask)
    }

    /// How far apart the highest and the lowest sample of one kept channel are. `None` if `scratch` is
    /// too short.
    #[doc(hidden)]
    #[inline(always)]
    pub fn range(&self, samples: &dyn Samples, channel: u8, scratch: &mut [i32]) -> Option<u16> {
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
    pub fn compute(
        &self,
        samples: &dyn Samples,
        mask: &[u8],
        features: &mut [i32],
        scratch: &mut [i32],
    ) -> Option<()> {
        super::compute(self, samples, mask, features, scratch)
    }
}
