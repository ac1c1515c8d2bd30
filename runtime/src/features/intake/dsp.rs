//! A push without offsets on a Cortex-M4, M7 or M33. It leaves the FPU alone, so that an interrupt
//! handler has no float registers to save. `portable` is the twin.

use core::arch::naked_asm;
use core::mem::offset_of;

use crate::features::{SAMPLE_LIMIT, Window};
use crate::reading::Reading;

#[unsafe(naked)]
pub unsafe extern "C" fn run<R: Reading>(
    window: &Window,
    frame: *const i16,
    readings: *const R,
    mode: usize,
) {
    naked_asm!(
        // r0 shifts, r1 slot, r2 readings, r3 mode, r4 the kept channels, r5 how many are left.
        "push  {{r4-r7, lr}}
        ldrd   r4, r5, [r0, #{kept}]
        ldr    r0, [r0, #{shifts}]
    2:  ldrb   r6, [r4], #1
        .if {size} == 4
        ldr    r7, [r2, r6, lsl #2]
        .elseif {size} == 2 && {signed}
        ldrsh  r7, [r2, r6, lsl #1]
        .elseif {size} == 2
        ldrh   r7, [r2, r6, lsl #1]
        .elseif {signed}
        ldrsb  r7, [r2, r6]
        .else
        ldrb   r7, [r2, r6]
        .endif
        ldrsb  r6, [r0, r6]",
        // r7 becomes the shifted magnitude, and lr the sign.
        ".if {float}
        ubfx   r12, r7, #23, #8
        add    r6, r12
        rsb    r6, r6, #150
        usat   r6, #5, r6
        usat   r12, #1, r12             // the leading 1, which a subnormal lacks
        asr    lr, r7, #31
        bfi    r7, r12, #23, #9
        lsrs   r7, r6
        .else
        .if {signed}
        asr    lr, r7, #31
        eor    r7, lr
        sub    r7, lr
        .endif
        negs   r12, r6
        bgt    3f
        cmp    r7, #1 << {bits}
        it     hi
        movhi  r7, #1 << {bits}
        usat   r6, #4, r6
        lsls   r7, r6
        mov    r12, #0
    3:  lsr    r7, r7, r12
        .endif
        usat   r7, #{bits}, r7
        .if {signed}
        eor    r7, lr
        sub    r7, lr
        .endif",
        "asrs  r7, r3
        lsrs   r6, r3, #8
        cbnz   r6, 4f
        ldrh   r6, [r1]
        add    r7, r6
    4:  strh   r7, [r1], #2
        subs   r5, #1
        bne    2b
        pop    {{r4-r7, pc}}",
        kept = const offset_of!(Window, kept),
        shifts = const offset_of!(Window, shifts),
        size = const size_of::<R>(),
        float = const R::FLOAT as u8,
        signed = const R::SIGNED as u8,
        bits = const (SAMPLE_LIMIT + 1).ilog2(),
    )
}
