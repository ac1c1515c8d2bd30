/* The DSP instructions, which work on both 16-bit halves of a word. */
#ifndef TT_BASE_PACKED_H
#define TT_BASE_PACKED_H

#include "platform.h"

#if TT_DSP
#define TT_ONES UINT32_C(0x00010001)
#define TT_PACKED(instruction, a, b) \
    __extension__({ uint32_t made; __asm__(instruction : "=r"(made) : "r"(a), "r"(b) : "cc"); made; })

typedef struct __attribute__((packed, may_alias)) {
    uint32_t value;
} tt_unaligned;

TT_INLINE uint32_t tt_load_word(const void *at) { return ((const tt_unaligned *)at)->value; }

TT_INLINE uint32_t tt_both(int value) { return (uint16_t)value * TT_ONES; }

TT_INLINE uint32_t tt_lows(uint32_t a, uint32_t b) { return TT_PACKED("pkhbt %0, %1, %2, lsl #16", a, b); }

TT_INLINE uint32_t tt_highs(uint32_t a, uint32_t b) { return TT_PACKED("pkhtb %0, %2, %1, asr #16", a, b); }

TT_INLINE uint32_t tt_gaps(uint32_t a, uint32_t b) { return TT_PACKED("ssub16 %0, %1, %2", a, b); }

TT_INLINE uint32_t tt_mids(uint32_t a, uint32_t b) { return TT_PACKED("shadd16 %0, %1, %2", a, b); }

/* In each half, `a` if `left` is at least `right`, and otherwise `b`. */
TT_INLINE uint32_t tt_choose(uint32_t left, uint32_t right, uint32_t a, uint32_t b)
{
    uint32_t chosen, spare;
    __asm__("ssub16 %1, %2, %3\n\tsel %0, %4, %5"
            : "=r"(chosen), "=&r"(spare) : "r"(left), "r"(right), "r"(a), "r"(b) : "cc");
    return chosen;
}

TT_INLINE uint32_t tt_two(const tt_i16 *x, size_t pair) { return tt_load_word(x + 2 * pair); }

TT_INLINE uint32_t tt_lesser(uint32_t a, uint32_t b) { return tt_choose(a, b, b, a); }

TT_INLINE uint32_t tt_greater(uint32_t a, uint32_t b) { return tt_choose(a, b, a, b); }

/* Adds the products of both halves to a sum. */
TT_INLINE uint32_t tt_mac(uint32_t sum, uint32_t a, uint32_t b)
{
    uint32_t total;
    __asm__("smlad %0, %1, %2, %3" : "=r"(total) : "r"(a), "r"(b), "r"(sum));
    return total;
}

TT_INLINE uint64_t tt_mac_long(uint64_t sum, uint32_t a, uint32_t b)
{
    __asm__("smlald %Q0, %R0, %1, %2" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

#endif

#endif
