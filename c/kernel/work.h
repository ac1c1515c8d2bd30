/* The work buffer. It starts with the scaled inputs, which an integer model later replaces with each
 * block of kernel values. Then come the point and the sums, or before those exist the features' scratch. */
#ifndef TT_KERNEL_WORK_H
#define TT_KERNEL_WORK_H

#include "../model.h"

/* An element of an integer model's vectors. A Cortex-M0 has its quickest loads for whole words. */
#if TT_THUMB
typedef int32_t TT_ALIASED tt_lane;
#define TT_LANE_WORDS(count) (count)
#else
typedef tt_i16 tt_lane;
#define TT_LANE_WORDS(count) (((count) + 3) / 4 * 2)
#endif

/* Kernel values that are computed together, as in the Rust runtime. */
#define TT_BLOCK 48u
#define TT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TT_MAX(a, b) ((a) < (b) ? (b) : (a))

/* Places in words. `of` gives a model's fields, so that an export can size an array with them. */
#define TT_WORDS(of, count) (of(is_float) ? (count) : TT_LANE_WORDS(count))
#define TT_SCRATCH_AT(of) TT_WORDS(of, of(used))
#define TT_POINT_AT(of) (of(is_float) ? of(used) : TT_LANE_WORDS(TT_MAX(of(used), TT_MIN(of(rank), TT_BLOCK))))
#define TT_SUMS_AT(of) (TT_POINT_AT(of) + TT_WORDS(of, of(dims)))
/* The self-test takes a frame of sound. */
#define TT_WORK_LEN(of) TT_MAX(of(frame) / 2, TT_MAX(TT_SUMS_AT(of) + of(room), TT_SCRATCH_AT(of) + of(scratch)))

/* In place of a channel that is out of range. */
enum { TT_IN_RANGE = -1 };

#if TT_HAS_LIMITS
/* The used input in a slot is out of range from 2 to this power. */
TT_INLINE unsigned tt_limit(const tt_model *model, size_t slot)
{
    return slot + 1 <= TT(bounds_len) ? tt_read_u8(TT(bounds) + slot) : TT(usual_limit);
}

#endif
/* How like the training data an input is: its largest scaled input, and the sum of its kernel values. */
typedef struct {
    uint32_t reach, support;
} tt_novelty;

#endif
