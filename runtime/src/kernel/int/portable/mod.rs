//! The inner loops in plain Rust. The assembly must give the same bits.

#[cfg_attr(sse2_kernel, path = "sse2.rs")]
mod lanes;

use lanes::{GROUP, Sums};

use super::metric::{shrink, weigh};
use super::{BLOCK, IntModel, LEAD};
use crate::format::decay::Decay;
use crate::format::shape::Shape;
use crate::format::{MAX_INT_DIMS, Metric};

type Group = [i16; GROUP];

/// Sets the sums to `Σ kernel value × coefficient`, and returns `Σ kernel value`.
#[inline(always)]
pub fn sum_kernels(model: &IntModel, shape: &Shape, work: &mut [i32]) -> Option<u32> {
    let (before, vector) = work.split_at_mut_checked(model.vector_start(shape))?;
    let (sums, rest) = before.split_at_mut_checked(model.sums_len)?;
    let point = rest.get_mut(LEAD..LEAD + shape.dims)?;
    let matrix = |start, stride| Matrix { file: model.file, start, stride };

    if shape.metric == Metric::Projection {
        for (index, block) in vector.get(..shape.used)?.chunks(BLOCK).enumerate() {
            matrix(model.metric + index * BLOCK, shape.used).multiply(block, point, index > 0)?;
        }
    } else {
        weigh(point, vector, model.file.get(model.metric..)?);
    }
    shrink(point, model.layout.metric_shift);

    let mut support = 0;
    for (index, rates) in
        model.file.get(model.widths..model.coefficients)?.chunks(BLOCK).enumerate()
    {
        let (first, block) = (index * BLOCK, vector.get_mut(..rates.len())?);
        matrix(model.basis + first * shape.dims, shape.dims).distances(point, block)?;
        for (value, &rate) in block.iter_mut().zip(rates) {
            *value = Decay { shift: model.layout.distance_shift, rate }.at(*value as u32) as i32;
        }
        support +=
            matrix(model.coefficients + first, shape.rank).multiply(block, sums, index > 0)?;
    }
    Some(support as u32)
}

/// Rows of bytes within a model's file.
struct Matrix<'a> {
    file: &'a [u8],
    start: usize,
    stride: usize,
}

impl Matrix<'_> {
    /// Sets each of `sums` to its row times `x`, or with `add` adds that to it. Returns `Σ x`.
    #[inline(never)]
    fn multiply(&self, x: &[i32], sums: &mut [i32], add: bool) -> Option<i32> {
        let total: i32 = x.iter().sum();
        let mut groups = [[0; GROUP]; BLOCK / GROUP];
        let (groups, unused) = pack(x, &mut groups)?;
        let mut start = self.start - unused;
        for sum in sums {
            let row = self.file.get(start..start + groups.len() * GROUP)?.as_chunks::<GROUP>().0;
            let mut products = Sums::new();
            for (x, bytes) in groups.iter().zip(row) {
                products.add_products(x, bytes);
            }
            *sum = if add { *sum } else { 0 } + (products.total() - 128 * total);
            start += self.stride;
        }
        Some(total)
    }

    /// Sets each of `distances` to `Σ (point − 16 × row)²`, which is unsigned.
    #[inline(never)]
    fn distances(&self, point: &[i32], distances: &mut [i32]) -> Option<()> {
        let mut groups = [[0; GROUP]; MAX_INT_DIMS / GROUP];
        let (groups, unused) = pack(point, &mut groups)?;
        let (first, rest) = groups.split_first()?;
        let counts: Group = core::array::from_fn(|lane| if lane < unused { 0 } else { !0 });
        let mut start = self.start - unused;
        for distance in distances {
            let row = self.file.get(start..start + groups.len() * GROUP)?.as_chunks::<GROUP>().0;
            let (head, tail) = row.split_first()?;
            let mut squares = Sums::new();
            squares.add_squares(first, head, &counts);
            for (x, bytes) in rest.iter().zip(tail) {
                squares.add_squares(x, bytes, &[!0; GROUP]);
            }
            *distance = squares.total();
            start += self.stride;
        }
        Some(())
    }
}

/// Copies `x` to the end of as few groups as hold it, and returns those with the unused lanes' count.
#[inline(always)]
fn pack<'g>(x: &[i32], groups: &'g mut [Group]) -> Option<(&'g [Group], usize)> {
    let groups = groups.get_mut(..x.len().div_ceil(GROUP))?;
    let unused = x.len().wrapping_neg() % GROUP;
    for (lane, &value) in groups.as_flattened_mut().get_mut(unused..)?.iter_mut().zip(x) {
        *lane = value as i16;
    }
    Some((groups, unused))
}
