//! Where each of a model's arrays lies, for reader, writer and size estimate alike.

use core::ops::Range;

use super::{Arithmetic, IntLayout, MAX_CLASSES, MAX_INPUTS, MAX_RANK, Mask, Message, Metric};

/// What the arrays' lengths follow from, beside the arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimensions {
    /// Inputs that the mask lets through.
    pub used: usize,
    /// Coordinates of a basis vector.
    pub dims: usize,
    /// Basis vectors.
    pub rank: usize,
    /// The numbers that the sum of kernels gives.
    pub outputs: usize,
    /// How scaled inputs become coordinates.
    pub metric: Metric,
}

impl Dimensions {
    /// Elements in the metric's array.
    #[inline(always)]
    const fn weights(self) -> usize {
        if matches!(self.metric, Metric::Projection) { self.dims * self.used } else { self.used }
    }
}

/// The bytes that each array takes. They lie end to end in this order, and those that belong to the
/// other arithmetic are empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Integer: a shift for each used input, or one for all.
    pub shifts: Range<usize>,
    /// Integer: an offset for each used input.
    pub offsets: Range<usize>,
    /// `f32`: a centre and a gain for each used input.
    pub scaling: Range<usize>,
    /// A weight for each used input, or a `dims × used` matrix.
    pub metric: Range<usize>,
    /// Integer: a `rank × dims` matrix.
    pub basis: Range<usize>,
    /// Integer: one for each basis vector.
    pub widths: Range<usize>,
    /// Integer: an `outputs × rank` matrix for each byte of a coefficient.
    pub coefficients: Range<usize>,
    /// One for each output.
    pub biases: Range<usize>,
    /// `f32`: for each basis vector its coordinates, width and coefficients.
    pub records: Range<usize>,
}

impl Layout {
    /// Counts from the first array's first byte.
    pub const fn new(dimensions: Dimensions, arithmetic: Arithmetic) -> Self {
        match arithmetic {
            Arithmetic::Int(stored) => Self::int(dimensions, stored, 0),
            Arithmetic::Float(_) => Self::float(dimensions, 0),
        }
    }

    /// The bytes in all the arrays, without the padding before those of an `f32` model.
    #[inline(always)]
    pub const fn size(&self) -> usize {
        self.records.end - self.shifts.start
    }

    /// An integer model's arrays, with the first at `start`.
    #[inline(always)]
    pub(crate) const fn int(dimensions: Dimensions, stored: IntLayout, start: usize) -> Self {
        let Dimensions { used, dims, rank, outputs, .. } = dimensions;
        let mut next = Cursor(start);
        Self {
            shifts: next.take(if stored.own_shifts == 1 { used } else { 1 }),
            offsets: next.take(used * stored.offset_bytes as usize),
            scaling: next.take(0),
            metric: next.take(dimensions.weights()),
            basis: next.take(rank * dims),
            widths: next.take(rank),
            coefficients: next.take(rank * (outputs * stored.coefficient_bytes as usize)),
            biases: next.take(outputs * size_of::<i16>()),
            records: next.take(0),
        }
    }

    /// An `f32` model's arrays, with the first at `start`.
    #[inline(always)]
    pub(crate) const fn float(dimensions: Dimensions, start: usize) -> Self {
        const WORD: usize = size_of::<f32>();
        let Dimensions { used, dims, rank, outputs, .. } = dimensions;
        let mut next = Cursor(start);
        Self {
            shifts: next.take(0),
            offsets: next.take(0),
            scaling: next.take(WORD * 2 * used),
            metric: next.take(WORD * dimensions.weights()),
            basis: next.take(0),
            widths: next.take(0),
            coefficients: next.take(0),
            biases: next.take(WORD * outputs),
            records: next.take(WORD * rank * (dims + 1 + outputs)),
        }
    }
}

const _: () = {
    let (used, rank, outputs) = (MAX_INPUTS, MAX_RANK, 2 * MAX_CLASSES);
    let largest = Dimensions { used, dims: used, rank, outputs, metric: Metric::Projection };
    assert!(Layout::float(largest, 0).size() <= u32::MAX as usize, "no place overflows 32 bits");
};

/// Where the next array starts.
struct Cursor(usize);

impl Cursor {
    #[inline(always)]
    const fn take(&mut self, len: usize) -> Range<usize> {
        let start = self.0;
        self.0 += len;
        start..self.0
    }
}

/// For the host, and for a message that the runtime has accepted.
impl<'a> Message<'a> {
    /// What its arrays' lengths follow from.
    pub fn dimensions(&self) -> Dimensions {
        Dimensions {
            used: Mask(self.mask).used(0..self.inputs as usize).count(),
            dims: self.dims as usize,
            rank: self.rank as usize,
            outputs: self.head.outputs(),
            metric: self.metric,
        }
    }

    /// The layout, and the bytes that its ranges index: `arrays` without its padding.
    pub fn laid_out(&self) -> (Layout, &'a [u8]) {
        let layout = Layout::new(self.dimensions(), self.arithmetic);
        let padding = self.arrays.len().saturating_sub(layout.size());
        (layout, self.arrays.get(padding..).unwrap_or_default())
    }
}
