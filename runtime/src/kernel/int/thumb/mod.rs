//! The inner loops on a Cortex-M without DSP instructions. `portable` is their twin, and says what each step computes.

mod routines;

use core::slice::{from_raw_parts, from_raw_parts_mut};

use super::metric::{shrink, weigh};
use super::{BLOCK, IntModel, LEAD};
use crate::format::Metric;
use crate::format::shape::Shape;

/// Pointers are to the first element after the lead.
#[repr(C)]
struct Job {
    matrix: *const u8,
    vector: *mut i32,
    /// At least 1.
    len: usize,
    results: *mut i32,
    /// At least 1.
    rows: usize,
    /// For `multiply`, the stride; for `kernels`, the address of the rates.
    row_detail: usize,
    /// For `multiply`, 1 to add to the results and 0 to replace them; for `kernels`, the shift.
    setting: u32,
}

assert_words!(Job: matrix, vector, len, results, rows, row_detail, setting);

/// Multiplies columns `first..first + len` of a matrix by `vector`.
#[inline(always)]
unsafe fn multiply(
    (matrix, rows, columns): (*const u8, usize, usize),
    (first, len): (usize, usize),
    vector: *mut i32,
    results: *mut i32,
) -> u32 {
    let (matrix, setting) = (matrix.wrapping_add(first), u32::from(first > 0));
    // SAFETY: the caller's.
    unsafe {
        routines::multiply(&Job {
            matrix,
            vector,
            len,
            results,
            rows,
            row_detail: columns,
            setting,
        })
    }
}

#[inline(always)]
pub fn sum_kernels(model: &IntModel, shape: &Shape, work: &mut [i32]) -> Option<u32> {
    let sums = work.get_mut(..model.work_len)?.as_mut_ptr();
    // SAFETY: `IntModel::new` checked that each array lies within the file, after a header longer
    // than a lead, and that no count is 0. `work_len` covers the sums, the point, the longest vector
    // and both leads, which do not overlap.
    unsafe {
        let array = |start| model.file.as_ptr().add(start);
        let point = sums.add(model.sums_len + LEAD);
        let vector = sums.add(model.vector_start(shape));

        if shape.metric == Metric::Projection {
            multiply((array(model.metric), shape.dims, shape.used), (0, shape.used), vector, point);
        } else {
            let weights = from_raw_parts(array(model.metric), shape.dims);
            weigh(
                from_raw_parts_mut(point, shape.dims),
                from_raw_parts(vector, shape.dims),
                weights,
            );
        }
        shrink(from_raw_parts_mut(point, shape.dims), model.layout.metric_shift);

        let (mut first, mut support) = (0, 0);
        while first < shape.rank {
            let rows = BLOCK.min(shape.rank - first);
            routines::kernels(&Job {
                matrix: array(model.basis + first * shape.dims),
                vector: point,
                len: shape.dims,
                results: vector,
                rows,
                row_detail: array(model.widths + first) as usize,
                setting: model.layout.distance_shift.into(),
            });
            let coefficients = (array(model.coefficients), model.sums_len, shape.rank);
            support += multiply(coefficients, (first, rows), vector, sums);
            first += rows;
        }
        Some(support)
    }
}
