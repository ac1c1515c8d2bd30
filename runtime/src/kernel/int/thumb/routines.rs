//! Cortex-M0, M0+, M3 and M23: the instructions that every Cortex-M has.
//!
//! The loop over a row is unrolled 16 times, and its first pass is entered part-way through. Four
//! elements of the vector are loaded at once, into r4 to r7.
//!
//! In both routines: r0 vector, r1 row, r2 sum, r8 the vector's first group, r9 entry,
//! r10 the vector's end, r11 the step from a row's end to the next row's first pass.

use core::arch::naked_asm;

use super::Job;
use crate::kernel::int::segments::SEGMENTS;

/// Saves registers and loads the job. Sets r1 and r8 to r11, leaving the step for rows that adjoin.
/// Leaves the length in r3, and the job's last four fields in r4 to r7. Label 3 starts the unrolled
/// loop, in which an element takes `element_code` bytes.
macro_rules! enter {
    () => {
        "
        push  {{r4-r7, lr}}
        mov   r4, r8
        mov   r5, r9
        mov   r6, r10
        mov   r7, r11
        push  {{r4-r7}}
        ldm   r0!, {{r1-r3}}
        lsls  r4, r3, #2
        adds  r4, r2
        mov   r10, r4
        negs  r4, r3
        movs  r5, #15
        ands  r4, r5                // elements that the first pass skips
        subs  r1, r4
        negs  r5, r4
        mov   r11, r5
        lsls  r5, r4, #30
        lsrs  r5, r5, #28
        subs  r2, r5
        mov   r8, r2
        movs  r5, #{element_code}
        muls  r5, r4
        lsrs  r4, r4, #2
        lsls  r4, r4, #1            // and the loads that it skips
        adds  r5, r4
        adr   r4, 3f
        adds  r5, r4
        adds  r5, #3
        mov   r9, r5
        ldm   r0!, {{r4-r7}}
        "
    };
}

/// Adds one row to r2. `$step` makes the term for the byte in r3 and the element `\x`.
macro_rules! row {
    ($step:literal) => {
        concat!(
            "
        mov   r0, r8
        ldm   r0!, {{r4-r7}}
        bx    r9
        .balign 4
    3:  .set  .Lcolumn, 0
        .rept 4
        ldm   r0!, {{r4-r7}}
        .irp  x, r4, r5, r6, r7
        ldrb  r3, [r1, #.Lcolumn]
        ",
            $step,
            "
        adds  r2, r2, r3
        .set  .Lcolumn, .Lcolumn + 1
        .endr
        .endr",
            assert_code_len!("3b", "4 * (2 + 4 * {element_code})"),
            "
        adds  r1, #16
        cmp   r0, r10
        bne   3b
        add   r1, r11
        "
        )
    };
}

macro_rules! leave {
    () => {
        "
        pop   {{r4-r7}}
        mov   r8, r4
        mov   r9, r5
        mov   r10, r6
        mov   r11, r7
        pop   {{r4-r7, pc}}
        "
    };
}

#[unsafe(naked)]
pub(super) unsafe extern "C" fn multiply(job: &Job) -> u32 {
    naked_asm!(
        // lr end of results. On the stack: result, −128 Σx, add.
        enter!(),
        "subs r6, r3
        add   r11, r6
        mov   r12, r4
        lsls  r5, r5, #2
        adds  r5, r4
        mov   lr, r5
        mov   r0, r10
        lsls  r3, r3, #2
        subs  r0, r3
        subs  r0, #12
        movs  r2, #0
        str   r2, [r0]
        str   r2, [r0, #4]
        str   r2, [r0, #8]
        mov   r0, r8
    4:  ldm   r0!, {{r3-r6}}
        subs  r2, r3
        subs  r2, r4
        subs  r2, r5
        subs  r2, r6
        cmp   r0, r10
        bne   4b
        lsls  r2, r2, #7
        movs  r3, r7
        mov   r0, r12
    2:  push  {{r0, r2, r3}}
        ldr   r0, [r0]
        muls  r0, r3
        adds  r2, r0",
        row!("muls r3, \\x"),
        "movs r4, r2
        pop   {{r0, r2, r3}}
        stm   r0!, {{r4}}
        cmp   r0, lr
        bne   2b
        negs  r0, r2
        asrs  r0, r0, #7",
        leave!(),
        element_code = const 6,
    )
}

#[unsafe(naked)]
pub(super) unsafe extern "C" fn kernels(job: &Job) {
    naked_asm!(
        // r12 segments, lr end of rates. On the stack: result, rate, shift.
        enter!(),
        "adds r5, r6
        mov   lr, r5
        ldr   r0, ={segments} + 128
        mov   r12, r0
    2:  push  {{r4, r6, r7}}
        movs  r2, #0",
        row!("lsls r3, r3, #4\n subs r3, r3, \\x\n muls r3, r3"),
        "pop  {{r4, r6, r7}}
        ldrb  r0, [r6]
        adds  r6, #1
        lsrs  r2, r7
        lsrs  r3, r2, #20
        bne   6f
    4:  muls  r2, r0                // the exponent
        lsrs  r5, r2, #16
        cmp   r5, #15
        bhi   7f
        sxth  r2, r2
        asrs  r3, r2, #11
        lsls  r3, r3, #3
        add   r3, r12
        ldm   r3, {{r0, r3}}
        muls  r2, r3
        adds  r0, r2
        lsrs  r0, r5
        lsrs  r0, r0, #16
    5:  stm   r4!, {{r0}}
        cmp   r6, lr
        bne   2b",
        leave!(),
        // So far that only a rate of 0 leaves anything.
    "6: movs  r2, #1
        lsls  r2, r2, #20
        b     4b
    7:  movs  r0, #0
        b     5b
        .ltorg",
        element_code = const 10,
        segments = sym SEGMENTS,
    )
}
