/* The types that a reading can have, and their conversion to fixed point without a float routine. */
#ifndef TT_BASE_READINGS_H
#define TT_BASE_READINGS_H

#include "numbers.h"

/* Callers pass a constant, so that only that type's code remains. */
typedef enum { TT_F32, TT_I16, TT_U16, TT_I32 } tt_type;

TT_INLINE uint32_t tt_float_bits(const void *readings, size_t at)
{
#if defined(__GNUC__)
    return ((const tt_u32 *)readings)[at];
#else
    return tt_bits(((const float *)readings)[at]);
#endif
}

TT_INLINE int32_t tt_integer(const void *readings, tt_type type, size_t at)
{
    if (type == TT_I16) return ((const int16_t *)readings)[at];
    if (type == TT_U16) return ((const uint16_t *)readings)[at];
    return ((const int32_t *)readings)[at];
}

TT_INLINE bool tt_finite(const void *readings, tt_type type, size_t count)
{
    if (type != TT_F32) return true;
    const float *next = (const float *)readings;
    TT_REPEAT(count, if ((~tt_float_bits(next, k) & UINT32_C(0x7F800000)) == 0) return false, next += k);
    return true;
}

/* These two give reading * 2^shift, rounded toward zero. From 2^top up, they give `limit`. */
TT_INLINE int32_t tt_fix_float(uint32_t bits, int shift, unsigned top, int32_t limit)
{
    const int exponent = (int)(bits << 1 >> 24), up = exponent + shift - 127;
    if (exponent == 0) return 0;
    if (TT_LIKELY((unsigned)up < top)) {
        limit = (int32_t)((bits << 8 | UINT32_C(1) << 31) >> (31 - up));
    } else if (up < 0) {
        return 0;
    }
    return bits >> 31 ? -limit : limit;
}

TT_INLINE int32_t tt_fix_integer(int32_t reading, int shift, unsigned top, int32_t limit)
{
    uint32_t size = tt_magnitude(reading);
    if (TT_LIKELY((unsigned)shift <= top)) {
        if (TT_LIKELY(size >> (top - (unsigned)shift) == 0)) return (int32_t)((uint32_t)reading << shift);
    } else if (shift < 0) {
        size = shift > -32 ? size >> -shift : 0;
        if (size >> top == 0) limit = (int32_t)size;
    } else if (size == 0) {
        return 0;
    }
    return reading < 0 ? -limit : limit;
}

TT_INLINE int32_t tt_fix_within(const void *readings, tt_type type, size_t at, int shift, unsigned top, int32_t limit)
{
    if (type == TT_F32) return tt_fix_float(tt_float_bits(readings, at), shift, top, limit);
    return tt_fix_integer(tt_integer(readings, type, at), shift, top, limit);
}

/* The format's `fixed`, which saturates at 2^30. */
TT_INLINE int32_t tt_fix(const void *readings, tt_type type, size_t at, int shift)
{
    return tt_fix_within(readings, type, at, shift, 30, INT32_C(1) << 30);
}

#endif
