/* The twin of two loops in `rows.h`, for a Cortex-M without DSP instructions, which loads two elements of the vector at once. */
#ifndef TT_KERNEL_ROWS_THUMB_H
#define TT_KERNEL_ROWS_THUMB_H

#include "work.h"

/* `term` makes what to add from the row's byte and one of the vector's elements. */
#define TT_ONE(term, element, at) "ldrb %[each], [%[row], #" at "]\n\t" term(element) "adds %[sum], %[sum], %[each]\n\t"
#define TT_RUN_1(term, at) "ldmia %[x]!, {r5}\n\t" TT_ONE(term, "r5", at)
#define TT_RUN_2(term, at) "ldmia %[x]!, {r4, r5}\n\t" TT_ONE(term, "r4", at) TT_ONE(term, "r5", at "+1")
#define TT_RUN_4(term, at) TT_RUN_2(term, at) TT_RUN_2(term, at "+2")
#define TT_RUN_8(term, at) TT_RUN_4(term, at) TT_RUN_4(term, at "+4")
#define TT_RUN_16(term, at) TT_RUN_8(term, at) TT_RUN_8(term, at "+8")
#define TT_RUN(run, bytes, term) __asm__( \
    ".syntax unified\n\t" run(term, "0") "adds %[row], #" bytes \
    : [sum] "+&l"(sum), [x] "+&l"(x), [row] "+&l"(row), [each] "=&l"(each) : : "r4", "r5", "cc", "memory")

#define TT_ROW(term) do { \
    uint32_t each; \
    size_t runs = count / 16; \
    if (runs) do TT_RUN(TT_RUN_16, "16", term); while (--runs); \
    if (count & 8) TT_RUN(TT_RUN_8, "8", term); \
    if (count & 4) TT_RUN(TT_RUN_4, "4", term); \
    if (count & 2) TT_RUN(TT_RUN_2, "2", term); \
    if (count & 1) TT_RUN(TT_RUN_1, "1", term); \
} while (0)

#define TT_PRODUCT(element) "muls %[each], " element ", %[each]\n\t"
#define TT_SQUARE(element) "lsls %[each], %[each], #4\n\tsubs %[each], %[each], " element "\n\tmuls %[each], %[each], %[each]\n\t"

TT_INLINE uint32_t tt_dot_row(uint32_t sum, const tt_lane *x, const uint8_t *row, size_t count)
{
    TT_ROW(TT_PRODUCT);
    return sum;
}

TT_INLINE uint32_t tt_distance(const tt_lane *x, const uint8_t *row, size_t count)
{
    uint32_t sum = 0;
    TT_ROW(TT_SQUARE);
    return sum;
}

#endif
