/* The twin of `loops.h`, two samples at a time. */
#ifndef TT_FEATURES_LOOPS_DSP_H
#define TT_FEATURES_LOOPS_DSP_H

#include "../base/packed.h"
#include "../base/fixed.h"

TT_INLINE uint32_t tt_halved(uint32_t a, uint32_t b) { return tt_mids(tt_lows(a, b), tt_highs(a, b)); }

TT_APART void tt_halve(tt_i16 *x, size_t count)
{
    const tt_u32 *from = (const tt_u32 *)(const void *)x;
    tt_u32 *to = (tt_u32 *)(void *)x;
    TT_REPEAT(count / 2, to[k] = tt_halved(from[2 * k], from[2 * k + 1]), (to += k, from += 2 * k));
    if (count % 2) *(tt_i16 *)to = (int16_t)tt_halved(*from, 0);
}

TT_INLINE int32_t tt_total(const tt_i16 *x, size_t count)
{
    uint32_t sum = count % 2 ? (uint32_t)*x++ : 0;
    TT_REPEAT(count / 2, sum = tt_mac(sum, tt_two(x, k), TT_ONES), x += 2 * k);
    return (int32_t)sum;
}

TT_INLINE uint64_t tt_add_squares(uint64_t sum, uint32_t pair) { return tt_mac_long(sum, pair, pair); }

TT_APART uint64_t tt_squares(const tt_i16 *x, size_t count, int centre)
{
    const uint32_t centres = tt_both(centre);
    const int odd = count % 2 ? *x++ - centre : 0;
    uint64_t sum = (uint32_t)(odd * odd);
    TT_REPEAT(count / 2, sum = tt_add_squares(sum, tt_gaps(tt_two(x, k), centres)), x += 2 * k);
    return sum;
}

TT_APART int64_t tt_products(const tt_i16 *a, int a_centre, const tt_i16 *b, int b_centre, size_t count)
{
    const uint32_t a_centres = tt_both(a_centre), b_centres = tt_both(b_centre);
    uint64_t sum = count % 2 ? (uint64_t)((*a++ - a_centre) * (*b++ - b_centre)) : 0;
    TT_REPEAT(count / 2, sum = tt_mac_long(sum, tt_gaps(tt_two(a, k), a_centres), tt_gaps(tt_two(b, k), b_centres)),
              (a += 2 * k, b += 2 * k));
    return (int64_t)sum;
}

TT_APART int tt_minimum(const tt_i16 *x, size_t count)
{
    uint32_t least = tt_both(x[count - 1]);
    TT_REPEAT(count / 2, least = tt_lesser(least, tt_two(x, k)), x += 2 * k);
    return (int16_t)tt_lesser(least, least >> 16);
}

TT_APART int tt_maximum(const tt_i16 *x, size_t count)
{
    uint32_t most = tt_both(x[count - 1]);
    TT_REPEAT(count / 2, most = tt_greater(most, tt_two(x, k)), x += 2 * k);
    return (int16_t)tt_greater(most, most >> 16);
}

TT_INLINE uint32_t tt_add_steps(uint32_t sum, uint32_t from, uint32_t to)
{
    uint32_t down;
    __asm__("ssub16 %[down], %[from], %[to]\n\tssub16 %[to], %[to], %[from]\n\tsel %[to], %[to], %[down]"
            : [down] "=&r"(down), [to] "+r"(to) : [from] "r"(from) : "cc");
    return tt_mac(sum, to, TT_ONES);
}

TT_APART uint32_t tt_travel(const tt_i16 *x, size_t count)
{
    const size_t steps = count - 1;
    uint32_t sum = 0;
    TT_REPEAT(steps / 2, sum = tt_add_steps(sum, tt_two(x, k), tt_two(x + 1, k)), x += 2 * k);
    return steps % 2 ? tt_add_steps(sum, (uint16_t)x[0], (uint16_t)x[1]) : sum;
}

/* 1 in each half where just one of the two is above the mean. */
TT_INLINE uint32_t tt_crossed(uint32_t means, uint32_t from, uint32_t to)
{
    return (tt_gaps(means, from) ^ tt_gaps(means, to)) >> 15 & TT_ONES;
}

TT_APART int tt_crossings(const tt_i16 *x, size_t count, int mean)
{
    const size_t steps = count - 1;
    const uint32_t means = tt_both(mean);
    uint32_t sums = 0;
    TT_REPEAT(steps / 2, sums += tt_crossed(means, tt_two(x, k), tt_two(x + 1, k)), x += 2 * k);
    if (steps % 2) sums += tt_crossed(means, (uint16_t)x[0], (uint16_t)x[1]);
    return (int)(sums * TT_ONES >> 16);
}

TT_INLINE void tt_butterflies(tt_i16 *points, size_t at, size_t end, size_t span, int cosine, int sine)
{
    tt_i16 *a = points + at;
    uint32_t x, y, re, im;
    __asm__ volatile(
        "1: ldr %[y], [%[a]]\n\t"
        "smlabb %[x], %[y], %[one], %[one]\n\t"
        "smlatb %[y], %[y], %[one], %[one]\n\t"
        "ldr %[im], [%[a], %[span], lsl #1]\n\t"
        "smlad %[re], %[turn], %[im], %[x]\n\t"
        "smlsdx %[im], %[turn], %[im], %[y]\n\t"
        "rsb %[x], %[re], %[x], lsl #1\n\t"
        "rsb %[y], %[im], %[y], lsl #1\n\t"
        "lsls %[im], %[im], #1\n\t"
        "pkhtb %[re], %[im], %[re], asr #15\n\t"
        "lsls %[y], %[y], #1\n\t"
        "pkhtb %[x], %[y], %[x], asr #15\n\t"
        "str %[re], [%[a]]\n\t"
        "str %[x], [%[a], %[span], lsl #1]\n\t"
        "add %[a], %[a], %[span], lsl #2\n\t"
        "cmp %[a], %[end]\n\t"
        "blo 1b"
        : [a] "+&r"(a), [x] "=&r"(x), [y] "=&r"(y), [re] "=&r"(re), [im] "=&r"(im)
        : [end] "r"(points + end), [span] "r"(span), [turn] "r"(tt_lows((uint32_t)cosine, (uint32_t)sine)), [one] "r"(16384)
        : "cc", "memory");
}

#endif
