//! The squared distance between `f32` vectors, summed from the first element to the last.

/// `Σ (x − b)²` over the shorter length.
#[inline(always)]
pub fn squared(x: &[f32], b: &[f32]) -> f32 {
    let (sum, x, b) = head_start(x, b);
    x.iter().zip(b).fold(sum, |sum, (x, b)| sum + (x - b) * (x - b))
}

/// The sum over some leading elements, and what is left of each vector.
#[cfg(not(fpu_kernel))]
#[inline(always)]
fn head_start<'a>(x: &'a [f32], b: &'a [f32]) -> (f32, &'a [f32], &'a [f32]) {
    (0.0, x, b)
}

/// Four elements a load. VMLA rounds the product before it adds, so the bits are the portable ones.
#[cfg(fpu_kernel)]
#[expect(unsafe_code)]
#[inline(always)]
fn head_start<'a>(x: &'a [f32], b: &'a [f32]) -> (f32, &'a [f32], &'a [f32]) {
    let (mut sum, fours) = (0, x.len().min(b.len()) / 4);
    if fours > 0 {
        // SAFETY: it reads `4 × fours` elements of each vector, and writes no memory.
        unsafe {
            core::arch::asm!(
                "vmov    s8, {sum}
            2:  vldmia   {x}!, {{s0-s3}}
                vldmia   {b}!, {{s4-s7}}
                vsub.f32 s0, s0, s4
                vsub.f32 s1, s1, s5
                vsub.f32 s2, s2, s6
                vsub.f32 s3, s3, s7
                vmla.f32 s8, s0, s0
                vmla.f32 s8, s1, s1
                vmla.f32 s8, s2, s2
                vmla.f32 s8, s3, s3
                subs     {fours}, #1
                bne      2b
                vmov     {sum}, s8",
                x = inout(reg) x.as_ptr() => _,
                b = inout(reg) b.as_ptr() => _,
                fours = inout(reg) fours => _,
                sum = inout(reg) sum,
                out("s0") _, out("s1") _, out("s2") _, out("s3") _,
                out("s4") _, out("s5") _, out("s6") _, out("s7") _, out("s8") _,
                options(pure, readonly, nostack),
            );
        }
    }
    (
        f32::from_bits(sum),
        x.get(4 * fours..).unwrap_or_default(),
        b.get(4 * fours..).unwrap_or_default(),
    )
}
