//! The two precisions that matrices come in.

use bytemuck::Pod;
use nalgebra::RealField;
use pulp::Simd;

/// The signature of matrixmultiply's routines: m, k and n, then α, A, B, β and C, each matrix with
/// the strides of its rows and its columns.
#[rustfmt::skip]
type Gemm<T> = unsafe fn(
    usize, usize, usize,
    T, *const T, isize, isize, *const T, isize, isize,
    T, *mut T, isize, isize,
);

/// `f32` or `f64`.
pub trait Real: RealField + Pod + Default + Into<f64> {
    const GEMM: Gemm<Self>;

    /// A SIMD register of this type.
    type Vector<S: Simd>: Pod;

    fn broadcast<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;

    /// `a b + c`, rounded once if the processor can.
    fn multiply_add<S: Simd>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        c: Self::Vector<S>,
    ) -> Self::Vector<S>;
}

macro_rules! real {
    ($real:ty, $gemm:ident, $vector:ident, $splat:ident, $multiply_add:ident) => {
        impl Real for $real {
            const GEMM: Gemm<Self> = matrixmultiply::$gemm;

            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn broadcast<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }

            #[inline(always)]
            fn multiply_add<S: Simd>(
                simd: S,
                a: S::$vector,
                b: S::$vector,
                c: S::$vector,
            ) -> S::$vector {
                simd.$multiply_add(a, b, c)
            }
        }
    };
}

real!(f32, sgemm, f32s, splat_f32s, mul_add_e_f32s);
real!(f64, dgemm, f64s, splat_f64s, mul_add_e_f64s);
