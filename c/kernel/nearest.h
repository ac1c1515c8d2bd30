/* Models that find anomalies, by the exponent of the largest weighted kernel. */
#ifndef TT_KERNEL_NEAREST_H
#define TT_KERNEL_NEAREST_H

#include "../base/fixed.h"
#include "int.h"

enum { TT_THRESHOLD = 1024, TT_FARTHEST_BITS = 23, TT_RARITY_SHIFT = 4, TT_EMPHASIS_SHIFT = 2, TT_GAIN_SHIFT = 12, TT_FINE_STEPS = 16 };

TT_INLINE uint32_t tt_exponent(const tt_model *model, uint32_t distance, uint32_t width, uint32_t rarity)
{
    const uint32_t shifted = distance >> TT(distance_shift);
    return TT_MIN(shifted, UINT32_C(1) << TT_FARTHEST_BITS) * width + (rarity * rarity << TT_RARITY_SHIFT);
}

/* The nearest basis vector; the first, on a tie. */
TT_APART size_t tt_nearest(const tt_model *model, const tt_lane *point)
{
    const size_t dims = TT(dims);
    const uint8_t *row = TT(basis), *width = TT(widths), *nearest = width, *const end = width + TT(rank);
    uint32_t least = UINT32_C(0xFFFFFFFF);
    do {
        /* The coefficients follow the widths, and each is a rarity. */
        const uint32_t distance = tt_distance(point, row, dims);
        const uint32_t exponent = tt_exponent(model, distance, tt_read_u8(width), tt_read_u8(width + TT(rank)));
        if (exponent < least) least = exponent, nearest = width;
        row += dims;
    } while (++width != end);
    return (size_t)(nearest - TT(widths));
}

/* The outputs are the score, the first coordinate with the widest gap, and that gap. This keeps the last two. */
TT_INLINE void tt_note_gap(int32_t *outputs, size_t place, int gap)
{
    if (tt_magnitude(gap) <= tt_magnitude(outputs[2])) return;
    outputs[1] = (int32_t)place;
    outputs[2] = gap;
}

/* Sets the score, once `tt_note_gap` has seen every gap. */
static inline void tt_score_anomaly(const tt_model *model, uint32_t distance, uint32_t width, uint32_t rarity, int32_t *outputs)
{
    const uint32_t emphasised = ((uint32_t)(outputs[2] * outputs[2]) >> TT_EMPHASIS_SHIFT) * TT(emphasis);
    if (tt_below(distance, emphasised)) distance = emphasised;
    outputs[0] = (int32_t)(tt_root(tt_exponent(model, distance, width, rarity)) * TT(gain) >> TT_GAIN_SHIFT);
}

static inline void tt_evaluate_anomaly(const tt_model *model, int32_t *work, int32_t *outputs)
{
    tt_lane *const point = (tt_lane *)(work + TT_POINT_AT(TT));
    (void)tt_locate_int(model, (tt_lane *)work, point);
    const size_t vector = tt_nearest(model, point);
    const uint8_t *const row = TT(basis) + vector * TT(dims);
    uint32_t distance = 0;
    outputs[1] = outputs[2] = 0;
    for (size_t d = 0; d < TT(dims); d++) {
        const int gap = tt_element(point, d) - TT_FINE_STEPS * (int)tt_read_u8(row + d);
        distance += (uint32_t)((int32_t)gap * gap);
        tt_note_gap(outputs, d, gap);
    }
    tt_score_anomaly(model, distance, tt_read_u8(TT(widths) + vector), tt_read_u8(TT(coefficients) + vector), outputs);
}

#endif
