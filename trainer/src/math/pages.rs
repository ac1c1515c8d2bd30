//! Memory for large matrices.

use super::Real;

/// So many zeros, in large pages where Linux gives them only on request. Mapping a factor's small
/// pages one at a time takes a sixth as long as filling them.
pub fn zeros<T: Real>(len: usize) -> Vec<T> {
    let entries: Vec<T> = bytemuck::zeroed_vec(len);
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 2 << 20;
        let start = entries.as_ptr().cast::<u8>();
        let lead = start.align_offset(PAGE);
        if let Some(bytes) = size_of_val(&entries[..]).checked_sub(lead) {
            let start = start.wrapping_add(lead).cast_mut().cast();
            // SAFETY: the range lies within `entries`, and the advice changes none of its bytes.
            #[expect(unsafe_code)]
            unsafe {
                libc::madvise(start, bytes / PAGE * PAGE, libc::MADV_HUGEPAGE)
            };
        }
    }
    entries
}
