/* Each function gives the runtime its buffers. The model is all constants, so the runtime gets no pointer to one. */
#ifndef TT_BAKED_FUNCTIONS_H
#define TT_BAKED_FUNCTIONS_H

#include "../base/platform.h"

#define TT_MOST_DIMS TT_IS_dims

#include "../self_test.h"
#include "../verify/serve.h"

#if TT_HAS_WINDOW
#include "../features/inbox.h"
#endif
#if TT_HAS_EVENTS
#include "../head/events.h"
#endif
#if TT_HAS_ANOMALY
#include "../head/anomaly.h"
#endif
#if TT_HAS_LEARNER
#include "../adapt/block.h"
#endif

/* A function that declares the work buffer is TT_APART, so that the buffer takes stack only while it runs. */
#define TT_CONSTANT(field) TT_IS_##field
#define TT_WORK TT_WORK_LEN(TT_CONSTANT)

TT_INLINE void tt_report_verdict(const tt_answer *answer, model_result *result)
{
    result->unknown = answer->unknown;
    result->out_of_range = answer->out_of_range;
#if TT_HAS_CLASSES
    result->class_index = answer->class_index;
#else
    result->is_answered = answer->class_index >= 0;
#endif
#if TT_HAS_EVENTS
    result->idle = answer->idle;
#endif
}

TT_INLINE void tt_report(const tt_answer *answer, const int32_t *work, model_result *result)
{
    (void)work;
#if TT_HAS_LEARNER
#if defined(MODEL_LEARNER_EXAMPLES)
    result->adapted_classes = answer->class_index == TT_INVALID ? TT_INVALID : 0;
    if (tt_has_point(answer)) tt_coarsen(NULL, work, result->point);
#endif
#endif
    tt_report_verdict(answer, result);
}

TT_INLINE bool tt_was_idle(const model_result *result)
{
#if TT_HAS_EVENTS
    return result->idle;
#else
    return (void)result, false;
#endif
}

TT_INLINE tt_head tt_head_in(const model_result *result)
{
#if defined(MODEL_LEARNER_EXAMPLES)
    const tt_head adapted = {result->adapted_classes, false};
    if (adapted.classes > 0) return adapted;
#endif
    return tt_head_of(NULL, tt_was_idle(result));
}

TT_INLINE bool tt_run_baked(const void *features, tt_type type, model_result *result)
{
    int32_t work[TT_WORK];
    tt_answer answer;
    answer.outputs = result->outputs;
    const bool is_valid = tt_run(NULL, features, type, work, &answer);
    tt_report(&answer, work, result);
    return is_valid;
}

#if TT_HAS_CLASSES
#define TT_PREDICTION int

TT_INLINE int tt_prediction(const model_result *result) { return result->class_index; }

#else
#define TT_PREDICTION float

TT_INLINE float tt_prediction(const model_result *result) { return model_value(result); }

#endif
#define TT_ROW_FUNCTIONS(apart, run, predict, reading, type) \
    TT_APART bool apart(const reading *features, model_result *result) { return tt_run_baked(features, type, result); } \
    static inline bool run(const reading *features, model_result *result) { return apart(features, result); } \
    static inline TT_PREDICTION predict(const reading *features) \
    { \
        model_result result; \
        (void)run(features, &result); \
        return tt_prediction(&result); \
    }

TT_ROW_FUNCTIONS(tt_run_f32, model_run, model_predict, float, TT_F32)
TT_ROW_FUNCTIONS(tt_run_i16, model_run_i16, model_predict_i16, int16_t, TT_I16)
TT_ROW_FUNCTIONS(tt_run_u16, model_run_u16, model_predict_u16, uint16_t, TT_U16)
TT_ROW_FUNCTIONS(tt_run_i32, model_run_i32, model_predict_i32, int32_t, TT_I32)

#if TT_HAS_WINDOW
TT_APART int tt_answer_stream(const model_stream *stream, model_result *result)
{
    int32_t work[TT_WORK];
    tt_answer answer;
    answer.outputs = result->outputs;
    tt_answer_ring(NULL, &stream->cursor, stream->samples, work, &answer);
    tt_report(&answer, work, result);
    return MODEL_READY;
}

/* A sensor that gives no reading must not leave a healthy result standing. */
TT_INLINE int tt_unanswered(int status, model_result *result)
{
#if TT_HAS_ANOMALY
    tt_answer answer;
    if (status != MODEL_INVALID) return status;
    answer.outputs = result->outputs;
    tt_refuse(NULL, &answer);
    tt_report(&answer, NULL, result);
#else
    (void)result;
#endif
    return status;
}

#define TT_SAMPLE_FUNCTIONS(push, inbox_push, reading, type) \
    static inline int push(model_stream *stream, const reading *sample, model_result *result) \
    { \
        const int status = tt_push(NULL, &stream->cursor, stream->samples, sample, type); \
        return status == MODEL_READY ? tt_answer_stream(stream, result) : tt_unanswered(status, result); \
    } \
    static inline int inbox_push(model_inbox *inbox, const reading *sample) \
    { \
        return tt_inbox_push(NULL, &inbox->state, inbox->samples, TT_INBOX, sample, type); \
    }

TT_SAMPLE_FUNCTIONS(model_push, model_inbox_push, float, TT_F32)
TT_SAMPLE_FUNCTIONS(model_push_i16, model_inbox_push_i16, int16_t, TT_I16)
TT_SAMPLE_FUNCTIONS(model_push_u16, model_inbox_push_u16, uint16_t, TT_U16)
TT_SAMPLE_FUNCTIONS(model_push_i32, model_inbox_push_i32, int32_t, TT_I32)

static inline void model_reset(model_stream *stream) { tt_restart(&stream->cursor); }

static inline void model_inbox_reset(model_inbox *inbox) { tt_restart(&inbox->state.cursor); }

TT_APART int tt_poll_baked(model_inbox *inbox, model_result *result)
{
    int32_t work[TT_WORK];
    tt_answer answer;
    answer.outputs = result->outputs;
    const int status = tt_inbox_poll(NULL, &inbox->state, inbox->samples, TT_INBOX, &inbox->lost, work, &answer);
    if (status == MODEL_READY) tt_report(&answer, work, result);
    return status;
}

static inline int model_inbox_poll(model_inbox *inbox, model_result *result) { return tt_poll_baked(inbox, result); }

#endif
#if TT_HAS_EVENTS
static inline bool model_events_push(model_events *events, const model_result *result, model_event *event)
{
    return tt_push_event(NULL, &events->burst, events->tallies, tt_head_in(result), result->idle ? NULL : result->outputs,
                         result->class_index, &event->class_index, &event->confidence);
}

static inline void model_events_reset(model_events *events) { tt_forget_events(NULL, &events->burst, events->tallies); }

#endif
#if TT_HAS_ANOMALY
static inline uint32_t model_anomaly_score(const model_result *result) { return (uint32_t)result->outputs[0]; }

static inline bool model_is_anomaly(const model_result *result) { return model_anomaly_score(result) > MODEL_THRESHOLD; }

static inline void model_find_cause(const model_result *result, model_cause *cause) { tt_find_cause(NULL, result->outputs, cause); }

static inline bool model_alarm_push(model_alarm *alarm, const model_result *result) { return tt_push_alarm(alarm, model_anomaly_score(result)); }

#endif
#if TT_HAS_CLASSES
static inline const char *model_class_name(int class_index)
{
    switch (class_index) {
#include "names.h"
    default: return "?";
    }
}

static inline int32_t model_score(const model_result *result, int class_index)
{
    return class_index >= 0 && class_index < tt_head_in(result).classes ? tt_score(tt_head_in(result), result->outputs, class_index) : 0;
}

static inline uint32_t model_margin(const model_result *result)
{
    return result->class_index >= 0 ? tt_margin(tt_head_in(result), result->outputs, result->class_index) : 0;
}

static inline void model_probabilities(const model_result *result, uint16_t *probabilities)
{
#if defined(MODEL_LEARNER_EXAMPLES)
    const int count = MODEL_LEARNER_CLASSES;
#else
    const int count = MODEL_CLASSES;
#endif
    (void)tt_probabilities(NULL, tt_head_in(result), result->outputs, result->class_index, probabilities, count);
}

static inline uint16_t model_confidence(const model_result *result)
{
    return tt_probabilities(NULL, tt_head_in(result), result->outputs, result->class_index, NULL, 0);
}

#else
#if TT_HAS_ANOMALY
static inline float model_value(const model_result *result) { return tt_value(NULL, result->outputs); }

#else
static inline float model_value(const model_result *result)
{
    return result->is_answered ? tt_value(NULL, result->outputs) : tt_float(UINT32_C(0x7FC00000));
}

#endif
#endif
/* The reverse of `tt_report`, but for the outputs. */
TT_INLINE void tt_recover(const model_result *result, tt_answer *answer)
{
    answer->unknown = result->unknown;
    answer->out_of_range = result->out_of_range;
    answer->idle = tt_was_idle(result);
#if TT_HAS_CLASSES
    answer->class_index = result->class_index;
#else
    answer->class_index = result->is_answered ? 0 : TT_UNKNOWN;
#endif
}

#if TT_HAS_LEARNER
#include "learner.h"
#endif

TT_APART bool tt_self_test_baked(void)
{
    int32_t work[TT_WORK];
    return tt_self_test(NULL, work);
}

static inline bool model_self_test(void) { return tt_self_test_baked(); }

/* Completes an outcome from the verifier's result. */
static inline void tt_review(model_verifier *verifier, tt_outcome *outcome)
{
    model_result *const result = &verifier->result;
    tt_recover(result, &outcome->answer);
    outcome->answer.outputs = result->outputs;
#if TT_HAS_EVENTS
    model_event event;
    if (model_events_push(&verifier->events, result, &event)) {
        outcome->event = event.class_index;
        outcome->confidence = event.confidence;
    }
#endif
}

static inline int tt_take(void *self, const void *readings, bool are_floats, tt_outcome *outcome)
{
    model_verifier *const verifier = (model_verifier *)self;
    model_result *const result = &verifier->result;
    if (!readings) {
#if TT_HAS_WINDOW
        model_reset(&verifier->stream);
#endif
#if TT_HAS_EVENTS
        model_events_reset(&verifier->events);
#endif
        return TT_WAITING;
    }
    const float *const floats = (const float *)readings;
    const int32_t *const integers = (const int32_t *)readings;
#if TT_HAS_WINDOW
    model_stream *const stream = &verifier->stream;
    const int status = are_floats ? model_push(stream, floats, result) : model_push_i32(stream, integers, result);
    if (status != TT_READY) return status;
#else
    if (!(are_floats ? model_run(floats, result) : model_run_i32(integers, result))) return TT_INVALID;
#endif
    tt_review(verifier, outcome);
    return TT_READY;
}

static inline void model_verify(model_verifier *verifier, uint8_t received, void (*transmit)(uint8_t octet))
{
    const tt_server server = {verifier, tt_take, transmit, verifier->request, sizeof verifier->request / 4, NULL};
    tt_serve(NULL, &verifier->link, &server, received);
}

#endif
