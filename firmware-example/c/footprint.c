/* An exported header's code and nothing else. This is linked but never run: its size is that code, with every
 * compiler routine that it calls. */
#include "model.h"

#ifdef INTEGER_INPUT
typedef int32_t reading;
#define TAKING(function) function##_i32
#else
typedef float reading;
#define TAKING(function) function
#endif

#if defined(MODEL_BACKGROUND)
bool footprint(const reading *sample, model_result *result, model_stream *stream, model_events *events, model_event *event)
{
    return TAKING(model_push)(stream, sample, result) == MODEL_READY && model_events_push(events, result, event);
}
#elif defined(MODEL_WINDOW)
int footprint(const reading *sample, model_result *result, model_stream *stream) { return TAKING(model_push)(stream, sample, result); }
#else
bool footprint(const reading *row, model_result *result) { return TAKING(model_run)(row, result); }
#endif
