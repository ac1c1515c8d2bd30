/* Features of a signal's spectrum, from a 16-bit Fourier transform. A point is a real and an imaginary part. */
#ifndef TT_FEATURES_SPECTRUM_H
#define TT_FEATURES_SPECTRUM_H

#include "signal.h"

static inline size_t tt_points(size_t len)
{
    size_t size = 32;
    while (size < len) size *= 2;
    return size;
}

/* In place, from points in bit-reversed order. */
TT_APART void tt_transform(tt_i16 *points, size_t size)
{
    unsigned step = 32768u;
    for (size_t span = 2; span < 2 * size; span *= 2, step /= 2) {
        int32_t from_top = 16384;
        for (size_t at = 0; at < span; at += 2, from_top -= (int32_t)step) {
            const int from_side = (int)(from_top < 0 ? 16384 + from_top : 16384 - from_top);
            tt_butterflies(points, at, 2 * size, span, tt_sine((int)from_top), tt_sine(from_side));
        }
    }
}

/* Fills `points` with the spectrum of the signal less its mean, raised by as many bits as fit. */
TT_APART void tt_spectrum(tt_signal *signal, tt_i16 *points)
{
    const tt_i16 *x = signal->x, *const end = x + signal->len;
    const int mean = (int)(tt_mean(signal, x, signal->len) >> 4);
    const size_t size = tt_points(signal->len);
    size_t reversed = 0;
    /* Only the highest bit matters. */
    int peak = (tt_maximum(x, signal->len) - mean) | (mean - tt_minimum(x, signal->len)), gain = 0;
    for (; gain < 9 && peak < 16384; peak *= 2) gain++;
    signal->gain = gain;

    tt_u32 *point = (tt_u32 *)(void *)points;
    TT_REPEAT(size, point[k] = 0, point += k);
    do {
        size_t place = size;
        points[reversed] = (int16_t)((*x++ - mean) * (1 << gain) >> 1);
        for (; reversed & place; place /= 2) reversed ^= place;
        reversed |= place;
    } while (x != end);
    tt_transform(points, size);
}

TT_INLINE uint32_t tt_power(const tt_i16 *bin)
{
    return (uint32_t)((int32_t)bin[0] * bin[0]) + (uint32_t)((int32_t)bin[1] * bin[1]);
}

/* The logarithm of the mean bin, weighted by power. */
TT_APART int32_t tt_centroid(const tt_i16 *points, size_t len)
{
    const tt_i16 *bin = points + tt_points(len);
    uint64_t total = 0, moment = 0;
    do {
        total += tt_power(bin);
        moment += total;
        bin -= 2;
    } while (bin != points);
    return tt_log(moment + 1) - tt_log(total + 1);
}

/* The logarithm of the power in the bins that a list's entry names, with the gain taken out. */
TT_APART int32_t tt_band(const tt_i16 *points, const uint8_t *entry, int gain)
{
    const tt_i16 *bin = points + 2 + 2 * tt_read_u16(entry), *const end = points + 2 + 2 * tt_read_u16(entry + 2);
    uint32_t total = 0;
    do {
        total += tt_power(bin);
        bin += 2;
    } while (bin != end);
    return tt_log(((uint64_t)total << 2 * (9 - gain)) + 256);
}

#endif
