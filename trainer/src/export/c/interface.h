/* A tinytwin model and the code that runs it, in C99 or C++. Written by tinytwin $version$:
 * export the model again rather than editing this file.
 *
 * It needs no heap, no doubles and no other file, and gives the same bits as the workstation.
 * Its tables take $table_bytes$ bytes of flash, and a prediction's arrays $stack_bytes$ bytes of stack.
 */
#ifndef TINYTWIN_MODEL_$checksum$
#define TINYTWIN_MODEL_$checksum$

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

@if window
#define MODEL_CHANNELS $channels$ /* readings in a sample */
#define MODEL_WINDOW $length$ /* samples in a window */
#define MODEL_HOP $hop$ /* samples from one prediction to the next */
#define MODEL_FEATURES $features$ /* readings in a window, sample after sample */
@else
#define MODEL_FEATURES $features$ /* readings in an input */
@end
@if classifier
#define MODEL_CLASSES $classes$
#define MODEL_CERTAIN 65535u /* a probability of 1 */
@end
#define MODEL_OUTPUTS $outputs$
#define MODEL_UNIT $unit$ /* what one step of an output is worth */
#define MODEL_CHECKSUM UINT32_C(0x$checksum$) /* the model file's */
#define MODEL_INVALID (-1) /* a reading was NaN or infinite */
@if window
#define MODEL_WAITING 0
#define MODEL_READY 1
#define MODEL_OVERRUN (-2) /* an inbox lost windows */
#ifndef MODEL_INBOX_SLACK
#define MODEL_INBOX_SLACK $slack$ /* samples that may come between a window's end and its answer */
#endif
@end

@if named_columns
/* Where each of the training data's columns goes. */
enum {
$column_constants$
};

@end
@if classifier
enum {
$class_constants$
};

@end
typedef struct {
@if classifier
    int class_index; /* the class with the best score */
@end
    bool unknown; /* the input is far from everything seen in training */
@if events
    bool idle; /* the window was so still that no features were computed */
@end
    int32_t outputs[MODEL_OUTPUTS];
} model_result;

@if classifier
/* The class of MODEL_FEATURES raw readings, or MODEL_INVALID. */
@else
/* The estimate for MODEL_FEATURES raw readings, or NaN if one is not finite. */
@end
static inline $answer$ model_predict(const float *features);
static inline $answer$ model_predict_i16(const int16_t *features);
static inline $answer$ model_predict_u16(const uint16_t *features);
static inline $answer$ model_predict_i32(const int32_t *features);

/* The whole answer. False if a reading is NaN or infinite. */
static inline bool model_run(const float *features, model_result *result);
static inline bool model_run_i16(const int16_t *features, model_result *result);
static inline bool model_run_u16(const uint16_t *features, model_result *result);
static inline bool model_run_i32(const int32_t *features, model_result *result);

@if window
/* Private. A stream keeps some of the channels, and the mean of each block of samples: a frame. */
#define MODEL_TT_KEPT $kept_channels$
#define MODEL_TT_STRIDE $stride$u /* one sample in so many is read */
#define MODEL_TT_HALVINGS $halvings$ /* and 2 to this power of those are averaged */
#define MODEL_TT_BLOCK (MODEL_TT_STRIDE << MODEL_TT_HALVINGS)
#define MODEL_TT_LENGTH $kept_length$
#define MODEL_TT_SAMPLES $stream_len$u
#define MODEL_TT_SLACK (((MODEL_INBOX_SLACK) + 2 * MODEL_TT_BLOCK - 2) / MODEL_TT_BLOCK)
#define MODEL_TT_INBOX (MODEL_TT_SAMPLES + MODEL_TT_SLACK * MODEL_TT_KEPT)

typedef struct {
    size_t at; /* the frame that the next sample goes to */
    uint16_t wait; /* samples to read until a window ends, or 0 before the first */
    uint8_t gap; /* samples to skip before the next that is read */
    bool begun; /* whether that frame already holds a sample */
} model_tt_cursor;

/* The latest window of samples. One that is all zeros, as a static variable is, is empty. */
typedef struct {
    model_tt_cursor cursor;
    int16_t samples[MODEL_TT_SAMPLES];
} model_stream;

/* Takes MODEL_CHANNELS readings. Returns MODEL_READY, and fills `result`, once the first window is
 * full and then after every hop; otherwise MODEL_WAITING, or MODEL_INVALID for a refused sample. */
static inline int model_push(model_stream *stream, const float *sample, model_result *result);
static inline int model_push_i16(model_stream *stream, const int16_t *sample, model_result *result);
static inline int model_push_u16(model_stream *stream, const uint16_t *sample, model_result *result);
static inline int model_push_i32(model_stream *stream, const int32_t *sample, model_result *result);

/* Empties a stream. Call it after a gap, or at the start of each triggered capture. */
static inline void model_reset(model_stream *stream);

/* A stream that an interrupt handler fills while the main loop predicts. All zeros is empty. */
typedef struct {
    uint32_t lost; /* windows that got no answer. Polls add to it; the other fields are private */
    uint32_t seen; /* `windows` at the last one that was answered or lost */
    volatile uint32_t windows; /* twice those that have ended, and odd while the next two change */
    volatile uint32_t frames_at_end;
    volatile size_t end;
    volatile uint32_t frames; /* those begun */
    model_tt_cursor cursor;
    volatile int16_t samples[MODEL_TT_INBOX];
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

@end
@if events
#define MODEL_BACKGROUND $background$ /* the class that means "nothing happens" */

typedef struct {
    int class_index; /* never MODEL_BACKGROUND */
    uint16_t confidence; /* its mean probability while it lasted, out of MODEL_CERTAIN */
} model_event;

/* What the answers so far have shown. All zeros is a fresh start; the fields are private. */
typedef struct {
    uint32_t evidence[MODEL_CLASSES];
    uint16_t smooth[MODEL_CLASSES], hops, resting;
    bool answered;
} model_events;

/* Takes each result of a stream or an inbox, in order. Returns true, and fills `event`, once for each event. */
static inline bool model_events_push(model_events *events, const model_result *result, model_event *event);

/* Forgets the answers so far. Call it when the stream is reset. */
static inline void model_events_reset(model_events *events);

@end
@if classifier
/* A class's label in UTF-8, or "?" if there is no such class. */
static inline const char *model_class_name(int class_index);

/* A class's score. The largest wins. */
static inline int32_t model_score(const model_result *result, int class_index);

/* How far the best score is ahead of the next. */
static inline uint32_t model_margin(const model_result *result);

/* Writes MODEL_CLASSES probabilities, which add up to MODEL_CERTAIN. */
static inline void model_probabilities(const model_result *result, uint16_t *probabilities);

/* The predicted class's probability. */
static inline uint16_t model_confidence(const model_result *result);
@else
/* The estimate. */
static inline float model_value(const model_result *result);
@end

/* Whether this compiler and chip compute what the workstation did. Call it once, at boot. */
static inline bool model_self_test(void);

/* ---- The implementation. Names with "tt" in them are private. ---- */
