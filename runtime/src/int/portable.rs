//! The inner loops in plain Rust. The assembly must give the same bits.

use super::metric::{shrink, weigh};
use super::{BLOCK, IntModel, LEAD};
use crate::decay::Decay;
use crate::format::{FINE_BITS, MAX_INT_DIMS, Metric};
use crate::shape::Shape;

/// A SIMD register of 16-bit lanes where there is one, and otherwise a short unrolling.
const GROUP: usize = if cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) { 8 } else { 4 };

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
            let mut products = Sums::default();
            for (x, bytes) in groups.iter().zip(row) {
                products.add(x, &each(|lane| bytes[lane].into()));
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
        let counts: Group = each(|lane| if lane < unused { 0 } else { !0 });
        let mut start = self.start - unused;
        for distance in distances {
            let row = self.file.get(start..start + groups.len() * GROUP)?.as_chunks::<GROUP>().0;
            let (head, tail) = row.split_first()?;
            let mut squares = Sums::default();
            let gaps = each(|lane| gap(first[lane], head[lane]) & counts[lane]);
            squares.add(&gaps, &gaps);
            for (x, bytes) in rest.iter().zip(tail) {
                let gaps = each(|lane| gap(x[lane], bytes[lane]));
                squares.add(&gaps, &gaps);
            }
            *distance = squares.total();
            start += self.stride;
        }
        Some(())
    }
}

#[inline(always)]
fn gap(coordinate: i16, byte: u8) -> i16 {
    coordinate.wrapping_sub(i16::from(byte) << FINE_BITS)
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

/// Sums of products, a lane for each neighbouring pair, as SIMD multiply-adds make them.
#[derive(Default)]
struct Sums([i32; GROUP / 2]);

impl Sums {
    #[inline(always)]
    fn add(&mut self, a: &Group, b: &Group) {
        let products: [i32; GROUP] = each(|lane| i32::from(a[lane]) * i32::from(b[lane]));
        self.0 = each(|i| self.0[i].wrapping_add(products[2 * i] + products[2 * i + 1]));
    }

    #[inline(always)]
    fn total(self) -> i32 {
        self.0.into_iter().fold(0, i32::wrapping_add)
    }
}

/// `array::from_fn`, but unrolled even when optimising for size.
#[inline(always)]
fn each<T: Copy + Default, const N: usize>(element: impl Fn(usize) -> T) -> [T; N] {
    let mut array = [T::default(); N];
    macro_rules! unrolled {
        ($($index:literal)*) => {$(
            if let Some(slot) = array.get_mut($index) {
                *slot = element($index);
            }
        )*};
    }
    unrolled!(0 1 2 3 4 5 6 7);
    array
}
