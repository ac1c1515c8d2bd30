/* The twin of the loops in `taps.h`, which includes it: two positions at a time. */
#ifndef TT_FEATURES_TAPS_DSP_H
#define TT_FEATURES_TAPS_DSP_H

/* Leaves the filter's output in x, and moves on. */
#define TT_OUTPUT(load, bytes) \
    load " %[y], [%[a], %[c]]\n\t" load " %[x], [%[a], %[d]]\n\tshadd16 %[y], %[y], %[x]\n\t" \
    load " %[z], [%[a], %[b]]\n\t" load " %[x], [%[a]], #" bytes "\n\tshadd16 %[x], %[x], %[z]\n\t" \
    "ssub16 %[x], %[x], %[y]\n\t"

/* Runs `odd` on the first position if their number is odd, and then `pair` on each two, in a loop of four
 * that is entered part-way through. */
#define TT_POSITIONS(filter, sum, odd, pair) do { \
    const tt_i16 *a = filter->taps[0]; \
    size_t left = filter->positions; \
    uint32_t x, y, z; \
    __asm__("lsrs %[left], %[left], #1\n\tbcc 1f\n\t" TT_OUTPUT("ldrh", "2") odd \
            "1: and %[x], %[left], #3\n\tlsrs %[left], %[left], #2\n\ttbb [pc, %[x]]\n\t" \
            "2: .byte (7f - 2b) / 2, (6f - 2b) / 2, (5f - 2b) / 2, (4f - 2b) / 2\n\t" \
            "3:" TT_OUTPUT("ldr", "4") pair "4:" TT_OUTPUT("ldr", "4") pair \
            "5:" TT_OUTPUT("ldr", "4") pair "6:" TT_OUTPUT("ldr", "4") pair \
            "7: subs %[left], #1\n\tbcs 3b" \
            : [total] "+&r"(sum), [a] "+&r"(a), [left] "+&r"(left), [x] "=&r"(x), [y] "=&r"(y), [z] "=&r"(z) \
            : [b] "r"(2 * (filter->taps[1] - a)), [c] "r"(2 * (filter->taps[2] - a)), \
              [d] "r"(2 * (filter->taps[3] - a)), [level] "r"(tt_both(filter->threshold)), [ones] "r"(TT_ONES) \
            : "cc", "memory"); \
} while (0)

/* Each half of the sum counts its own positions. */
TT_INLINE uint32_t tt_count_above(const tt_filter *filter)
{
    uint32_t counts = 0;
    TT_POSITIONS(filter, counts,
                 "qsub16 %[x], %[x], %[level]\n\tusat16 %[x], #1, %[x]\n\tuxth %[total], %[x]\n\t",
                 "qsub16 %[x], %[x], %[level]\n\tusat16 %[x], #1, %[x]\n\tadd %[total], %[x]\n\t");
    return counts * TT_ONES >> 16;
}

/* An excess takes 16 bits without a sign, so this sums the greater of the output and the threshold. */
TT_INLINE uint32_t tt_sum_above(const tt_filter *filter)
{
    uint32_t sum = 0 - (uint32_t)filter->threshold * filter->positions;
    TT_POSITIONS(filter, sum,
                 "ssub16 %[y], %[x], %[level]\n\tsel %[x], %[x], %[level]\n\tsxtah %[total], %[total], %[x]\n\t",
                 "ssub16 %[y], %[x], %[level]\n\tsel %[x], %[x], %[level]\n\tsmlad %[total], %[x], %[ones], %[total]\n\t");
    return sum;
}

#endif
