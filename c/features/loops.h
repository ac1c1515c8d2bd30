/* The loops that visit every sample. `loops_dsp.h` is the twin. A signal has from 1 to 4096 samples, which
 * lie within 32767 of each other. */
#ifndef TT_FEATURES_LOOPS_H
#define TT_FEATURES_LOOPS_H

#include "../base/fixed.h"

/* Puts the means of `count` pairs of samples at the signal's start. */
TT_APART void tt_halve(tt_i16 *x, size_t count)
{
    const tt_i16 *pair = x;
    TT_REPEAT(count, x[k] = (int16_t)tt_mid(pair[2 * k], pair[2 * k + 1]), (x += k, pair += 2 * k));
}

TT_INLINE int32_t tt_total(const tt_i16 *x, size_t count)
{
    int32_t sum = 0;
    TT_REPEAT(count, sum += x[k], x += k);
    return sum;
}

/* The sum of (x - centre)^2. Four terms fit in 32 bits. */
TT_APART uint64_t tt_squares(const tt_i16 *x, size_t count, int centre)
{
    uint64_t sum = 0;
    uint32_t run = 0;
    TT_REPEAT(count, run += (uint32_t)((int32_t)(x[k] - centre) * (x[k] - centre)), (x += k, sum += run, run = 0));
    return sum;
}

TT_APART int64_t tt_products(const tt_i16 *a, int a_centre, const tt_i16 *b, int b_centre, size_t count)
{
    int64_t sum = 0;
    do sum += (int32_t)(*a++ - a_centre) * (*b++ - b_centre); while (--count);
    return sum;
}

TT_APART int tt_minimum(const tt_i16 *x, size_t count)
{
    int least = *x;
    TT_REPEAT(count, if (x[k] < least) least = x[k], x += k);
    return least;
}

TT_APART int tt_maximum(const tt_i16 *x, size_t count)
{
    int most = *x;
    TT_REPEAT(count, if (x[k] > most) most = x[k], x += k);
    return most;
}

/* The sum of the absolute steps from sample to sample. */
TT_APART uint32_t tt_travel(const tt_i16 *x, size_t count)
{
    uint32_t sum = 0;
    int last = *x;
    do {
        const int value = *x++, step = value - last;
        sum += (unsigned)(step < 0 ? -step : step);
        last = value;
    } while (--count);
    return sum;
}

/* The steps of which just one end is above `mean`. */
TT_APART int tt_crossings(const tt_i16 *x, size_t count, int mean)
{
    int crossings = 0, last = mean - *x;
    do {
        const int below = mean - *x++;
        crossings += (below ^ last) < 0;
        last = below;
    } while (--count);
    return crossings;
}

/* Turns the point `span` after each `2 * span`th before `end`, and replaces the two with half their sum and
 * half their difference. A point is two elements. */
TT_INLINE void tt_butterflies(tt_i16 *points, size_t at, size_t end, size_t span, int cosine, int sine)
{
    do {
        tt_i16 *const a = points + at, *const b = a + span;
        const int32_t re = (int32_t)b[0] * cosine + (int32_t)b[1] * sine;
        const int32_t im = (int32_t)b[1] * cosine - (int32_t)b[0] * sine;
        const int32_t a_re = (int32_t)(a[0] + 1) * 16384, a_im = (int32_t)(a[1] + 1) * 16384;
        a[0] = (int16_t)((a_re + re) >> 15);
        b[0] = (int16_t)((a_re - re) >> 15);
        a[1] = (int16_t)((a_im + im) >> 15);
        b[1] = (int16_t)((a_im - im) >> 15);
        at += 2 * span;
    } while (at < end);
}

#endif
