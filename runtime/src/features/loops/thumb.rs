//! The filters on a Cortex-M without DSP instructions, where the compiler runs out of registers.
//! `portable` is the twin.

use core::arch::naked_asm;

#[inline(always)]
pub fn filter(signal: &[i16], arguments: [u8; 4], is_excess: bool) -> u32 {
    // SAFETY: it reads only at positions where every tap is within the signal.
    unsafe { run(signal.as_ptr(), signal.len(), u32::from_le_bytes(arguments), is_excess) }
}

/// Leaves in r6 the threshold less the filter's output, at byte r4 of the runs in r0 to r3.
macro_rules! shortfall {
    () => {
        "
        ldrsh r5, [r0, r4]
        ldrsh r6, [r1, r4]
        adds  r5, r5, r6
        asrs  r5, r5, #1
        ldrsh r6, [r2, r4]
        ldrsh r7, [r3, r4]
        adds  r6, r6, r7
        asrs  r6, r6, #1
        add   r6, r12
        subs  r6, r6, r5
        "
    };
}

#[unsafe(naked)]
unsafe extern "C" fn run(signal: *const i16, len: usize, arguments: u32, is_excess: bool) -> u32 {
    naked_asm!(
        // r12 the threshold, r4 to r7 the taps' offsets in bytes.
        "push {{r4-r7, lr}}
        mov   lr, r3
        asrs  r4, r2, #24
        movs  r3, r4
        muls  r3, r4
        muls  r3, r4
        asrs  r3, r3, #6
        mov   r12, r3
        lsls  r3, r2, #24
        lsrs  r3, r3, #29
        adds  r3, #1
        .irp  tap, 4, 5, 6, 7
        lsls  r\\tap, r2, #36 - 4 * \\tap
        lsrs  r\\tap, r\\tap, #28
        lsls  r\\tap, r3
        .endr",
        // r1 the positions at which the filter fits.
        "movs r3, r4
        .irp  tap, r5, r6, r7
        cmp   r3, \\tap
        bhs   2f
        movs  r3, \\tap
    2:
        .endr
        lsrs  r3, r3, #1
        subs  r1, r1, r3
        bls   8f",
        // Part p, at depth d, starts at (p × r1 >> d) − r1. Part 0 is the same as part 1.
        "subs r0, r0, r1
        subs  r0, r0, r1
        lsls  r2, r2, #27
        lsrs  r2, r2, #27
        bne   3f
        movs  r2, #1
    3:  movs  r3, r2
        muls  r3, r1
        adds  r1, r1, r3
        b     5f
    4:  lsrs  r1, r1, #1
        lsrs  r3, r3, #1
    5:  lsrs  r2, r2, #1
        bne   4b
        subs  r1, r1, r3
        beq   8f",
        // r0 to r3 the run under each tap, r4 the last position in bytes, lr the sum.
        "lsls r3, r3, #1
        adds  r0, r0, r3
        adds  r3, r0, r7
        adds  r2, r0, r6
        lsls  r6, r1, #1
        adds  r1, r0, r5
        adds  r0, r0, r4
        subs  r4, r6, #2
        mov   r5, lr
        movs  r6, #0
        mov   lr, r6
        cmp   r5, #0
        bne   7f
    6:",
        shortfall!(),
        "lsrs r6, r6, #31
        add   lr, r6
        subs  r4, #2
        bpl   6b
        mov   r0, lr
        pop   {{r4-r7, pc}}
    7:",
        shortfall!(),
        "asrs r7, r6, #31
        ands  r6, r7
        add   lr, r6
        subs  r4, #2
        bpl   7b
        mov   r0, lr
        negs  r0, r0
        pop   {{r4-r7, pc}}
    8:  movs  r0, #0
        pop   {{r4-r7, pc}}",
    )
}
