/* Integer models. The format's limits keep every sum within 32 bits, so the order of additions is free. */
#ifndef TT_KERNEL_INT_H
#define TT_KERNEL_INT_H

#include "../base/packed.h"
#include "../base/readings.h"
#include "../format/choices.h"
#include "work.h"

#if TT_DSP
#include "rows_dsp.h"
#else
#include "rows.h"
#endif

/* Scales the reading at `at` into a slot. True if it is out of range. */
TT_INLINE bool tt_scale_int(const tt_model *model, tt_lane *scaled, size_t slot, const void *readings, tt_type type, size_t at)
{
    const int32_t fixed = tt_fix(readings, type, at, tt_read_i8(TT(shifts) + TT(own_shifts) * slot));
    const uint8_t *const stored = TT(offsets) + TT(offset_bytes) * slot;
    const int32_t offset = TT(offset_bytes) == 1 ? INT32_C(64) * tt_read_i8(stored)
        : TT(offset_bytes) == 2 ? tt_read_i16(stored) : (int32_t)tt_read_u32(stored);
    const uint32_t raised = (uint32_t)fixed - (uint32_t)offset + 4095;
    if (TT_LIKELY(raised <= 2 * 4095)) {
        scaled[slot] = (tt_lane)((int32_t)raised - 4095);
        return false;
    }
    scaled[slot] = (tt_lane)(fixed < offset ? -4095 : 4095);
#if TT_HAS_LIMITS
    const uint32_t size = fixed < offset ? 4095 - raised : raised - 4095;
    return tt_limit(model, slot) <= 30 && size >> tt_limit(model, slot) != 0;
#else
    return false;
#endif
}

/* A coordinate is kept 2048 too high, like 16 times a centred byte. */
TT_INLINE tt_lane tt_coordinate(const tt_model *model, int32_t sum)
{
    return (tt_lane)(tt_saturate(sum >> TT(metric_shift), 4095) + 2048);
}

/* Applies the metric, and returns the reach. */
TT_APART uint32_t tt_locate_int(const tt_model *model, tt_lane *scaled, tt_lane *point)
{
    const uint8_t *weight = TT(weights);
    tt_lane *next = point, *const end = point + TT(dims);
    const uint32_t reach = tt_reach(scaled, TT(used));
#if TT_HAS_EDGES
    for (size_t slot = 0; slot != TT(edge_count); slot++) {
        const int low = 32 * tt_read_i8(TT(edges) + 2 * slot), high = 32 * tt_read_i8(TT(edges) + 2 * slot + 1);
        if (scaled[slot] > high) scaled[slot] = (tt_lane)high;
        if (scaled[slot] < low) scaled[slot] = (tt_lane)low;
    }
#endif
    if (TT(metric) == TT_PROJECTION) {
        const uint32_t start = 0 - 128 * tt_pack(scaled, TT(used));
        do {
            *next++ = tt_coordinate(model, (int32_t)tt_dot_row(start, scaled, weight, TT(used)));
            weight += TT(used);
        } while (next != end);
    } else {
        do *next++ = tt_coordinate(model, (int32_t)*scaled++ * (int32_t)tt_read_u8(weight++)); while (next != end);
    }
    (void)tt_pack(point, TT(dims));
    return reach;
}

/* The kernel values of `count` basis vectors, from the `first` on. */
TT_APART void tt_kernels(const tt_model *model, const tt_lane *point, size_t first, size_t count, tt_lane *values)
{
    const size_t dims = TT(dims);
    const unsigned shift = TT(distance_shift);
    const uint8_t *basis = TT(basis) + first * dims, *width = TT(widths) + first;
    const tt_lane *const end = values + count;
    do {
        const uint32_t distance = tt_distance(point, basis, dims);
        *values++ = (tt_lane)tt_kernel_value(distance, shift, tt_read_u8(width++));
        basis += dims;
    } while (values != end);
}

/* Adds those kernel values, times their coefficients, to the sums. Returns their own sum. */
TT_INLINE uint32_t tt_weigh(const tt_model *model, tt_lane *values, size_t first, size_t count, tt_u32 *sum)
{
    const size_t rank = TT(rank);
    const uint8_t *row = TT(coefficients) + first;
    const tt_u32 *const end = sum + TT(sums);
    const uint32_t support = tt_pack(values, count), start = 0 - 128 * support;
    do {
        *sum = tt_dot_row(first == 0 ? start : start + *sum, values, row, count);
        row += rank;
    } while (++sum != end);
    return support;
}

TT_INLINE size_t tt_last_block(const tt_model *model) { return (TT(rank) - 1) / TT_BLOCK * TT_BLOCK; }

/* The two lengths that a block can have are constants in an export, and the loops are then quicker. */
TT_APART uint32_t tt_weigh_full(const tt_model *model, tt_lane *values, size_t first, tt_u32 *sum)
{
    return tt_weigh(model, values, first, TT_BLOCK, sum);
}

TT_APART uint32_t tt_weigh_last(const tt_model *model, tt_lane *values, tt_u32 *sum)
{
    return tt_weigh(model, values, tt_last_block(model), TT(rank) - tt_last_block(model), sum);
}

/* Turns the scaled inputs into outputs, which may take the place of the sums. */
static inline void tt_evaluate_int(const tt_model *model, int32_t *work, int32_t *outputs, tt_novelty *novelty)
{
    tt_lane *const vector = (tt_lane *)work, *const point = (tt_lane *)(work + TT_POINT_AT(TT));
    int32_t *const sums = work + TT_SUMS_AT(TT);
    const size_t last = tt_last_block(model);
    novelty->reach = tt_locate_int(model, vector, point);
    novelty->support = 0;
    for (size_t first = 0; first != last; first += TT_BLOCK) {
        tt_kernels(model, point, first, TT_BLOCK, vector);
        novelty->support += tt_weigh_full(model, vector, first, (tt_u32 *)sums);
    }
    tt_kernels(model, point, last, TT(rank) - last, vector);
    novelty->support += tt_weigh_last(model, vector, (tt_u32 *)sums);
    size_t at = 0;
    do {
        const int32_t sum = sums[at] + (TT(sums) > TT(outputs) ? sums[TT(outputs) + at] >> 8 : 0);
        outputs[at] = (sum >> 2) + INT32_C(256) * tt_read_i16(TT(biases) + 2 * at);
    } while (++at < TT(outputs));
}

#endif
