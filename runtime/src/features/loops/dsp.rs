//! Cortex-M4, M7 and M33: two samples an instruction. `portable` is the twin, and says what each
//! loop computes.
//!
//! Samples are read a word at a time, unaligned. `build.rs` gives the directives that start and end
//! each piece of assembly.

use core::arch::asm;

use crate::features::fixed::ONE;
use crate::features::samples::Slot;

/// 1 in both halves. SMLAD by it adds both halves of a word to a sum.
const ONES: u32 = 0x0001_0001;

/// Runs `step` `{n}` times, in a loop of four that is entered part-way through. Uses `{x}`.
///
/// The steps are written out, because the compiler counts lines to know how far a branch must reach.
macro_rules! repeat {
    ($step:expr) => {
        concat!(
            env!("ROUTINE_START"),
            "
            and  {x}, {n}, #3
            lsrs {n}, {n}, #2
            tbb  [pc, {x}]
            22: .byte (27f - 22b) / 2, (26f - 22b) / 2, (25f - 22b) / 2, (24f - 22b) / 2
            23:",
            $step,
            "\n24:",
            $step,
            "\n25:",
            $step,
            "\n26:",
            $step,
            "
            27: subs {n}, #1
            bcs  23b
            ",
            env!("ROUTINE_END"),
        )
    };
}

/// Visits `{n}` samples: the first with `odd` if their number is odd, and then two with each `pair`.
macro_rules! in_pairs {
    (odd: $odd:expr, pair: $pair:expr $(,)?) => {
        concat!(
            env!("ROUTINE_START"),
            "\nlsrs {n}, {n}, #1\nbcc 28f\n",
            $odd,
            "\n28:\n",
            repeat!($pair)
        )
    };
}

/// The low half of `value` in both halves.
#[inline(always)]
fn both(value: i32) -> u32 {
    u32::from(value as u16).wrapping_mul(ONES)
}

/// The frames of `run` that `signal` has room for; none if they lack `last` as a channel.
#[inline(always)]
fn frames<S>(run: &[S], channels: usize, last: u8, signal: &[i16]) -> usize {
    const { assert!(size_of::<S>() == 2) };
    if usize::from(last) < channels { signal.len().min(run.len() / channels) } else { 0 }
}

#[inline(always)]
pub fn channel<S: Slot>(run: &[S], channels: usize, only: u8, signal: &mut [i16]) -> usize {
    let count = frames(run, channels, only, signal);
    // SAFETY: it reads within `count` whole frames, and writes `count` samples. LDRH is atomic.
    unsafe {
        asm!(
            in_pairs! {
                odd: "ldrh {x}, [{from}]
                    add  {from}, {stride}
                    strh {x}, [{to}], #2",
                pair: "ldrh {x}, [{from}]
                    ldrh {y}, [{from}, {stride}]
                    add  {from}, {from}, {stride}, lsl #1
                    strh {y}, [{to}, #2]
                    strh {x}, [{to}], #4",
            },
            from = inout(reg) run.as_ptr().wrapping_add(only.into()) => _,
            to = inout(reg) signal.as_mut_ptr() => _,
            stride = in(reg) 2 * channels,
            n = inout(reg) count => _,
            x = out(reg) _,
            y = out(reg) _,
            options(nostack),
        );
    }
    count
}

#[inline(always)]
pub fn pair<S: Slot>(
    run: &[S],
    channels: usize,
    [a, b]: [u8; 2],
    subtract: bool,
    signal: &mut [i16],
) -> usize {
    let count = frames(run, channels, a.max(b), signal);
    macro_rules! combine {
        ($halving:literal) => {
            asm!(
                repeat!(concat!(
                    "ldrh {x}, [{from}]
                    ldrh {y}, [{from}, {other}]
                    add  {from}, {stride}
                    ", $halving, " {x}, {x}, {y}
                    strh {x}, [{to}], #2"
                )),
                from = inout(reg) run.as_ptr().wrapping_add(a.into()) => _,
                other = in(reg) 2 * (i32::from(b) - i32::from(a)),
                to = inout(reg) signal.as_mut_ptr() => _,
                stride = in(reg) 2 * channels,
                n = inout(reg) count => _,
                x = out(reg) _,
                y = out(reg) _,
                options(nostack),
            )
        };
    }
    // SAFETY: as for `channel`.
    unsafe { if subtract { combine!("shsub16") } else { combine!("shadd16") } }
    count
}

#[inline(always)]
pub fn halve(signal: &mut [i16]) {
    let start = signal.as_mut_ptr();
    // SAFETY: it reads two samples for each that it writes, and the writes trail the reads.
    unsafe {
        asm!(
            in_pairs! {
                odd: "ldr {x}, [{from}], #4
                    shasx {x}, {x}, {x}
                    lsrs {x}, {x}, #16
                    strh {x}, [{to}], #2",
                pair: "ldr {y}, [{from}, #4]
                    ldr   {x}, [{from}], #8
                    pkhbt {z}, {x}, {y}, lsl #16
                    pkhtb {y}, {y}, {x}, asr #16
                    shadd16 {z}, {z}, {y}
                    str   {z}, [{to}], #4",
            },
            from = inout(reg) start => _,
            to = inout(reg) start => _,
            n = inout(reg) signal.len() / 2 => _,
            x = out(reg) _,
            y = out(reg) _,
            z = out(reg) _,
            options(nostack),
        );
    }
}

/// Runs a loop that only reads, from `{from}` on, with `{n}` the samples to visit.
macro_rules! scan {
    ($signal:expr, $count:expr, $code:expr, $($operands:tt)*) => {
        asm!(
            $code,
            from = inout(reg) $signal => _,
            n = inout(reg) $count => _,
            x = out(reg) _,
            $($operands)*
            options(nostack, readonly),
        )
    };
}

#[inline(always)]
pub fn sum(signal: &[i16]) -> i32 {
    let mut sum = 0;
    // SAFETY: it reads each sample of the signal.
    unsafe {
        scan!(
            signal.as_ptr(),
            signal.len(),
            in_pairs! {
                odd: "ldrsh {sum}, [{from}], #2",
                pair: "ldr {x}, [{from}], #4
                    smlad {sum}, {x}, {ones}, {sum}",
            },
            sum = inout(reg) sum,
            ones = in(reg) ONES,
        );
    }
    sum
}

#[inline(always)]
pub fn squares(signal: &[i16], centre: i32) -> u64 {
    let (mut low, mut high) = (0u32, 0u32);
    // SAFETY: it reads each sample of the signal.
    unsafe {
        scan!(
            signal.as_ptr(),
            signal.len(),
            in_pairs! {
                odd: "ldrh {x}, [{from}], #2
                    ssub16 {x}, {x}, {centre}
                    smulbb {low}, {x}, {x}",
                pair: "ldr {x}, [{from}], #4
                    ssub16 {x}, {x}, {centre}
                    smlald {low}, {high}, {x}, {x}",
            },
            low = inout(reg) low,
            high = inout(reg) high,
            centre = in(reg) both(centre),
        );
    }
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
pub fn products((a, a_centre): (&[i16], i32), (b, b_centre): (&[i16], i32)) -> i64 {
    let (mut low, mut high) = (0u32, 0i32);
    macro_rules! centred {
        ($load:literal, $bytes:literal) => {
            concat!(
                $load,
                " {x}, [{from}], #",
                $bytes,
                "\n",
                $load,
                " {y}, [{other}], #",
                $bytes,
                "
                ssub16 {x}, {x}, {a_centre}
                ssub16 {y}, {y}, {b_centre}\n"
            )
        };
    }
    // SAFETY: it reads as many samples of each signal as the shorter has.
    unsafe {
        scan!(
            a.as_ptr(),
            a.len().min(b.len()),
            in_pairs! {
                odd: concat!(centred!("ldrh", 2), "smlalbb {low}, {high}, {x}, {y}"),
                pair: concat!(centred!("ldr", 4), "smlald {low}, {high}, {x}, {y}"),
            },
            other = inout(reg) b.as_ptr() => _,
            y = out(reg) _,
            low = inout(reg) low,
            high = inout(reg) high,
            a_centre = in(reg) both(a_centre),
            b_centre = in(reg) both(b_centre),
        );
    }
    i64::from(high) << 32 | i64::from(low)
}

/// The two samples, from even and odd places, that win `$compare` against all others.
macro_rules! extremes {
    ($signal:ident, $worst:expr, $compare:literal) => {{
        let mut best = both($worst.into());
        // SAFETY: it reads each sample of the signal.
        unsafe {
            scan!(
                $signal.as_ptr(),
                $signal.len(),
                in_pairs! {
                    odd: "ldrh {x}, [{from}], #2
                        pkhbt {best}, {x}, {best}",
                    pair: concat!("ldr {x}, [{from}], #4\n", $compare, "\nsel {best}, {x}, {best}"),
                },
                y = out(reg) _,
                best = inout(reg) best,
            );
        }
        (i32::from(best as i16), best as i32 >> 16)
    }};
}

#[inline(never)]
pub fn minimum(signal: &[i16]) -> i32 {
    let (a, b) = extremes!(signal, i16::MAX, "ssub16 {y}, {best}, {x}");
    a.min(b)
}

#[inline(never)]
pub fn maximum(signal: &[i16]) -> i32 {
    let (a, b) = extremes!(signal, i16::MIN, "ssub16 {y}, {x}, {best}");
    a.max(b)
}

/// Adds up what `$measure` leaves in `{x}` of each sample, in `{x}`, and the next, in `{y}`. For a
/// lone step both top halves are zero, which must measure zero.
macro_rules! over_steps {
    ($signal:ident, $measure:literal, $($operands:tt)*) => {{
        let mut sum = 0;
        // SAFETY: a step reads its sample and the next, and there is one step fewer than samples.
        unsafe {
            scan!(
                $signal.as_ptr(),
                $signal.len().saturating_sub(1),
                in_pairs! {
                    odd: concat!(
                        "ldrh {y}, [{from}, #2]\nldrh {x}, [{from}], #2\n",
                        $measure,
                        "\nmov {sum}, {x}"
                    ),
                    pair: concat!(
                        "ldr {y}, [{from}, #2]\nldr {x}, [{from}], #4\n",
                        $measure,
                        "\nsmlad {sum}, {x}, {ones}, {sum}"
                    ),
                },
                y = out(reg) _,
                sum = inout(reg) sum,
                ones = in(reg) ONES,
                $($operands)*
            );
        }
        sum
    }};
}

#[inline(always)]
pub fn travel(signal: &[i16]) -> u32 {
    over_steps!(
        signal,
        "ssub16 {z}, {x}, {y}
        ssub16 {x}, {y}, {x}
        sel    {x}, {x}, {z}",
        z = out(reg) _,
    )
}

#[inline(always)]
pub fn crossings(signal: &[i16], mean: i32) -> u32 {
    over_steps!(
        signal,
        "ssub16 {x}, {mean}, {x}
        ssub16 {y}, {mean}, {y}
        eors   {x}, {y}
        and    {x}, {ones}, {x}, lsr #15",
        mean = in(reg) both(mean),
    )
}

/// Leaves in `{x}` the filter's output at one position or at two.
macro_rules! output {
    ($load:literal, $bytes:literal) => {
        concat!(
            $load,
            " {y}, [{from}, {c}, lsl #1]\n",
            $load,
            " {x}, [{from}, {d}, lsl #1]
            shadd16 {y}, {y}, {x}\n",
            $load,
            " {z}, [{from}, {b}, lsl #1]\n",
            $load,
            " {x}, [{from}], #",
            $bytes,
            "
            shadd16 {x}, {x}, {z}
            ssub16  {x}, {x}, {y}\n"
        )
    };
}

#[inline(always)]
pub fn filter(signal: &[i16], arguments: [u8; 4], is_excess: bool) -> u32 {
    let mut sum = u32::from(is_excess);
    // SAFETY: it reads only at positions where every tap is within the signal.
    unsafe {
        asm!(
            env!("ROUTINE_START"),
            // {from} under the first tap, and {b} to {d} the samples from there to the others.
            "ubfx  {y}, {word}, #5, #3
            ubfx   {x}, {word}, #8, #4
            ubfx   {b}, {word}, #12, #4
            ubfx   {c}, {word}, #16, #4
            ubfx   {d}, {word}, #20, #4
            lsl    {x}, {y}
            lsl    {b}, {y}
            lsl    {c}, {y}
            lsl    {d}, {y}
            ssub16 {y}, {x}, {b}
            sel    {z}, {x}, {b}
            ssub16 {y}, {z}, {c}
            sel    {z}, {z}, {c}
            ssub16 {y}, {z}, {d}
            sel    {z}, {z}, {d}
            subs   {b}, {x}
            subs   {c}, {x}
            subs   {d}, {x}
            subs   {n}, {z}
            usat   {n}, #31, {n}",
            // Part p of {n} positions, at depth d, starts at (p × {n} >> d) − {n}. Part 0 is part 1.
            "subs  {x}, {n}
            ands   {y}, {word}, #31
            it     eq
            moveq  {y}, #1
            clz    {z}, {y}
            rsb    {z}, {z}, #31
            mul    {y}, {y}, {n}
            add    {n}, {y}
            lsr    {y}, {z}
            lsr    {n}, {z}
            subs   {n}, {y}
            add    {x}, {y}
            add    {from}, {from}, {x}, lsl #1",
            // The threshold, in both halves of {word}.
            "asrs  {x}, {word}, #24
            mul    {y}, {x}, {x}
            mul    {y}, {y}, {x}
            lsls   {x}, {y}, #10
            pkhtb  {word}, {x}, {y}, asr #6
            cmp    {sum}, #0
            bne    32f",
            // Each half of the sum counts its own positions.
            in_pairs! {
                odd: concat!(output!("ldrh", 2),
                    "qsub16 {x}, {x}, {word}
                    usat16 {x}, #1, {x}
                    uxth   {sum}, {x}"),
                pair: concat!(output!("ldr", 4),
                    "qsub16 {x}, {x}, {word}
                    usat16 {x}, #1, {x}
                    add    {sum}, {x}"),
            },
            "add   {sum}, {sum}, {sum}, lsl #16
            lsrs   {sum}, {sum}, #16
            b      33f",
            // An excess takes 16 bits without a sign, so this sums the greater of the output and
            // the threshold, starting from minus all the thresholds.
            env!("ROUTINE_START"),
            "32: smulbb {sum}, {n}, {word}
            negs   {sum}, {sum}
            mov    {ones}, #0x10001",
            in_pairs! {
                odd: concat!(output!("ldrh", 2),
                    "ssub16 {y}, {x}, {word}
                    sel    {x}, {x}, {word}
                    sxtah  {sum}, {sum}, {x}"),
                pair: concat!(output!("ldr", 4),
                    "ssub16 {y}, {x}, {word}
                    sel    {x}, {x}, {word}
                    smlad  {sum}, {x}, {ones}, {sum}"),
            },
            "33:",
            from = inout(reg) signal.as_ptr() => _,
            n = inout(reg) signal.len() => _,
            word = inout(reg) u32::from_le_bytes(arguments) => _,
            sum = inout(reg) sum,
            b = out(reg) _,
            c = out(reg) _,
            d = out(reg) _,
            x = out(reg) _,
            y = out(reg) _,
            z = out(reg) _,
            ones = out(reg) _,
            options(nostack, readonly),
        );
    }
    sum
}

#[inline(always)]
pub fn butterflies(points: &mut [[i16; 2]], first: usize, half: usize, [cos, sin]: [i32; 2]) {
    // The last place that a butterfly can start at.
    let Some(last) = points.len().checked_sub(half + 1).filter(|&last| first <= last) else {
        return;
    };
    let start = points.as_mut_ptr();
    // SAFETY: `at` goes from `first` to `last` at most, and `last + half` is a point.
    unsafe {
        asm!(
            env!("ROUTINE_START"),
            "2: ldr {y}, [{at}]
            smlabb {x}, {y}, {one}, {one}
            smlatb {y}, {y}, {one}, {one}
            ldr    {im}, [{at}, {half}, lsl #2]
            smlad  {re}, {turn}, {im}, {x}
            smlsdx {im}, {turn}, {im}, {y}
            rsb    {x}, {re}, {x}, lsl #1
            rsb    {y}, {im}, {y}, lsl #1
            lsls   {im}, {im}, #1
            pkhtb  {re}, {im}, {re}, asr #15
            lsls   {y}, {y}, #1
            pkhtb  {x}, {y}, {x}, asr #15
            str    {re}, [{at}]
            str    {x}, [{at}, {half}, lsl #2]
            add    {at}, {at}, {half}, lsl #3
            cmp    {at}, {last}
            bls    2b",
            env!("ROUTINE_END"),
            at = inout(reg) start.wrapping_add(first) => _,
            last = in(reg) start.wrapping_add(last),
            half = in(reg) half,
            turn = in(reg) sin << 16 | cos & 0xFFFF,
            one = in(reg) ONE,
            x = out(reg) _,
            y = out(reg) _,
            re = out(reg) _,
            im = out(reg) _,
            options(nostack),
        );
    }
}
