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

#endif
