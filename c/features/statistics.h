/* Features of a signal over time. */
#ifndef TT_FEATURES_STATISTICS_H
#define TT_FEATURES_STATISTICS_H

#include "../format/choices.h"
#include "signal.h"

/* The sum of (x - centre)^2 + 1. */
static inline uint64_t tt_energy(const tt_i16 *x, size_t count, int32_t fine_centre)
{
    return tt_squares(x, count, (int)(fine_centre >> 4)) + count;
}

/* The kinds that take a part and nothing else. Only a segment's can be empty. */
TT_APART int32_t tt_statistic(tt_signal *signal, unsigned kind, unsigned part)
{
    size_t count = signal->len;
    const tt_i16 *const x = signal->x + tt_part(part, &count);
    if (count == 0) return 0;
    switch (kind) {
#if TT_HAS_MEAN
    case TT_MEAN: return tt_mean(signal, x, count);
#endif
#if TT_HAS_DEVIATION
    case TT_DEVIATION: return tt_log(tt_energy(x, count, tt_mean(signal, x, count)));
#endif
#if TT_HAS_RMS
    case TT_RMS: return tt_log(tt_energy(x, count, 0));
#endif
#if TT_HAS_MINIMUM
    case TT_MINIMUM: return tt_minimum(x, count);
#endif
#if TT_HAS_MAXIMUM
    case TT_MAXIMUM: return tt_maximum(x, count);
#endif
#if TT_HAS_CHANGE
    case TT_CHANGE: return tt_log(tt_travel(x, count) + (uint32_t)count - 1);
#endif
#if TT_HAS_CROSSINGS
    case TT_CROSSINGS: return tt_crossings(x, count, (int)(tt_mean(signal, x, count) >> 4));
#endif
#if TT_HAS_SEGMENT
    case TT_SEGMENT: return tt_mean(signal, x, count) - tt_mean(signal, signal->x, signal->len);
#endif
    default: return 0;
    }
}

/* A little more than the square root. */
static inline uint64_t tt_root_above(uint64_t value)
{
    uint32_t scale = 1;
    for (; value >> 32 != 0; value >>= 2) scale *= 2;
    const uint32_t root = (tt_root((uint32_t)value) + 1) * scale;
    return root;
}

/* Pearson's correlation times 1024. */
TT_APART int32_t tt_correlation(tt_signal *signal, const tt_i16 *b)
{
    const tt_i16 *const a = signal->x;
    const size_t len = signal->len;
    const int32_t a_mean = tt_mean(signal, a, len), b_mean = tt_fine_mean(b, len);
    uint64_t bound = tt_root_above(tt_energy(a, len, a_mean)) * tt_root_above(tt_energy(b, len, b_mean));
    int64_t covariance = tt_products(a, (int)(a_mean >> 4), b, (int)(b_mean >> 4), len);
    for (; bound >> 20 != 0; bound >>= 1) covariance >>= 1;
    return (int32_t)covariance * 1024 / (int32_t)bound;
}

#endif
