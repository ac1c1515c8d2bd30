/* A vector against one row of a matrix of centred bytes. Sums may wrap on their way.
 * `rows_dsp.h` is the twin of all of this, and `rows_thumb.h` of the last two loops. */
#ifndef TT_KERNEL_ROWS_H
#define TT_KERNEL_ROWS_H

#include "../base/numbers.h"
#include "work.h"

TT_INLINE uint32_t tt_reach(const tt_lane *x, size_t count)
{
    uint32_t reach = 0;
    TT_REPEAT(count, if ((uint32_t)x[k] + reach > 2 * reach) reach = tt_magnitude(x[k]), x += k);
    return reach;
}

TT_INLINE uint32_t tt_kernel_value(uint32_t distance, unsigned shift, uint32_t rate) { return tt_decay(distance >> shift, rate); }

/* Makes a vector ready for the loops over a row, and returns the sum of its elements. */
TT_INLINE uint32_t tt_pack(const tt_lane *x, size_t count)
{
    int32_t sum = 0;
    TT_REPEAT(count, sum += x[k], x += k);
    return (uint32_t)sum;
}

/* An element of a vector that is ready. */
TT_INLINE int tt_element(const tt_lane *x, size_t at) { return (int)x[at]; }

#if TT_THUMB
#include "rows_thumb.h"
#else

/* Adds x * row to `sum`, with the bytes taken as unsigned. */
TT_INLINE uint32_t tt_dot_row(uint32_t sum, const tt_lane *x, const uint8_t *row, size_t count)
{
    TT_REPEAT(count, sum += (uint32_t)((int32_t)x[k] * (int32_t)tt_read_u8(row + k)), (x += k, row += k));
    return sum;
}

TT_INLINE uint32_t tt_square(int value) { return (uint32_t)((int32_t)value * value); }

/* The sum of (x - 16 * row)^2, again with unsigned bytes. */
TT_INLINE uint32_t tt_distance(const tt_lane *x, const uint8_t *row, size_t count)
{
    uint32_t sum = 0;
    TT_REPEAT(count, sum += tt_square((int)x[k] - 16 * (int)tt_read_u8(row + k)), (x += k, row += k));
    return sum;
}

#endif

#endif
