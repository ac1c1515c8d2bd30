/* The functions of an exported header. The export puts the header's name at the start of each, writes
 * `constants.h`, `values.h`, `names.h` and `model.h`, and joins the files that are included into one. */
#ifndef TT_BAKED_INTERFACE_H
#define TT_BAKED_INTERFACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "constants.h"

#define MODEL_INVALID (-1) /* a reading was NaN or infinite */
#define MODEL_UNKNOWN (-3) /* in place of a class: the input is out of range */
#if TT_HAS_WINDOW
#define MODEL_WAITING 0
#define MODEL_READY 1
#define MODEL_OVERRUN (-2) /* an inbox lost windows */
#ifndef MODEL_INBOX_SLACK /* samples that may come between a window's end and its answer */
#define MODEL_INBOX_SLACK (MODEL_HOP < MODEL_WINDOW ? MODEL_HOP : MODEL_WINDOW)
#endif
#endif
#if TT_HAS_CLASSES
#define MODEL_CERTAIN 65535u /* a probability of 1 */
#endif

/* The model's fields, which are private. */
#include "values.h"

#if TT_HAS_LEARNER
/* To learn on the device, define MODEL_LEARNER_EXAMPLES before including this file: the most examples to hold.
 * MODEL_LEARNER_CLASSES may then leave room for classes that the model does not have. */
#define TT_RESULTS (TT_IS_has_learnt ? TT_IS_room : MODEL_OUTPUTS)
#if defined(MODEL_LEARNER_EXAMPLES) && !defined(MODEL_LEARNER_CLASSES)
#define MODEL_LEARNER_CLASSES (TT_IS_classes > 0 ? TT_IS_classes : 1)
#endif

#else
#if defined(MODEL_LEARNER_EXAMPLES)
#error "only an integer model of classes or anomalies can learn"
#endif

#endif
typedef struct {
#if TT_HAS_CLASSES
    int class_index; /* the class with the best score, MODEL_UNKNOWN or MODEL_INVALID */
#else
    bool is_answered; /* the readings were neither refused nor out of range */
#endif
    bool unknown; /* the input is unlike the training data. This finer test also flags about 1% of good input */
#if TT_HAS_EVENTS
    bool idle; /* the window was so still that no features were computed */
#endif
    int16_t out_of_range; /* a channel that is far outside the training data, which leaves no answer; otherwise -1 */
#if TT_HAS_LEARNER
#if defined(MODEL_LEARNER_EXAMPLES)
    int32_t outputs[(int)TT_IS_room > (MODEL_LEARNER_CLASSES) ? (int)TT_IS_room : (MODEL_LEARNER_CLASSES)];
    int adapted_classes; /* those that an adapted result has scores for; otherwise 0, or negative if it is invalid */
    uint8_t point[TT_IS_dims]; /* the input as an example would hold it */
#else
    int32_t outputs[TT_RESULTS];
#endif
#else
    int32_t outputs[MODEL_OUTPUTS];
#endif
} model_result;

#if TT_HAS_CLASSES
/* The class of MODEL_FEATURES raw readings; MODEL_UNKNOWN if they are out of range, or MODEL_INVALID. */
static inline int model_predict(const float *features);
static inline int model_predict_i16(const int16_t *features);
static inline int model_predict_u16(const uint16_t *features);
static inline int model_predict_i32(const int32_t *features);
#else
/* `model_value` of MODEL_FEATURES raw readings. */
static inline float model_predict(const float *features);
static inline float model_predict_i16(const int16_t *features);
static inline float model_predict_u16(const uint16_t *features);
static inline float model_predict_i32(const int32_t *features);
#endif

/* The whole answer. False if a reading is NaN or infinite. */
static inline bool model_run(const float *features, model_result *result);
static inline bool model_run_i16(const int16_t *features, model_result *result);
static inline bool model_run_u16(const uint16_t *features, model_result *result);
static inline bool model_run_i32(const int32_t *features, model_result *result);

#if TT_HAS_WINDOW
#include "../features/cursor.h"

#define TT_SAMPLES (TT_IS_kept_length * TT_IS_kept_channels)
#define TT_PER_FRAME (TT_IS_stride << TT_IS_halvings)
#define TT_INBOX (TT_SAMPLES + ((MODEL_INBOX_SLACK) + 2 * TT_PER_FRAME - 2) / TT_PER_FRAME * TT_IS_kept_channels)

/* The latest window of samples. One that is all zeros, as a static variable is, is empty. */
typedef struct {
    tt_cursor cursor;
    int16_t samples[TT_SAMPLES];
} model_stream;

/* Takes MODEL_CHANNELS readings. Returns MODEL_READY, and fills `result`, once the first window is
 * full and then after every hop; otherwise MODEL_WAITING, or MODEL_INVALID for a refused sample.
 * An anomaly model then fills `result` with an anomaly. */
static inline int model_push(model_stream *stream, const float *sample, model_result *result);
static inline int model_push_i16(model_stream *stream, const int16_t *sample, model_result *result);
static inline int model_push_u16(model_stream *stream, const uint16_t *sample, model_result *result);
static inline int model_push_i32(model_stream *stream, const int32_t *sample, model_result *result);

/* Empties a stream. Call it after a gap, or at the start of each triggered capture. */
static inline void model_reset(model_stream *stream);

/* A stream that an interrupt handler fills while the main loop predicts. All zeros is empty. */
typedef struct {
    uint32_t lost; /* windows that got no answer. Polls add to it; the other fields are private */
    tt_inbox state;
    volatile int16_t samples[TT_INBOX];
} model_inbox;

/* For the handler. Takes MODEL_CHANNELS readings, and never predicts or waits. Returns MODEL_READY
 * if they end a window; otherwise MODEL_WAITING, or MODEL_INVALID for a refused sample. */
static inline int model_inbox_push(model_inbox *inbox, const float *sample);
static inline int model_inbox_push_i16(model_inbox *inbox, const int16_t *sample);
static inline int model_inbox_push_u16(model_inbox *inbox, const uint16_t *sample);
static inline int model_inbox_push_i32(model_inbox *inbox, const int32_t *sample);

/* Starts a new window. Call it where the pushes are made. */
static inline void model_inbox_reset(model_inbox *inbox);

/* For the main loop. Returns MODEL_READY, and fills `result`, if there is a new window; otherwise
 * MODEL_WAITING. MODEL_OVERRUN says that it came too late for some windows: carry on polling. */
static inline int model_inbox_poll(model_inbox *inbox, model_result *result);

#endif
#if TT_HAS_EVENTS
#include "../head/burst.h"

typedef struct {
    int class_index; /* never MODEL_BACKGROUND */
    uint16_t confidence; /* its mean probability while it lasted, out of MODEL_CERTAIN */
} model_event;

/* What the answers so far have shown. All zeros is a fresh start; the fields are private. */
typedef struct {
    tt_tally tallies[MODEL_CLASSES];
    tt_burst burst;
} model_events;

/* Takes each result of a stream or an inbox, in order. Returns true, and fills `event`, once for each event. */
static inline bool model_events_push(model_events *events, const model_result *result, model_event *event);

/* Forgets the answers so far. Call it when the stream is reset. */
static inline void model_events_reset(model_events *events);

#endif
#if TT_HAS_ANOMALY
#include "../head/cause.h"

#define MODEL_THRESHOLD 1024u /* the score above which input is an anomaly */

enum {
    MODEL_MEASURE_LEVEL, /* a table's reading, or the mean of a window */
    MODEL_MEASURE_SPREAD, /* how widely the samples vary */
    MODEL_MEASURE_MINIMUM,
    MODEL_MEASURE_MAXIMUM,
    MODEL_MEASURE_PACE, /* how fast they vary */
    MODEL_MEASURE_BAND /* the energy between two frequencies */
};

typedef tt_cause model_cause;
typedef tt_alarm model_alarm;

/* How far the input is from the nearest normal pattern. `model_value` is the same, with the threshold at 1.
 * Readings that were refused have the highest score. */
static inline uint32_t model_anomaly_score(const model_result *result);

/* Whether that is above MODEL_THRESHOLD. */
static inline bool model_is_anomaly(const model_result *result);

/* Says what adds most to the score. */
static inline void model_find_cause(const model_result *result, model_cause *cause);

/* Takes each result in order, and says whether the alarm is on. One normal result ends it. */
static inline bool model_alarm_push(model_alarm *alarm, const model_result *result);

#endif
#if TT_HAS_CLASSES
/* A class's label in UTF-8, or "?" if there is no such class. */
static inline const char *model_class_name(int class_index);

/* A class's score. The largest wins. */
static inline int32_t model_score(const model_result *result, int class_index);

/* How far the best score is ahead of the next. */
static inline uint32_t model_margin(const model_result *result);

/* Writes MODEL_CLASSES probabilities, or with a learner MODEL_LEARNER_CLASSES. They add up to MODEL_CERTAIN,
 * or are 0 if the result has no class. */
static inline void model_probabilities(const model_result *result, uint16_t *probabilities);

/* The predicted class's probability. */
static inline uint16_t model_confidence(const model_result *result);
#else
#if TT_HAS_ANOMALY
/* The score, with the threshold at 1. */
#else
/* The estimate, or NaN if the readings were refused or out of range. */
#endif
static inline float model_value(const model_result *result);
#endif

#if TT_HAS_LEARNER
#if defined(MODEL_LEARNER_EXAMPLES)
#define MODEL_LEARNER_BYTES (12 + (MODEL_LEARNER_EXAMPLES) * (TT_IS_dims + 6)) /* the most that a block takes */

/* The examples that the device was shown. All zeros is empty; the bytes are private. */
typedef struct {
    uint8_t bytes[MODEL_LEARNER_BYTES];
} model_learner;

/* Takes the input of one of the model's own results, not an adapted one, as an example of a class; for an anomaly
 * model, class 0 means "normal here". False if there is no room for that class, or the result is idle or invalid. */
static inline bool model_learn(model_learner *learner, const model_result *result, int class_index);

/* Writes the result with the examples taken into account. `adapted` may be `result` itself. */
static inline void model_adapt(const model_learner *learner, const model_result *result, model_result *adapted);

/* Forgets the examples of one class, or all of them. */
static inline void model_forget(model_learner *learner, int class_index);
static inline void model_learner_reset(model_learner *learner);

/* The number of examples that it holds. */
static inline size_t model_learner_examples(const model_learner *learner);

/* What it has learnt, as `*size` bytes with a checksum, for firmware to store. */
static inline const uint8_t *model_learner_block(model_learner *learner, size_t *size);

/* Takes the examples of a stored block. False, with no change, if that is blank, damaged, too large or another model's. */
static inline bool model_learner_restore(model_learner *learner, const void *block, size_t size);

#endif
#endif
/* Whether this compiler and chip compute what the workstation did. Call it once, at boot. */
static inline bool model_self_test(void);

#include "../verify/link.h"

/* What it takes to answer `tinytwin verify`. All zeros is a fresh start; the fields are private. */
typedef struct {
    tt_link link;
    model_result result;
#if TT_HAS_WINDOW
    uint32_t request[2 + (MODEL_CHANNELS + 15) / MODEL_CHANNELS * MODEL_CHANNELS];
    model_stream stream;
#else
    uint32_t request[2 + MODEL_FEATURES];
#endif
#if TT_HAS_EVENTS
    model_events events;
#endif
} model_verifier;

/* Takes each byte that the serial port receives, and gives `transmit` each byte of the replies. */
static inline void model_verify(model_verifier *verifier, uint8_t received, void (*transmit)(uint8_t octet));

/* ---- The implementation. Names with "tt" in them are private. ---- */

#include "functions.h"

#endif
