/* The twin of `rows.h`, four elements at a time. A row's bytes a b c d split into the pairs a c and b d, so
 * vectors are packed to match. A short last group reads up to three bytes past its row, which a model has. */
#ifndef TT_KERNEL_ROWS_DSP_H
#define TT_KERNEL_ROWS_DSP_H

#include "../base/packed.h"
#include "work.h"

TT_INLINE uint32_t tt_pack(tt_lane *x, size_t count)
{
    tt_u32 *pair = (tt_u32 *)(void *)x;
    uint32_t sum = 0;
    for (; count % 4 != 0; count++) x[count] = 0;
    const tt_u32 *const end = pair + count / 2;
    do {
        const uint32_t first = pair[0], second = pair[1];
        pair[0] = tt_lows(first, second);
        pair[1] = tt_highs(first, second);
        sum = tt_mac(tt_mac(sum, first, TT_ONES), second, TT_ONES);
        pair += 2;
    } while (pair != end);
    return sum;
}

TT_INLINE int tt_element(const tt_lane *x, size_t at) { return x[(at & ~3u) | (at & 1) << 1 | (at & 2) >> 1]; }

/* Runs `code` on the next group: the vector's pairs are in `ac` and `bd`, and the row's bytes in `odd`. */
#define TT_GROUP(code, mask) __asm__( \
    "ldr %[odd], [%[row]], #4\n\tldrd %[ac], %[bd], [%[x]], #8\n\t" code \
    : [sum] "+&r"(sum), [x] "+&r"(x), [row] "+&r"(row), [ac] "=&r"(ac), [bd] "=&r"(bd), [even] "=&r"(even), [odd] "=&r"(odd) \
    : [bits] mask : "cc", "memory")

#define TT_PRODUCTS \
    "uxtb16 %[even], %[odd]\n\tuxtb16 %[odd], %[odd], ror #8\n\t" \
    "smlad %[sum], %[ac], %[even], %[sum]\n\tsmlad %[sum], %[bd], %[odd], %[sum]"

#define TT_SQUARES \
    "ssub16 %[ac], %[ac], %[even]\n\tssub16 %[bd], %[bd], %[odd]\n\t" \
    "smlad %[sum], %[ac], %[ac], %[sum]\n\tsmlad %[sum], %[bd], %[bd], %[sum]"

#define TT_SIXTEENFOLD "and %[even], %[bits], %[odd], lsl #4\n\tand %[odd], %[bits], %[odd], lsr #4\n\t"

TT_INLINE uint32_t tt_dot_row(uint32_t sum, const tt_lane *x, const uint8_t *row, size_t count)
{
    uint32_t ac, bd, even, odd;
    TT_REPEAT((count + 3) / 4, (void)k; TT_GROUP(TT_PRODUCTS, "i"(0)), (void)k);
    return sum;
}

TT_INLINE uint32_t tt_distance(const tt_lane *x, const uint8_t *row, size_t count)
{
    const uint32_t mask = UINT32_C(0x0FF00FF0);
    uint32_t sum = 0, ac, bd, even, odd;
    TT_REPEAT(count / 4, (void)k; TT_GROUP(TT_SIXTEENFOLD TT_SQUARES, "r"(mask)), (void)k);
    if (count % 4 == 1) TT_GROUP("uxtb %[odd], %[odd]\n\t" TT_SIXTEENFOLD TT_SQUARES, "r"(mask));
    if (count % 4 == 2) TT_GROUP("uxth %[odd], %[odd]\n\t" TT_SIXTEENFOLD TT_SQUARES, "r"(mask));
    if (count % 4 == 3) TT_GROUP("bfc %[odd], #24, #8\n\t" TT_SIXTEENFOLD TT_SQUARES, "r"(mask));
    return sum;
}

TT_INLINE uint32_t tt_reach(const tt_lane *x, size_t count)
{
    uint32_t most = tt_both(x[count - 1]), least = most;
    TT_REPEAT(count / 2, const uint32_t two = tt_two(x, k); most = tt_greater(most, two); least = tt_lesser(least, two), x += 2 * k);
    most = tt_greater(most, tt_gaps(0, least));
    return (uint16_t)tt_greater(most, most >> 16);
}

/* Each step of `tt_powers` as a line through the exponent's low 16 bits, taken as a signed number. Adding 2047 turns
 * subtracting a rounded-down amount into rounding down the difference. */
#define TT_LINE(step, upper, lower) {(upper) * 2048 + 2047 + ((upper) - (lower)) * (step) * 2048, (lower) - (upper)}

static const int32_t tt_lines[32][2] = {
    TT_LINE(0, 32768, 32066), TT_LINE(1, 32066, 31379), TT_LINE(2, 31379, 30706), TT_LINE(3, 30706, 30048),
    TT_LINE(4, 30048, 29405), TT_LINE(5, 29405, 28774), TT_LINE(6, 28774, 28158), TT_LINE(7, 28158, 27554),
    TT_LINE(8, 27554, 26964), TT_LINE(9, 26964, 26386), TT_LINE(10, 26386, 25821), TT_LINE(11, 25821, 25268),
    TT_LINE(12, 25268, 24726), TT_LINE(13, 24726, 24196), TT_LINE(14, 24196, 23678), TT_LINE(15, 23678, 23170),
    TT_LINE(-16, 23170, 22674), TT_LINE(-15, 22674, 22188), TT_LINE(-14, 22188, 21713), TT_LINE(-13, 21713, 21247),
    TT_LINE(-12, 21247, 20792), TT_LINE(-11, 20792, 20347), TT_LINE(-10, 20347, 19911), TT_LINE(-9, 19911, 19484),
    TT_LINE(-8, 19484, 19066), TT_LINE(-7, 19066, 18658), TT_LINE(-6, 18658, 18258), TT_LINE(-5, 18258, 17867),
    TT_LINE(-4, 17867, 17484), TT_LINE(-3, 17484, 17109), TT_LINE(-2, 17109, 16743), TT_LINE(-1, 16743, 16384),
};

TT_INLINE uint32_t tt_kernel_value(uint32_t distance, unsigned shift, uint32_t rate)
{
    uint32_t intercept, slope;
    /* USAT takes a signed number. Past either limit that it sets, the value is 0 unless the rate is. */
    distance = shift == 0 ? TT_MIN(distance, UINT32_C(1) << 20) : distance >> shift;
    __asm__("usat %[e], #20, %[e]\n\t"
            "mul %[e], %[e], %[rate]\n\t"
            "ubfx %[slope], %[e], #11, #5\n\t"
            "add %[slope], %[lines], %[slope], lsl #3\n\t"
            "ldrd %[intercept], %[slope], [%[slope]]\n\t"
            "smlabb %[intercept], %[slope], %[e], %[intercept]\n\t"
            "usat %[e], #4, %[e], asr #16"
            : [e] "+&r"(distance), [intercept] "=&r"(intercept), [slope] "=&r"(slope)
            : [rate] "r"(rate), [lines] "r"(tt_lines));
    return intercept >> distance >> 12;
}

#endif
