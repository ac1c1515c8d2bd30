/* Models in floating point. The order of operations is part of the format. */
#ifndef TT_KERNEL_F32_H
#define TT_KERNEL_F32_H

#include "../base/readings.h"
#include "../format/choices.h"
#include "work.h"

/* The float at this index of an array, which is aligned. */
TT_INLINE float tt_read_f32(const uint8_t *array, size_t at)
{
#if defined(__GNUC__) && !defined(__AVR__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return ((const tt_f32 *)(const void *)array)[at];
#else
    return tt_float(tt_read_u32(array + 4 * at));
#endif
}

/* Scales the reading at `at` into a slot. True if it is out of range. Magnitudes have the order of their bits. */
TT_INLINE bool tt_scale_f32(const tt_model *model, tt_f32 *scaled, size_t slot, const void *readings, tt_type type, size_t at)
{
    const float reading =
        type == TT_F32 ? tt_float(tt_float_bits(readings, at)) : tt_rounded((float)tt_integer(readings, type, at));
    const float centred = tt_sub(reading, tt_read_f32(TT(scaling), 2 * slot));
    const uint32_t bits = tt_bits(tt_mul(centred, tt_read_f32(TT(scaling), 2 * slot + 1)));
    const uint32_t size = bits << 1 >> 1, most = TT(limit) << 1 >> 1;
    scaled[slot] = tt_float((tt_below(size, most) ? size : most) | (size > UINT32_C(0x7F800000) ? 0 : bits ^ size));
#if TT_HAS_LIMITS
    return size >> 23 >= tt_limit(model, slot) + 127 - 12;
#else
    return false;
#endif
}

#if TT_HAS_EDGES
/* Maps the bits of a float to an unsigned number of the same order. */
TT_INLINE uint32_t tt_ordered(uint32_t bits) { return bits >> 31 ? ~bits : bits | UINT32_C(1) << 31; }

/* An edge is the top half of such a number, with its highest bit turned. */
TT_INLINE float tt_hold(float input, const uint8_t *edges)
{
    const uint32_t low = (uint32_t)(tt_read_u16(edges) ^ 0x8000u) << 16, high = (uint32_t)(tt_read_u16(edges + 2) ^ 0x8000u) << 16;
    uint32_t held = tt_ordered(tt_bits(input));
    if (held > high) held = high;
    if (held < low) held = low;
    return tt_float(held >> 31 ? held << 1 >> 1 : ~held);
}

#endif
/* Rounds toward zero and saturates. NaN and negative numbers give 0, where a cast is undefined. */
static inline uint32_t tt_whole(uint32_t bits)
{
    if (bits > UINT32_C(0x7F800000) || bits < UINT32_C(0x3F800000)) return 0;
    return bits >= UINT32_C(0x4F800000) ? UINT32_C(0xFFFFFFFF) : (bits << 8 | UINT32_C(1) << 31) >> (158 - (bits >> 23));
}

TT_INLINE float tt_dot(const tt_f32 *x, const uint8_t *row, size_t count)
{
    float sum = 0.0f;
    do {
        sum = tt_add(sum, tt_mul(*x++, tt_read_f32(row, 0)));
        row += 4;
    } while (--count);
    return sum;
}

TT_INLINE float tt_squared_distance(const tt_f32 *x, const uint8_t *row, size_t count)
{
    float sum = 0.0f;
#if TT_DSP && defined(__ARM_FP) && !defined(__SOFTFP__)
    /* The loop below, four at a time. VMLA rounds its product before it adds, so the bits are the same. */
    size_t fours = count / 4;
    if (fours > 0) {
        __asm__("1: vldmia %[x]!, {s0-s3}\n\t"
                "vldmia %[row]!, {s4-s7}\n\t"
                "vsub.f32 s0, s0, s4\n\tvsub.f32 s1, s1, s5\n\tvsub.f32 s2, s2, s6\n\tvsub.f32 s3, s3, s7\n\t"
                "vmla.f32 %[sum], s0, s0\n\tvmla.f32 %[sum], s1, s1\n\t"
                "vmla.f32 %[sum], s2, s2\n\tvmla.f32 %[sum], s3, s3\n\t"
                "subs %[fours], #1\n\t"
                "bne 1b"
                : [sum] "+t"(sum), [x] "+r"(x), [row] "+r"(row), [fours] "+r"(fours)
                :
                : "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "cc", "memory");
    }
    count %= 4;
#endif
    for (size_t d = 0; d < count; d++) {
        const float gap = tt_sub(x[d], tt_read_f32(row, d));
        sum = tt_add(sum, tt_mul(gap, gap));
    }
    return sum;
}

/* 2^-t for 0 <= t < 64, and 0 for anything else. */
TT_INLINE float tt_exp2_neg(float t)
{
    if (tt_bits(t) >= UINT32_C(0x42800000)) return 0.0f;
    /* Adding 1.5 * 2^23 rounds to a whole number, which lands in the low bits. */
    const float rounded = tt_add(t, 12582912.0f);
    const float f = tt_sub(t, tt_sub(rounded, 12582912.0f));
    float power = tt_add(tt_mul(-0.0013264727f, f), 0.009671513f);
    power = tt_add(tt_mul(power, f), -0.055507336f);
    power = tt_add(tt_mul(power, f), 0.24022242f);
    power = tt_add(tt_mul(power, f), -0.693147f);
    power = tt_add(tt_mul(power, f), 1.0f);
    return tt_float(tt_bits(power) - (tt_bits(rounded) << 23));
}

TT_INLINE float tt_kernel(const tt_model *model, const tt_f32 *point, const uint8_t *record)
{
    const float width = tt_read_f32(record, TT(dims));
    if (TT(kernel) == TT_GAUSSIAN) return tt_exp2_neg(tt_mul(width, tt_squared_distance(point, record, TT(dims))));
    const float linear = tt_mul(width, tt_dot(point, record, TT(dims)));
    if (TT(kernel) == TT_LINEAR) return linear;
    const float base = tt_add(linear, 1.0f);
    float power = 1.0f;
    for (unsigned left = TT(degree); left > 0; left--) power = tt_mul(power, base);
    return power;
}

/* Applies the metric, and returns the reach. */
static inline uint32_t tt_locate_f32(const tt_model *model, tt_f32 *scaled, tt_f32 *point)
{
    uint32_t largest = 0;
    for (size_t i = 0; i < TT(used); i++) {
        const uint32_t size = tt_bits(scaled[i]) << 1 >> 1;
        if (size > largest) largest = size;
    }
#if TT_HAS_EDGES
    for (size_t slot = 0; slot != TT(edge_count); slot++) scaled[slot] = tt_hold(scaled[slot], TT(edges) + 4 * slot);
#endif
    for (size_t d = 0; d < TT(dims); d++) {
        if (TT(metric) == TT_PROJECTION) {
            point[d] = tt_dot(scaled, TT(weights) + 4 * d * TT(used), TT(used));
        } else {
            const float weight = tt_read_f32(TT(weights), d);
            point[d] = TT(metric) == TT_SHIFT ? tt_add(scaled[d], weight) : tt_mul(scaled[d], weight);
        }
    }
    return tt_whole(tt_bits(tt_mul(tt_float(largest), 1024.0f)));
}

/* Turns the scaled inputs into outputs, which may take the place of the sums. */
TT_APART void tt_evaluate_f32(const tt_model *model, int32_t *work, int32_t *outputs, tt_novelty *novelty)
{
    tt_f32 *const point = (tt_f32 *)(work + TT_POINT_AT(TT)), *const sums = (tt_f32 *)(work + TT_SUMS_AT(TT));
    const size_t count = TT(outputs);
    const uint8_t *record = TT(records);
    size_t left = TT(rank);
    float total = 0.0f;
    novelty->reach = tt_locate_f32(model, (tt_f32 *)work, point);
    for (size_t at = 0; at < count; at++) sums[at] = tt_read_f32(TT(biases), at);
    do {
        const float kernel = tt_kernel(model, point, record);
        tt_f32 *sum = sums;
        record += 4 * (TT(dims) + 1);
        total = tt_add(total, kernel);
        TT_REPEAT(count, sum[k] = tt_add(sum[k], tt_mul(kernel, tt_read_f32(record, k))), (sum += k, record += 4 * k));
    } while (--left);
    for (size_t at = 0; at < count; at++) {
        const uint32_t bits = tt_bits(sums[at]), whole = tt_whole(bits << 1 >> 1);
        const int32_t size = (int32_t)TT_MIN(whole, UINT32_C(1) << 29);
        outputs[at] = bits >> 31 ? -size : size;
    }
    novelty->support = tt_whole(tt_bits(tt_mul(total, 16384.0f)));
}

#endif
