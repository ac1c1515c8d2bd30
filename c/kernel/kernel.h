/* From readings to outputs, in whichever arithmetic the model has. */
#ifndef TT_KERNEL_KERNEL_H
#define TT_KERNEL_KERNEL_H

#include "../base/packed.h"
#include "../base/readings.h"
#include "work.h"

#if TT_HAS_INT
#include "int.h"
#endif
#if TT_HAS_F32
#include "f32.h"
#endif

/* Scales the reading at `at` into a slot of the work buffer. True if it is out of range. */
TT_INLINE bool tt_scale(const tt_model *model, int32_t *work, size_t slot, const void *readings, tt_type type, size_t at)
{
#if TT_HAS_INT
    if (!TT(is_float)) return tt_scale_int(model, (tt_lane *)work, slot, readings, type, at);
#endif
#if TT_HAS_F32
    if (TT(is_float)) return tt_scale_f32(model, (tt_f32 *)work, slot, readings, type, at);
#endif
    return false;
}

/* The first input, from this one on, that the model uses. */
TT_INLINE size_t tt_next_used(const tt_model *model, size_t input)
{
    while (TT(is_masked) && (tt_read_u8(TT(mask) + input / 8) >> (input % 8) & 1u) == 0) input++;
    return input;
}

/* Returns the last input that is out of range. */
TT_INLINE int tt_scale_row(const tt_model *model, int32_t *work, const void *readings, tt_type type)
{
    size_t slot = 0, input = 0;
    int stray = TT_IN_RANGE;
    do {
        input = tt_next_used(model, input);
        if (tt_scale(model, work, slot, readings, type, input)) stray = (int)input;
        input++;
    } while (++slot < TT(used));
    return stray;
}

TT_INLINE void tt_evaluate(const tt_model *model, int32_t *work, int32_t *outputs, tt_novelty *novelty)
{
#if TT_HAS_INT
    if (!TT(is_float)) tt_evaluate_int(model, work, outputs, novelty);
#endif
#if TT_HAS_F32
    if (TT(is_float)) tt_evaluate_f32(model, work, outputs, novelty);
#endif
}

#endif
