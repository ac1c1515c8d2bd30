//! A push of integers on a Cortex-M without DSP instructions. `portable` is the twin.

use core::arch::naked_asm;
use core::mem::offset_of;

use crate::features::{OFFSET_BITS, SAMPLE_LIMIT, Window};
use crate::reading::Reading;

/// The loop over the kept channels, last first. r5 is the channel, r6 its shift and r7 its sample.
macro_rules! channels {
    (offsets: $offsets:literal, fresh: $fresh:literal) => {
        concat!(
            "
        2:  ldrb  r5, [r0, r1]
            ldrsb r6, [r3, r5]
            .if {size} == 4
            lsls  r7, r5, #2
            ldr   r7, [r2, r7]
            .elseif {size} == 2 && {signed}
            lsls  r7, r5, #1
            ldrsh r7, [r2, r7]
            .elseif {size} == 2
            lsls  r7, r5, #1
            ldrh  r7, [r2, r7]
            .elseif {signed}
            ldrsb r7, [r2, r5]
            .else
            ldrb  r7, [r2, r5]
            .endif
            cmp   r6, #0
            blt   6f
            mov   r12, r7               // a shift up must lose no bit
            lsls  r7, r6
            asrs  r7, r6
            cmp   r7, r12
            bne   8f
            lsls  r7, r6
        3:  .if ",
            $offsets,
            "
            lsls  r5, r5, #1
            add   r5, lr
            ldrb  r6, [r5, #1]
            ldrb  r5, [r5]
            sxtb  r6, r6
            lsls  r6, r6, #8
            adds  r5, r5, r6
            lsls  r5, r5, #{offset_bits}
            subs  r7, r7, r5
            bvs   9f
            .endif
            ldr   r5, ={limit}
            cmp   r7, r5
            ble   4f
            movs  r7, r5
            b     5f
        4:  cmn   r7, r5
            bge   5f
        13: negs  r7, r5
        5:  ldr   r6, [sp]
            asrs  r7, r6                // by the mode's low byte
            .if !",
            $fresh,
            "
            ldrh  r5, [r4]
            adds  r7, r7, r5
            .endif
            strh  r7, [r4]
            subs  r4, #2
            subs  r1, #1
            bpl   2b
            pop   {{r3-r7, pc}}
        6:  negs  r6, r6                // a shift down rounds toward zero
            cmp   r7, #0
            blt   7f
            lsrs  r7, r6
            b     3b
        7:  negs  r7, r7
            lsrs  r7, r6
            negs  r7, r7
            b     3b
        8:  mov   r7, r12
            mvns  r7, r7
        9:  ldr   r5, ={limit}          // the sample is far out, and r7 has the opposite sign
            cmp   r7, #0
            bge   13b
            movs  r7, r5
            b     5b
            "
        )
    };
}

#[unsafe(naked)]
pub unsafe extern "C" fn run<R: Reading>(
    window: &Window,
    frame: *const i16,
    readings: *const R,
    mode: usize,
) {
    naked_asm!(
        // r0 the kept channels, r1 the last place, r2 readings, r3 shifts, r4 its slot, lr offsets.
        "push {{r3-r7, lr}}
        subs  r4, r1, #2
        ldr   r1, [r0, #{kept} + 4]
        adds  r4, r4, r1
        adds  r4, r4, r1
        subs  r1, #1
        lsrs  r6, r3, #9
        ldr   r3, [r0, #{shifts}]
        ldr   r5, [r0, #{offsets}]
        mov   lr, r5
        ldr   r5, [r0, #{offsets} + 4]
        ldr   r0, [r0, #{kept}]
        bcc   20f
        b     22f
    20: cmp   r5, #0
        beq   21f",
        channels!(offsets: 1, fresh: 0),
        "21:",
        channels!(offsets: 0, fresh: 0),
        "22: cmp r5, #0
        beq   23f",
        channels!(offsets: 1, fresh: 1),
        "23:",
        channels!(offsets: 0, fresh: 1),
        ".ltorg",
        kept = const offset_of!(Window, kept),
        shifts = const offset_of!(Window, shifts),
        offsets = const offset_of!(Window, offsets),
        size = const size_of::<R>(),
        signed = const R::SIGNED as u8,
        limit = const SAMPLE_LIMIT,
        offset_bits = const OFFSET_BITS,
    )
}
