//! Scaling in one pass. `scaling.rs` and `reading.rs` are its twin.

use core::arch::naked_asm;
use core::mem::offset_of;

use crate::format::COARSE_OFFSET_BITS;
use crate::format::shape::Shape;
use crate::kernel::int::IntModel;
use crate::reading::Convert;

/// Vectors are in the top halves of their words, where a kernel value comes out.
pub const SCALED_SHIFT: u32 = 16;

#[repr(C)]
struct Job<R> {
    readings: *const R,
    slots: *mut i32,
    len: usize,
    shifts: *const u8,
    /// Also the end of the shifts, the last of which serves the readings after it.
    offsets: *const u8,
    offset_bytes: usize,
    limits: *const u8,
    limits_len: usize,
    usual_limit: usize,
}

assert_words!(Job<i8>: readings, slots, len, shifts, offsets, offset_bytes, limits, limits_len, usual_limit);

#[inline(always)]
pub fn scale<R: Convert>(
    model: &IntModel,
    shape: &Shape,
    readings: &[R],
    slots: &mut [i32],
) -> Option<i32> {
    let (len, offset_bytes) = (readings.len(), model.layout.offset_bytes.into());
    if slots.len() != len || model.offsets + len * offset_bytes != model.metric {
        return None;
    }
    let job = Job {
        readings: readings.as_ptr(),
        slots: slots.as_mut_ptr(),
        len,
        shifts: model.file.as_ptr().wrapping_add(model.shifts),
        offsets: model.file.as_ptr().wrapping_add(model.offsets),
        offset_bytes,
        limits: shape.bounds.as_ptr(),
        limits_len: shape.bounds.len(),
        usual_limit: shape.usual_limit.into(),
    };
    // SAFETY: there is a slot and an offset for each reading. `IntModel::new` checked that there is
    // at least one offset and one shift, and that they lie within the file, after its header.
    let reach = unsafe { run(&job) };
    (reach >= 0).then_some(reach)
}

/// Returns the largest magnitude beside the last input that is out of range, or −1 for a reading
/// that is not finite.
#[unsafe(naked)]
unsafe extern "C" fn run<R: Convert>(job: &Job<R>) -> i32 {
    naked_asm!(
        env!("ROUTINE_START"),
        // r0 to r5 the job, r6 reading, r7 shifted reading, r8 shift, r9 offset, r10 and r11 how to
        // shift and multiply an offset's word, r12 the word's address, lr reach. The stack has the job's
        // address, and above it the stray.
        "movs  r1, #0
        push   {{r0, r1, r4-r11, lr}}
        mov    lr, r1
        ldm    r0, {{r0-r5}}
        adds   r1, #2                   // the top half of a slot
        add    r12, r4, r5
        sub    r12, #4                  // each offset is the top of a word
        rsb    r10, r5, #4
        lsl    r10, r10, #3
        cmp    r5, #1
        ite    eq
        moveq  r11, #{coarse}
        movne  r11, #1
        .if {fpu}
        vmov.f32 s2, #0.5
        mov    r6, #157 << 23
        vmov   s3, r6                   // 2³⁰
        .endif
    2:  cmp    r3, r4
        beq    3f
        ldrsb  r8, [r3], #1",
        // 2^shift. The two ends become 0, which is right, and infinity, which fails the range check.
        ".if {fpu}
        add    r6, r8, #128
        lsls   r6, r6, #23
        vmov   s1, r6
        vmul.f32 s1, s1, s2
        .endif",

        // The quick conversions, which go to 7 where they might be wrong.
    "3: .if {fpu}
        vldmia r0!, {{s0}}
        vmul.f32 s0, s0, s1
        vabs.f32 s4, s0
        vcmp.f32 s4, s3
        vmrs   APSR_nzcv, fpscr
        bpl    7f
        vcvt.s32.f32 s0, s0
        vmov   r7, s0
        .elseif {float}
        adds   r0, #4
        b      7f
        .else
        .if {size} == 4
        ldm    r0!, {{r6}}
        .elseif {size} == 2 && {signed}
        ldrsh  r6, [r0], #2
        .elseif {size} == 2
        ldrh   r6, [r0], #2
        .elseif {signed}
        ldrsb  r6, [r0], #1
        .else
        ldrb   r6, [r0], #1
        .endif
        lsl    r7, r6, r8
        .if {signed}
        asr    r9, r7, r8
        cmn    r7, #1 << 30
        bmi    7f
        .else
        lsr    r9, r7, r8
        cmp    r7, #1 << 30
        bhi    7f
        .endif
        cmp    r9, r6
        bne    7f
        .endif",

        // A difference that wraps is still at least 2³⁰ in magnitude, so it saturates.
    "4: ldr    r9, [r12]
        add    r12, r5
        asr    r9, r9, r10
        mls    r6, r9, r11, r7
        add    r9, r6, lr
        cmp    r9, lr, lsl #1
        bls    5f
        movs   lr, r6
        it     mi
        negmi  lr, lr
        cmp    lr, #4096
        blo    5f
        subs   r6, r7, r6
        cmp    r7, r6
        movw   r6, #4095
        it     le
        negle  r6, r6
        push   {{r0, r1, r3}}
        ldr    r7, [sp, #12]
        ldr    r0, [r7, #{len}]
        subs   r0, r0, r2               // this input's place
        adds   r7, #{limits}
        ldm    r7, {{r1, r3, r7}}
        cmp    r0, r3
        it     lo
        ldrblo r7, [r1, r0]
        pop    {{r0, r1, r3}}
        cmp    r7, #30                  // no magnitude counts for more than 2³⁰
        lsr    r7, lr, r7
        movw   lr, #4095
        bhi    5f
        cbz    r7, 5f
        str    r2, [sp, #4]
    5:  strh   r6, [r1], #4
        subs   r2, #1
        bne    2b
        mov    r0, lr
    6:  pop    {{r1, r2}}
        orr    r0, r0, r2, lsl #16
        pop    {{r4-r11, pc}}",

        // The exact conversion: the magnitude in r7, shifted by r9, with the sign of r6.
    "7: .if {float}
        ldr    r6, [r0, #-4]
        ubfx   r9, r6, #23, #8
        cmp    r9, #255
        itt    eq
        moveq  r0, #-1
        beq    6b
        movs   r7, r9
        itt    ne
        lslne  r7, r6, #8
        orrne  r7, r7, #1 << 31
        add    r9, r8
        sub    r9, #158
        ssat   r9, #7, r9
        .else
        mov    r9, r8
        movs   r7, r6
        .if {signed}
        it     mi
        negmi  r7, r7
        .endif
        .endif
        negs   r9, r9
        bmi    8f
        lsr    r7, r7, r9
        b      9f
    8:  cmp    r7, #0
        beq    4b
        push   {{r6}}
        negs   r9, r9
        clz    r6, r7
        cmp    r9, r6
        ite    ls
        lslls  r7, r7, r9
        movhi  r7, #-1
        pop    {{r6}}
    9:  cmp    r7, #1 << 30
        it     hi
        movhi  r7, #1 << 30
        .if {signed}
        cmp    r6, #0
        it     lt
        neglt  r7, r7
        .endif
        b      4b",
        env!("ROUTINE_END"),
        coarse = const 1 << COARSE_OFFSET_BITS,
        len = const offset_of!(Job<R>, len),
        limits = const offset_of!(Job<R>, limits),
        size = const size_of::<R>(),
        float = const R::FLOAT as u8,
        fpu = const (R::FLOAT && cfg!(fpu_kernel)) as u8,
        signed = const R::SIGNED as u8,
    )
}
