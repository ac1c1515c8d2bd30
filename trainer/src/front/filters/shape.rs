//! The layers that suit a window.

use std::ops::Range;

use tinytwin_runtime::internal::features::filters::{GROUP, Header, MOST_COLUMNS};

const LAYERS: usize = 3;
/// A later layer's taps, as far as its input is long enough. The first has two strides of them, and at least so many terms in a sum.
const LEAST_TAPS: usize = 3;
const TAPS: usize = 5;
const LEAST_FIRST_TAPS: usize = 4;
const LEAST_COLUMNS: usize = 8;
/// A later layer halves the rate while its input has this many steps.
const HALVED_FROM: usize = 12;
/// Where it matters when something happens in a window, the last layer is summed in so many parts.
const PARTS: usize = 3;
/// Each segment takes RAM for every filter, and a short hop needs many.
const MOST_SEGMENTS: usize = 16;
/// The frames that the checks for range and for stillness get, at least.
const LEAST_KEPT: usize = 12;

/// For sound: each layer's taps and stride. The first halves the rate only in a window of so many frames.
const SOUND_LAYERS: [(usize, usize); 4] = [(3, 2), (5, 1), (5, 2), (5, 1)];
const HALVED_SOUND: usize = 48;
/// With more steps than this in its last layer, it means nothing when a sound comes.
const MOST_TIMED_STEPS: usize = 16;
/// The longest segment that the format has. A layer without sums never needs to close one.
const UNSUMMED: Header = Header {
    taps: 0,
    stride: 0,
    width: 0,
    is_separable: false,
    segments: 0,
    per_part: 1,
    shift: 12,
    span: 1 << 12,
};

/// What the filters are given.
#[derive(Clone, Debug)]
pub struct Shape {
    pub frames: usize,
    pub channels: usize,
    /// The first of each three channels whose magnitude is an input too.
    pub magnitudes: Vec<u8>,
    /// In frames, if windows overlap.
    pub hop: Option<usize>,
    /// A ring that serves no listed feature keeps one frame in so many.
    pub thinning: u8,
    pub layers: Vec<Layer>,
}

#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub header: Header,
    /// In each step of its input.
    pub inputs: usize,
    /// Its outputs in a window, for each filter.
    pub steps: usize,
}

impl Layer {
    pub fn width(&self) -> usize {
        self.header.width.into()
    }

    pub fn columns(&self) -> usize {
        usize::from(self.header.taps) * self.inputs
    }

    /// Of each filter's sum. A separable layer first filters each input by itself, and sums those.
    pub fn terms(&self) -> usize {
        if self.header.is_separable { self.inputs } else { self.columns() }
    }

    pub fn tap_weights(&self) -> usize {
        if self.header.is_separable { self.columns() } else { 0 }
    }

    /// Those of the filters' sums.
    pub fn weights(&self) -> usize {
        self.terms() * self.width()
    }

    /// The steps that each of its parts sums.
    pub fn parts(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (steps, len) =
            (self.steps, usize::from(self.header.per_part) * usize::from(self.header.span));
        (0..steps).step_by(len).map(move |start| start..steps.min(start + len))
    }

    pub fn pools(&self) -> usize {
        if self.header.segments == 0 { 0 } else { self.parts().count() * self.width() }
    }
}

impl Shape {
    /// With no layers yet.
    pub fn new(frames: usize, channels: usize, magnitudes: Vec<u8>, hop: Option<usize>) -> Self {
        let most = (frames / LEAST_KEPT).min(u8::MAX.into());
        let thinning =
            (1..=most).rfind(|&thinning| hop.is_none_or(|hop| hop.is_multiple_of(thinning)));
        Self {
            frames,
            channels,
            magnitudes,
            hop,
            thinning: thinning.unwrap_or(1) as u8,
            layers: Vec::new(),
        }
    }

    /// With layers of this `width`, of which the first has about so many `steps`. If windows are `timed`, the
    /// last layer tells their parts apart. `None` if not even one layer suits them.
    pub fn layered(mut self, width: usize, steps: usize, timed: bool) -> Option<Self> {
        let (mut inputs, mut length, mut hop) = (self.inputs(), self.frames, self.hop);
        while self.layers.len() < LAYERS {
            let is_first = self.layers.is_empty();
            let wanted = if is_first {
                length.div_ceil(steps)
            } else {
                1 + usize::from(length >= HALVED_FROM)
            };
            // A stream's layers must be at the same point of their strides whenever a window starts.
            let strides = (wanted..=wanted * 5 / 2).chain((1..wanted).rev());
            let layer = strides
                .filter(|&stride| hop.is_none_or(|hop| hop.is_multiple_of(stride)))
                .find_map(|stride| {
                    let first = (2 * stride).max(LEAST_FIRST_TAPS).max(LEAST_COLUMNS / inputs);
                    let later = length.saturating_sub(2 * stride).clamp(LEAST_TAPS, TAPS);
                    let least =
                        stride.max(if is_first { first.min(MOST_COLUMNS / inputs) } else { later });
                    let taps = (least..).find(|taps| (taps * inputs).is_multiple_of(GROUP))?;
                    let fits = taps * inputs <= MOST_COLUMNS && taps + 2 * stride <= length;
                    let steps = fits.then(|| (length - taps) / stride + 1)?;
                    let [taps, stride, width] =
                        [taps, stride, width].map(|count| u8::try_from(count).ok());
                    let header =
                        Header { taps: taps?, stride: stride?, width: width?, ..Header::default() };
                    Some(Layer { header, inputs, steps })
                });
            let Some(layer) = layer else { break };
            (inputs, length, hop) =
                (width, layer.steps, hop.map(|hop| hop / usize::from(layer.header.stride)));
            self.layers.push(layer);
        }
        self.summed(0, timed)
    }

    /// The same for frames of sound: deeper, and with separable layers after the first, which take a fifth of the bytes.
    pub fn separable(mut self, width: usize, timed: bool) -> Option<Self> {
        let (mut inputs, mut steps, mut hop) = (self.inputs(), self.frames, self.hop);
        for (at, (taps, stride)) in SOUND_LAYERS.into_iter().enumerate() {
            let can_halve = hop.is_none_or(|hop| hop % 2 == 0) && (at > 0 || steps >= HALVED_SOUND);
            let stride = if can_halve { stride } else { 1 };
            if taps + 2 * stride > steps {
                break;
            }
            (steps, hop) = ((steps - taps) / stride + 1, hop.map(|hop| hop / stride));
            let [taps, stride, filters] = [taps, stride, width].map(|count| count as u8);
            let header = Header { taps, stride, width: filters, is_separable: at > 0, ..UNSUMMED };
            self.layers.push(Layer { header, inputs, steps });
            inputs = width;
        }
        // The last layer's parts say all that the others' sums would.
        let timed = timed && steps <= MOST_TIMED_STEPS;
        let last = self.layers.len().checked_sub(1).filter(|&last| last > 1)?;
        self.summed(if timed { last } else { 0 }, timed)
    }

    /// With sums of the layers from the `first` on.
    fn summed(mut self, first: usize, timed: bool) -> Option<Self> {
        let (last, mut hop) = (self.layers.len().checked_sub(1)?, self.hop);
        for (at, Layer { header, steps, .. }) in self.layers.iter_mut().enumerate() {
            hop = hop.map(|hop| hop / usize::from(header.stride));
            if at < first {
                continue;
            }
            let parts = if timed && at == last { PARTS } else { 1 };
            let span = hop.unwrap_or(steps.div_ceil(parts));
            let segments =
                Some(steps.div_ceil(span)).filter(|&segments| segments <= MOST_SEGMENTS)?;
            (header.segments, header.per_part) = (segments as u8, segments.div_ceil(parts) as u8);
            (header.span, header.shift) = (span as u16, span.next_power_of_two().ilog2() as u8);
        }
        Some(self)
    }

    /// Of the first layer, in each frame.
    pub fn inputs(&self) -> usize {
        self.channels + self.magnitudes.len()
    }

    pub fn pools(&self) -> usize {
        self.layers.iter().map(Layer::pools).sum()
    }

    pub fn weights(&self) -> usize {
        self.layers.iter().map(|layer| layer.tap_weights() + layer.weights()).sum()
    }
}
