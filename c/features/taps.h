/* Filters of four taps: the mean of the samples under the first two, less that under the others. */
#ifndef TT_FEATURES_TAPS_H
#define TT_FEATURES_TAPS_H

#include "signal.h"

/* The assembly reads these as six words. */
typedef struct {
    const tt_i16 *taps[4]; /* at its first position */
    size_t positions;
    int threshold;
} tt_filter;

#if TT_DSP
#include "taps_dsp.h"
#elif TT_THUMB
#include "taps_thumb.h"
#else

TT_INLINE int tt_output(const tt_filter *filter, size_t at)
{
    return tt_mid(filter->taps[0][at], filter->taps[1][at]) - tt_mid(filter->taps[2][at], filter->taps[3][at]);
}

/* The positions at which the filter is above its threshold. There is at least one to try. */
TT_INLINE uint32_t tt_count_above(const tt_filter *filter)
{
    unsigned count = 0;
    size_t at = filter->positions;
    do count += tt_output(filter, --at) > filter->threshold; while (at > 0);
    return count;
}

/* The sum of what it is above by. */
TT_INLINE uint32_t tt_sum_above(const tt_filter *filter)
{
    uint32_t sum = 0;
    size_t at = filter->positions;
    do {
        const int output = tt_output(filter, --at);
        if (output > filter->threshold) sum += (unsigned)output - (unsigned)filter->threshold;
    } while (at > 0);
    return sum;
}

#endif

/* Lays the filter that a list's entry describes on a signal. False if it has no position there. */
TT_INLINE bool tt_lay(const tt_i16 *x, size_t len, const uint8_t *entry, tt_filter *filter)
{
    const unsigned first = tt_read_u8(entry), plus = tt_read_u8(entry + 1), minus = tt_read_u8(entry + 2);
    const unsigned a = plus & 15u, b = plus >> 4, c = minus & 15u, d = minus >> 4, dilation = first >> 5;
    size_t reach = a > b ? a : b;
    if (c > reach) reach = c;
    if (d > reach) reach = d;
    reach <<= dilation;
    if (reach >= len) return false;

    len -= reach;
    x += tt_part(first & 31u, &len);
    filter->positions = len;
    filter->taps[0] = x + (a << dilation);
    filter->taps[1] = x + (b << dilation);
    filter->taps[2] = x + (c << dilation);
    filter->taps[3] = x + (d << dilation);
    const int level = tt_read_i8(entry + 3);
    filter->threshold = (int)((int32_t)(level * level) * level >> 6);
    return len > 0;
}

TT_APART int32_t tt_share_of(const tt_i16 *x, size_t len, const uint8_t *entry)
{
    tt_filter filter;
    return tt_lay(x, len, entry, &filter) ? (int32_t)tt_count_above(&filter) : 0;
}

TT_APART int32_t tt_excess_of(const tt_i16 *x, size_t len, const uint8_t *entry)
{
    tt_filter filter;
    return tt_lay(x, len, entry, &filter) ? (int32_t)tt_root(tt_sum_above(&filter)) : 0;
}

#endif
