//! The products of a layer and of its gradients.
//!
//! A value is a [`Lanes`], with one number for each window of a batch. So every product is one weight times
//! whole vectors, whatever the layer's shape. Rows and columns come in fours.

use pulp::Simd;

/// The windows of a step.
pub const BATCH: usize = 32;

/// Aligned for the widest vectors.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; BATCH]);

/// Where an entry lies in a matrix of so many `columns`: four rows at a time, column after column.
pub fn place(columns: usize, row: usize, column: usize) -> usize {
    (row / 4 * columns + column) * 4 + row % 4
}

/// `out += matrix × x`
#[inline(always)]
pub fn add_product<S: Simd>(simd: S, matrix: &[f32], x: &[Lanes], out: &mut [Lanes]) {
    let pairs = size_of::<Lanes>() / size_of::<[S::f32s; 2]>();
    let x: &[[S::f32s; 2]] = bytemuck::cast_slice(x);
    let rows = matrix.as_chunks::<4>().0.chunks_exact(x.len() / pairs);
    for (weights, out) in rows.zip(out.as_chunks_mut::<4>().0) {
        let out: &mut [[S::f32s; 2]] = bytemuck::cast_slice_mut(out);
        for pair in 0..pairs {
            let mut sums =
                [out[pair], out[pairs + pair], out[2 * pairs + pair], out[3 * pairs + pair]];
            for (weights, x) in weights.iter().zip(x.chunks_exact(pairs)) {
                for row in 0..4 {
                    let weight = simd.splat_f32s(weights[row]);
                    sums[row][0] = simd.mul_add_e_f32s(weight, x[pair][0], sums[row][0]);
                    sums[row][1] = simd.mul_add_e_f32s(weight, x[pair][1], sums[row][1]);
                }
            }
            for row in 0..4 {
                out[row * pairs + pair] = sums[row];
            }
        }
    }
}

/// `gradient += Σ slopes × xᵀ`, over the batch and over steps whose `x` start `stride` apart.
#[inline(always)]
pub fn add_gradient<S: Simd>(
    simd: S,
    (slopes, rows): (&[Lanes], usize),
    (x, stride): (&[Lanes], usize),
    gradient: &mut [f32],
) {
    let (vectors, columns) = (size_of::<Lanes>() / size_of::<S::f32s>(), gradient.len() / rows);
    for (tile, gradient) in gradient.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let (row, column) = (2 * tile / columns * 4, 2 * tile % columns);
        let mut sums = [simd.splat_f32s(0.0); 8];
        for (step, slopes) in slopes.chunks_exact(rows).enumerate() {
            let slopes: &[S::f32s] = bytemuck::cast_slice(&slopes[row..][..4]);
            let x: &[S::f32s] = bytemuck::cast_slice(&x[step * stride + column..][..2]);
            for vector in 0..vectors {
                for row in 0..4 {
                    let slope = slopes[row * vectors + vector];
                    sums[row] = simd.mul_add_e_f32s(slope, x[vector], sums[row]);
                    sums[4 + row] = simd.mul_add_e_f32s(slope, x[vectors + vector], sums[4 + row]);
                }
            }
        }
        for at in 0..8 {
            gradient[at] += simd.reduce_sum_f32s(sums[at]);
        }
    }
}

/// Fills `out` with steps of so many `inputs`: each input's sum over the taps of `x`, whose steps start `stride` apart.
#[inline(always)]
pub fn filter_each<S: Simd>(
    simd: S,
    weights: &[f32],
    (x, stride): (&[Lanes], usize),
    (out, inputs): (&mut [Lanes], usize),
) {
    for (step, out) in out.chunks_mut(inputs).enumerate() {
        out.fill(Lanes::default());
        for (weights, x) in weights.chunks(inputs).zip(x[step * stride..].chunks(inputs)) {
            for (out, (&weight, x)) in out.iter_mut().zip(weights.iter().zip(x)) {
                out.add(simd, simd.splat_f32s(weight), x);
            }
        }
    }
}

/// The reverse: fills the weights' gradient, and adds to the slopes of `x`.
#[inline(always)]
pub fn filter_each_back<S: Simd>(
    simd: S,
    (weights, gradient): (&[f32], &mut [f32]),
    (x, by_x, stride): (&[Lanes], &mut [Lanes], usize),
    (slopes, inputs): (&[Lanes], usize),
) {
    let mut sums = vec![simd.splat_f32s(0.0); weights.len()];
    for (step, slopes) in slopes.chunks(inputs).enumerate() {
        let columns = x[step * stride..].iter().zip(&mut by_x[step * stride..]);
        for ((sum, &weight), ((x, by_x), slope)) in
            sums.iter_mut().zip(weights).zip(columns.zip(slopes.iter().cycle()))
        {
            by_x.add(simd, simd.splat_f32s(weight), slope);
            for (&x, &slope) in x.vectors::<S>().iter().zip(slope.vectors::<S>()) {
                *sum = simd.mul_add_e_f32s(x, slope, *sum);
            }
        }
    }
    for (slope, sum) in gradient.iter_mut().zip(sums) {
        *slope = simd.reduce_sum_f32s(sum);
    }
}

/// Each lane of `out` from the same lane of its inputs, as in `lanes!(out, at => x.0[at] * 2.0)`.
macro_rules! lanes {
    ($out:expr, $at:ident => $value:expr) => {
        for $at in 0..BATCH {
            $out.0[$at] = $value;
        }
    };
}
pub(super) use lanes;

impl Lanes {
    #[inline(always)]
    fn vectors<S: Simd>(&self) -> &[S::f32s] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    /// `self += factor × x`
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, factor: S::f32s, x: &Self) {
        let own: &mut [S::f32s] = bytemuck::cast_slice_mut(std::slice::from_mut(self));
        for (own, &x) in own.iter_mut().zip(x.vectors::<S>()) {
            *own = simd.mul_add_e_f32s(factor, x, *own);
        }
    }

    /// A compiler that sees this sum shapes the loops before it to suit, and makes them slow.
    #[inline(always)]
    pub fn sum(&self) -> f32 {
        std::hint::black_box(self).0.iter().sum()
    }
}
