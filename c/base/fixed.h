/* Roots, logarithms and sines in integers. */
#ifndef TT_BASE_FIXED_H
#define TT_BASE_FIXED_H

#include "platform.h"

/* The floor of the square root. */
static inline uint32_t tt_root(uint32_t value)
{
#if TT_DSP
    /* Three steps of Newton's method from the nearest power of two, which end at most 1 too high. */
    if (value == 0) return 0;
    const int half_bits = (32 - __builtin_clz(value)) >> 1;
    uint32_t root = ((UINT32_C(1) << half_bits) + (value >> half_bits)) / 2;
    root = (root + value / root) / 2;
    root = (root + value / root) / 2;
    return root - (value / root < root);
#else
    /* Two binary digits of the root at a time. */
    uint32_t root = 0, place = UINT32_C(1) << 30;
    while (place >> 2 > value) place >>= 4;
    while (place != 0) {
        if (value >= root + place) value -= root + place, root += 2 * place;
        root >>= 1, place >>= 2;
        if (value >= root + place) value -= root + place, root += 2 * place;
        root >>= 1, place >>= 2;
    }
    return root;
#endif
}

/* 1024 log2(value), exact at powers of two and straight between them. */
static inline int32_t tt_log(uint64_t value)
{
    int32_t exponent = 9;
    for (; value >> 32 != 0; value >>= 8) exponent += 8;
    uint32_t mantissa = value == 0 ? 1 : (uint32_t)value;
#if TT_DSP
    exponent += 21 - __builtin_clz(mantissa);
    mantissa = mantissa << __builtin_clz(mantissa) >> 21;
#else
    for (; mantissa >= 16384; mantissa >>= 4) exponent += 4;
    for (; mantissa >= 2048; mantissa >>= 1) exponent++;
    for (; mantissa < 1024; mantissa <<= 1) exponent--;
#endif
    return exponent * 1024 + (int32_t)mantissa;
}

/* 16384 is both a quarter turn and a sine of 1. */
TT_INLINE int tt_sine(int angle)
{
    const int square = (int)((int32_t)angle * angle >> 14);
    const int inner = 10519 - (int)(INT32_C(1175) * square >> 14);
    return (int)((int32_t)angle * (25728 - (int)((int32_t)inner * square >> 14)) >> 14);
}

/* The mean of two samples, rounded down. Their sum can need 17 bits, but no difference does. */
TT_INLINE int tt_mid(int a, int b) { return sizeof(int) > 2 ? (a + b) >> 1 : (a & b) + ((a ^ b) >> 1); }

#endif
