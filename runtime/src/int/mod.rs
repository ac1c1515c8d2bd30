//! Integer models. The limits in [`crate::format`] keep every sum within 32 bits, so the order of
//! additions is free.

mod vector;

use crate::decay::Decay;
use crate::format::{
    BIAS_SHIFT, COARSE_OFFSET_BITS, INT_LIMIT, IntLayout, MAX_INT_DIMS, MAX_INT_RANK, MAX_INT_USED,
    Metric, Nearness, OUTPUT_SHIFT,
};
use crate::reading::Convert;
use crate::shape::Shape;

/// Kernel values computed before they are added to the outputs and dropped.
const BLOCK: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct IntModel<'a> {
    layout: IntLayout,
    shifts: &'a [u8],
    offsets: &'a [u8],
    metric: &'a [u8],
    basis: &'a [u8],
    widths: &'a [u8],
    coefficients: &'a [u8],
    biases: &'a [[u8; 2]],
}

/// The parts of the work buffer, in order.
struct Work<'w> {
    sums: &'w mut [i32],
    scaled: &'w mut [i16],
    point: &'w mut [i16],
}

impl<'a> IntModel<'a> {
    #[inline]
    pub fn new(shape: &Shape, layout: IntLayout, mut arrays: &'a [u8]) -> Option<Self> {
        let in_range = shape.used <= MAX_INT_USED
            && shape.dims <= MAX_INT_DIMS
            && shape.rank <= MAX_INT_RANK
            && shape.metric != Metric::Shift
            && layout.own_shifts <= 1
            && matches!(layout.offset_bytes, 1 | 2 | 4)
            && matches!(layout.coefficient_bytes, 1 | 2)
            && (layout.metric_shift | layout.distance_shift) < 32;
        if !in_range {
            return None;
        }
        let mut take = |len: usize| arrays.split_off(..len);
        let model = Self {
            layout,
            shifts: take(if layout.own_shifts == 1 { shape.used } else { 1 })?,
            offsets: take(shape.used * usize::from(layout.offset_bytes))?,
            metric: take(shape.metric_len())?,
            basis: take(shape.rank * shape.dims)?,
            widths: take(shape.rank)?,
            coefficients: take(shape.rank * shape.outputs * usize::from(layout.coefficient_bytes))?,
            biases: take(shape.outputs * 2)?.as_chunks().0,
        };
        arrays.is_empty().then_some(model)
    }

    fn sums_len(&self, shape: &Shape) -> usize {
        shape.outputs * usize::from(self.layout.coefficient_bytes)
    }

    pub fn work_len(&self, shape: &Shape) -> usize {
        self.sums_len(shape) + (shape.used + shape.dims).div_ceil(2)
    }

    #[inline(always)]
    fn split<'w>(&self, shape: &Shape, work: &'w mut [i32]) -> Option<Work<'w>> {
        let (sums, rest) = work.split_at_mut_checked(self.sums_len(shape))?;
        let halves: &mut [i16] = bytemuck::try_cast_slice_mut(rest).ok()?;
        let (scaled, rest) = halves.split_at_mut_checked(shape.used)?;
        Some(Work { sums, scaled, point: rest.get_mut(..shape.dims)? })
    }

    /// The shift and the offset of the `index`th used input.
    #[inline(always)]
    fn scaling(&self, index: usize) -> Option<(i8, i32)> {
        let shift = *self.shifts.get(index * usize::from(self.layout.own_shifts))? as i8;
        let offset = match self.layout.offset_bytes {
            1 => i32::from(*self.offsets.get(index)? as i8) << COARSE_OFFSET_BITS,
            2 => i16::from_le_bytes(*self.offsets.as_chunks().0.get(index)?).into(),
            _ => i32::from_le_bytes(*self.offsets.as_chunks().0.get(index)?),
        };
        Some((shift, offset))
    }

    /// The reading that scales to zero.
    pub fn centre(&self, index: usize) -> Option<f32> {
        let (shift, offset) = self.scaling(index)?;
        let step = f64::from_bits(((1023 - i64::from(shift)) as u64) << 52);
        Some((f64::from(offset) * step) as f32)
    }

    /// Scales the used inputs' readings into the work buffer.
    #[inline]
    pub fn scale<R: Convert>(
        &self,
        shape: &Shape,
        readings: impl Iterator<Item = R>,
        work: &mut [i32],
    ) -> Option<()> {
        let scaled = self.split(shape, work)?.scaled;
        for (index, (slot, reading)) in scaled.iter_mut().zip(readings).enumerate() {
            let (shift, offset) = self.scaling(index)?;
            *slot = saturate(reading.to_fixed(shift).saturating_sub(offset));
        }
        Some(())
    }

    /// Puts made-up scaled inputs into the work buffer.
    pub fn probe(
        &self,
        shape: &Shape,
        mut next: impl FnMut() -> i16,
        work: &mut [i32],
    ) -> Option<()> {
        self.split(shape, work)?.scaled.fill_with(&mut next);
        Some(())
    }

    /// Turns the scaled inputs into outputs, at the start of the work buffer.
    pub fn evaluate(&self, shape: &Shape, work: &mut [i32]) -> Option<Nearness> {
        let Work { sums, scaled, point } = self.split(shape, work)?;
        let reach = scaled.iter().fold(0, |reach, q| q.unsigned_abs().max(reach)).into();
        self.locate(shape, scaled, point)?;

        sums.fill(0);
        let mut support = 0;
        let (mut basis, mut first) = (self.basis, 0);
        for widths in self.widths.chunks(BLOCK) {
            let mut block = [0; BLOCK];
            for (value, &rate) in block.iter_mut().zip(widths) {
                let distance = vector::squared_distance(point, basis.split_off(..point.len())?);
                let kernel = Decay { shift: self.layout.distance_shift, rate }.at(distance);
                support += kernel;
                *value = kernel as i16;
            }
            let block = block.get(..widths.len())?;
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum += vector::dot(block, self.coefficients.get(row * shape.rank + first..)?);
            }
            first += BLOCK;
        }

        let (high, low) = sums.split_at_mut_checked(shape.outputs)?;
        for (index, (output, &bias)) in high.iter_mut().zip(self.biases).enumerate() {
            let fine = low.get(index).map_or(0, |low| low >> 8);
            let bias = i32::from(i16::from_le_bytes(bias)) << BIAS_SHIFT;
            *output = ((*output + fine) >> OUTPUT_SHIFT) + bias;
        }
        Some(Nearness { reach, support })
    }

    /// Applies the metric.
    #[inline(always)]
    fn locate(&self, shape: &Shape, scaled: &[i16], point: &mut [i16]) -> Option<()> {
        let coordinate = |sum: i32| saturate(sum.wrapping_shr(self.layout.metric_shift.into()));
        if shape.metric == Metric::Projection {
            let mut rows = self.metric;
            for slot in point {
                *slot = coordinate(vector::dot(scaled, rows.split_off(..scaled.len())?));
            }
        } else {
            for ((slot, &input), &weight) in point.iter_mut().zip(scaled).zip(self.metric) {
                *slot = coordinate(i32::from(input) * i32::from(weight));
            }
        }
        Some(())
    }
}

#[inline(always)]
fn saturate(value: i32) -> i16 {
    value.clamp(-INT_LIMIT, INT_LIMIT) as i16
}
