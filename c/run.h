/* The whole way from a row, or from a whole window, to its answer. */
#ifndef TT_RUN_H
#define TT_RUN_H

#include "head/answer.h"

#if TT_HAS_WINDOW
#include "features/stream.h"
#endif

/* False if a reading is not finite. */
TT_INLINE bool tt_run(const tt_model *model, const void *readings, tt_type type, int32_t *work, tt_answer *answer)
{
    if (!tt_finite(readings, type, TT(readings))) {
        tt_refuse(model, answer);
        return false;
    }
#if TT_HAS_SOUND
    if (TT(frame) != 0) {
        tt_i16 *const memory = (tt_i16 *)(work + TT_WORK_LEN(TT));
        const size_t each = type == TT_I16 || type == TT_U16 ? 2 : 4;
        tt_cursor cursor;
        cursor.at = 0;
        tt_restart(&cursor);
        for (size_t at = 0; at < TT(readings); at++) (void)tt_push(model, &cursor, memory, (const uint8_t *)readings + at * each, type);
        tt_answer_ring(model, &cursor, memory, work, answer);
        return true;
    }
#endif
#if TT_HAS_WINDOW
    if (TT(length) != 0) {
        tt_window window;
        tt_whole_window(&window, readings, type);
        if (!tt_read_window(model, &window, work, answer)) (void)tt_evaluate_adapted(model, work, answer);
        return true;
    }
#endif
    answer->out_of_range = (int16_t)tt_scale_row(model, work, readings, type);
    (void)tt_evaluate_adapted(model, work, answer);
    return true;
}

#endif
