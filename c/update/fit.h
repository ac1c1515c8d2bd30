/* Which models a firmware can run, checked in the order in which the Rust runtime does. */
#ifndef TT_UPDATE_FIT_H
#define TT_UPDATE_FIT_H

#include "../tinytwin_update.h"

static inline tinytwin_update_error tt_misfit(tinytwin_slots *slots, tinytwin_update_error error, size_t needed, size_t got)
{
    slots->needed = (uint32_t)needed;
    slots->got = (uint32_t)got;
    return error;
}

static inline tinytwin_update_error tt_load_fitting(tinytwin_slots *slots, const void *bytes, size_t len, tinytwin_model *model)
{
    const tinytwin_fit *const fit = slots->fit;
    const tinytwin_error error = tinytwin_load(model, bytes, len, fit->work, fit->work_len);
    if (error == TINYTWIN_BUFFER_TOO_SMALL) return tt_misfit(slots, TINYTWIN_UPDATE_WORK_TOO_SMALL, tinytwin_work_len(model), fit->work_len);
    if (error == TINYTWIN_UNKNOWN_VERSION || error == TINYTWIN_UNKNOWN_SECTION || error == TINYTWIN_DISABLED) return TINYTWIN_UPDATE_UNSUPPORTED;
    if (error != TINYTWIN_OK) return error == TINYTWIN_MISALIGNED ? TINYTWIN_UPDATE_GEOMETRY : TINYTWIN_UPDATE_DAMAGED;

    const bool streams = tinytwin_window(model) > 0;
    const size_t readings = streams ? tinytwin_channels(model) : tinytwin_features(model);
    const size_t kept = tinytwin_stream_len(model), classes = (size_t)tinytwin_classes(model);
    if (streams != (fit->stream_len > 0)) return TINYTWIN_UPDATE_OTHER_KIND;
    if (readings != fit->readings) return tt_misfit(slots, TINYTWIN_UPDATE_OTHER_INPUTS, readings, fit->readings);
    if (kept > fit->stream_len) return tt_misfit(slots, TINYTWIN_UPDATE_STREAM_TOO_SMALL, kept, fit->stream_len);
    if (fit->classes > 0 && classes > fit->classes) return tt_misfit(slots, TINYTWIN_UPDATE_TOO_MANY_CLASSES, classes, fit->classes);
    if (!tinytwin_self_test(model)) return TINYTWIN_UPDATE_SELF_TEST;
    return !fit->accepts || fit->accepts(model) ? TINYTWIN_UPDATE_OK : TINYTWIN_UPDATE_DECLINED;
}

#endif
