//! One layer: its bytes, what it keeps between frames, and one step of it.

#[cfg(not(kernel = "portable"))]
use super::assembly::respond;
#[cfg(kernel = "portable")]
use super::portable::respond;
use crate::hint::{opaque_len_mut, rolled};

/// Outputs and columns come in groups of this many.
pub const GROUP: usize = 4;
/// An output is at most this ...
pub const MOST_OUTPUT: i32 = i16::MAX as i32;
/// ... and a sum has at most so many terms: 256 × 128 × 32,767 < 2³⁰.
pub const MOST_COLUMNS: usize = 256;
/// The words of counts at the start of a [`State`].
pub(super) const COUNTS: usize = 2;
const HEADER_LEN: usize = 8;
/// A separable layer's tap weights count in steps of 2 to minus this power.
pub const TAP_BITS: u32 = 8;

/// A layer's shape.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    /// The steps of its input that an output is made from ...
    pub taps: u8,
    /// ... and those from one output to the next.
    pub stride: u8,
    /// Its filters.
    pub width: u8,
    /// Whether each input is first filtered by itself, so that the filters only mix those.
    pub is_separable: bool,
    /// A window's outputs are summed in so many segments, or in none, ...
    pub segments: u8,
    /// ... of which so many make a part, and each part gives a feature for each filter.
    pub per_part: u8,
    /// A segment's sum is shifted down by this, and so fits in 16 bits.
    pub shift: u8,
    /// The outputs in a segment, or fewer in the last.
    pub span: u16,
}

impl Header {
    /// As a layer starts.
    pub fn to_bytes(self) -> [u8; HEADER_LEN] {
        let (Self { taps, stride, width, segments, per_part, shift, .. }, [low, high]) =
            (self, self.span.to_le_bytes());
        let shift = shift | u8::from(self.is_separable) << 7;
        [taps, stride, width, segments, per_part, shift, low, high]
    }
}

/// One of a section's layers.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    header: &'a [u8; HEADER_LEN],
    /// In each step of its input.
    pub inputs: usize,
    /// If it is separable, one for each column.
    tap_weights: &'a [u8],
    /// For each group of outputs: a block of 16 weights for each group of terms, then a word for each output.
    pub weights: &'a [u8],
}

impl<'a> Layer<'a> {
    /// The layer at the start of `bytes`, and what follows it.
    #[inline(always)]
    pub(super) const fn split(bytes: &'a [u8], inputs: usize) -> Option<(Self, &'a [u8])> {
        let Some((header, rest)) = bytes.split_first_chunk() else { return None };
        let layer = Self { header, inputs, tap_weights: &[], weights: &[] };
        let len = if layer.header().is_separable { layer.columns() } else { 0 };
        let Some((tap_weights, rest)) = rest.split_at_checked(len) else { return None };
        let len = layer.width() * (layer.terms() + size_of::<i32>());
        let Some((weights, rest)) = rest.split_at_checked(len) else { return None };
        Some((Self { tap_weights, weights, ..layer }, rest))
    }

    /// Its shape.
    #[inline(always)]
    pub const fn header(&self) -> Header {
        let [taps, stride, width, segments, per_part, shift, low, high] = *self.header;
        Header {
            taps,
            stride,
            width,
            is_separable: shift >> 7 == 1,
            segments,
            per_part,
            shift: shift & 0x7F,
            span: u16::from_le_bytes([low, high]),
        }
    }

    /// Its filters.
    #[inline(always)]
    pub const fn width(&self) -> usize {
        self.header().width as usize
    }

    /// The inputs that an output is made from.
    #[inline(always)]
    pub const fn columns(&self) -> usize {
        self.header().taps as usize * self.inputs
    }

    /// The terms of each filter's sum.
    #[inline(always)]
    pub const fn terms(&self) -> usize {
        if self.header().is_separable { self.inputs } else { self.columns() }
    }

    /// One for each filter in each part.
    #[inline(always)]
    pub const fn pools(&self) -> usize {
        let Header { segments, per_part, .. } = self.header();
        match (segments as usize + per_part as usize).wrapping_sub(1).checked_div(per_part as usize)
        {
            Some(parts) => parts * self.width(),
            None => 0,
        }
    }

    /// The length of its [`State`].
    #[inline(always)]
    pub(super) const fn words(&self) -> usize {
        let closed = self.header().segments.saturating_sub(1) as usize;
        COUNTS + (self.columns() + (closed + 2) * self.width()) / 2
    }

    /// The weight of a column in an output's sum.
    pub fn weight(&self, output: usize, column: usize) -> Option<i32> {
        let place = Self::place(self.terms(), output, column.checked_rem(self.terms())?);
        let tap = self.tap_weights.get(column).map_or(1, |&weight| weight as i8);
        Some(i32::from(tap) * i32::from(*self.weights.get(place)? as i8))
    }

    /// Where a term's weight lies, if each sum has so many `columns`. Each word holds one output's
    /// columns in the order 0, 2, 1, 3, which two instructions of a Cortex-M4 take apart into pairs.
    pub const fn place(columns: usize, output: usize, column: usize) -> usize {
        let group = output / GROUP * GROUP * (columns + size_of::<i32>());
        group
            + (column / GROUP * GROUP + output % GROUP) * GROUP
            + (column % 2 * 2 + column % GROUP / 2)
    }

    /// Where an output's word lies.
    #[inline(always)]
    pub const fn place_of_word(columns: usize, output: usize) -> usize {
        GROUP * (output / GROUP * (columns + size_of::<i32>()) + columns + output % GROUP)
    }

    /// What an output's sum starts from. Its low byte is also the shift that ends it.
    #[inline(always)]
    pub const fn word(&self, output: usize) -> Option<i32> {
        match self.weights.split_at_checked(Self::place_of_word(self.terms(), output)) {
            Some((_, &[a, b, c, d, ..])) => Some(i32::from_le_bytes([a, b, c, d])),
            _ => None,
        }
    }

    /// Its outputs in a window and in a hop, given its inputs' `steps` in those. `None` if a sum could
    /// overflow, or if a stream and a whole window could differ.
    #[inline(always)]
    pub(super) const fn check(&self, steps: usize, hop: usize) -> Option<(usize, usize)> {
        let Header { taps, stride, segments, per_part, shift, span, .. } = self.header();
        let (taps, stride, segments, span) =
            (taps as usize, stride as usize, segments as usize, span as usize);
        let is_shaped = stride >= 1
            && stride <= taps
            && taps <= steps
            && self.width() > 0
            && (self.width() | self.terms()).is_multiple_of(GROUP)
            && self.columns() <= MOST_COLUMNS
            && per_part > 0
            && span > 0
            && shift <= 12
            && span <= 1 << shift;
        if !is_shaped {
            return None;
        }
        let (steps, mut output) = ((steps - taps) / stride + 1, 0);
        while let Some(word) = self.word(output) {
            if word as u8 >= 32 || word.unsigned_abs() > 1 << 30 {
                return None;
            }
            output += 1;
        }
        let is_pooled = match segments {
            0 => hop.is_multiple_of(stride),
            _ => (steps - 1) / span + 1 == segments && hop.is_multiple_of(stride * span),
        };
        if is_pooled { Some((steps, hop / stride)) } else { None }
    }

    /// Writes the `outputs` for the inputs in `state`, sums them, and moves on by a stride.
    #[inline(always)]
    pub(super) fn step(&self, state: State, outputs: &mut [i16]) -> Option<()> {
        let Header { taps, stride, shift, span, .. } = self.header();
        let State { counts: [filled, summed], history, running, closed } = state;
        if *summed == span.into() {
            *summed = 0;
            close(running, closed, shift);
        }
        (*filled, *summed) = (i32::from(taps) - i32::from(stride), *summed + 1);
        self.fire(history, outputs, running)?;
        slide(history, usize::from(stride) * self.inputs);
        Some(())
    }

    /// Writes the `outputs`, and adds them to their `running` sums. It may spoil the oldest step.
    #[inline(always)]
    pub(crate) fn fire(
        &self,
        history: &mut [i16],
        outputs: &mut [i16],
        running: &mut [i32],
    ) -> Option<()> {
        if self.header().is_separable {
            filter_each(self.tap_weights, history, self.inputs);
            return respond(self.weights, history.get(..self.inputs)?, outputs, running);
        }
        respond(self.weights, history, outputs, running)
    }

    /// The same layer with the weights of its first group of filters alone.
    #[inline(always)]
    pub(crate) fn first_group(self) -> Option<Self> {
        Some(Self {
            weights: self.weights.get(..GROUP * (self.terms() + size_of::<i32>()))?,
            ..self
        })
    }
}

/// Replaces each of the oldest step's `inputs` with its weighted sum over the steps, cut to 16 bits.
#[inline(never)]
fn filter_each(weights: &[u8], history: &mut [i16], inputs: usize) {
    let len = weights.len().min(history.len());
    for input in 0..inputs.min(len) {
        let (mut sum, mut at) = (0i32, input);
        while at < len
            && let Some((&weight, &value)) = weights.get(at).zip(history.get(at))
        {
            rolled();
            sum = sum.wrapping_add(i32::from(weight as i8) * i32::from(value));
            at = at.wrapping_add(inputs);
        }
        history.get_mut(input).into_iter().for_each(|slot| *slot = (sum >> TAP_BITS) as i16);
    }
}

/// Makes the running segment the newest closed one, and drops the oldest.
#[inline(never)]
fn close(running: &mut [i32], closed: &mut [i16], shift: u8) {
    slide(closed, running.len());
    let mut newest = closed.iter_mut().rev();
    for sum in running.iter_mut().rev() {
        rolled();
        newest.next().into_iter().for_each(|slot| *slot = (*sum >> (shift & 15)) as i16);
        *sum = 0;
    }
}

/// Moves `values` toward their start, `by` so many places. `copy_within` would link `memmove`, of a kilobyte.
#[inline(always)]
fn slide(values: &mut [i16], by: usize) {
    #[inline(always)]
    fn each<T: Copy>(values: &mut [T], by: usize) {
        let values = core::cell::Cell::from_mut(opaque_len_mut(values)).as_slice_of_cells();
        for (to, from) in values.iter().zip(values.get(by..).unwrap_or_default()) {
            rolled();
            to.set(from.get());
        }
    }
    match bytemuck::try_cast_slice_mut::<_, [u32; 2]>(values) {
        Ok(groups) if by.is_multiple_of(GROUP) => each(groups, by / GROUP),
        _ => each(values, by),
    }
}

/// What a layer keeps between frames. After the last layer's come counts and one step of inputs, for its outputs.
pub(super) struct State<'m> {
    /// The steps in `history`, and the outputs in the running segment.
    counts: &'m mut [i32; COUNTS],
    history: &'m mut [i16],
    /// Each filter's sum in the running segment ...
    pub running: &'m mut [i32],
    /// ... and in those before it, the oldest first.
    pub closed: &'m mut [i16],
}

impl<'m> State<'m> {
    /// The state at the start of `memory`, and what follows it.
    #[inline(always)]
    pub fn split(layer: &Layer, memory: &'m mut [i32]) -> Option<(Self, &'m mut [i32])> {
        let (own, rest) = memory.split_at_mut_checked(layer.words())?;
        let (counts, own) = own.split_first_chunk_mut()?;
        let (history, own) = own.split_at_mut_checked(layer.columns() / 2)?;
        let (running, closed) = own.split_at_mut_checked(layer.width())?;
        let (history, closed) = (halves(history), halves(closed));
        Some((Self { counts, history, running, closed }, rest))
    }

    /// Where the next step of so many `inputs` goes in the state at the start of `memory`, and its count of steps.
    #[inline(always)]
    pub fn next_input(
        memory: &'m mut [i32],
        inputs: usize,
    ) -> Option<(&'m mut [i16], &'m mut i32)> {
        let ([filled, _], history) = memory.split_first_chunk_mut::<COUNTS>()?;
        let start = (*filled as usize).wrapping_mul(inputs);
        Some((halves(history).get_mut(start..)?.get_mut(..inputs)?, filled))
    }
}

#[inline(always)]
fn halves(words: &mut [i32]) -> &mut [i16] {
    bytemuck::try_cast_slice_mut(words).unwrap_or_default()
}
