/* Runs any tinytwin model from its bytes, with the same bits out as on the workstation. Compile tinytwin.c
 * with your firmware. Nothing here allocates: you give each function its buffers. docs/c.md has examples. */
#ifndef TINYTWIN_H
#define TINYTWIN_H

#include "features/cursor.h"
#include "format/fields.h"
#include "head/burst.h"
#include "head/cause.h"
#include "verify/link.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TINYTWIN_CERTAIN 65535u /* a probability of 1 */
#define TINYTWIN_UNKNOWN (-3) /* in place of a class: the input is out of range */
#define TINYTWIN_OVERRUN (-2) /* an inbox lost windows */
#define TINYTWIN_INVALID (-1) /* a reading was NaN or infinite, or their count was wrong */
#define TINYTWIN_WAITING 0
#define TINYTWIN_READY 1

typedef enum {
    TINYTWIN_OK,
    TINYTWIN_BLANK, /* erased or unwritten flash */
    TINYTWIN_BAD_MAGIC,
    TINYTWIN_UNKNOWN_VERSION,
    TINYTWIN_TRUNCATED,
    TINYTWIN_BAD_CHECKSUM,
    TINYTWIN_UNKNOWN_SECTION,
    TINYTWIN_INCONSISTENT,
    TINYTWIN_MISALIGNED, /* the bytes must start at a multiple of 4 */
    TINYTWIN_DISABLED, /* a TINYTWIN_WITHOUT_... macro left out code that the model needs */
    TINYTWIN_BUFFER_TOO_SMALL,
    TINYTWIN_NO_WINDOW,
    TINYTWIN_NO_EVENTS,
    TINYTWIN_OTHER_MODEL, /* a learner's stored block belongs to another model */
    TINYTWIN_CANNOT_LEARN,
    TINYTWIN_NO_SUCH_CLASS
} tinytwin_error;

/* What went wrong, in a few words. */
const char *tinytwin_error_text(tinytwin_error error);

/* A checked view of a model's bytes, and its work buffer. The fields are private. */
typedef struct {
    tt_model fields;
    int32_t *work;
} tinytwin_model;

/* Checks a model. Bytes after its end are ignored, so a whole flash slot can be passed. The bytes and `work` must
 * outlive it. After an error, only `tinytwin_work_len` may be called, and only on TINYTWIN_BUFFER_TOO_SMALL. */
tinytwin_error tinytwin_load(tinytwin_model *model, const void *bytes, size_t size, int32_t *work, size_t work_len);

/* Whether this compiler and chip compute what the workstation did. Call it once, after loading. */
bool tinytwin_self_test(const tinytwin_model *model);

size_t tinytwin_work_len(const tinytwin_model *model); /* never more than `tinytwin inspect` says */
size_t tinytwin_features(const tinytwin_model *model); /* readings in a row, or in a whole window */
size_t tinytwin_channels(const tinytwin_model *model); /* readings in a sample; this and the next three are 0 for rows */
size_t tinytwin_window(const tinytwin_model *model); /* samples in a window */
size_t tinytwin_hop(const tinytwin_model *model); /* samples from one prediction to the next */
size_t tinytwin_stream_len(const tinytwin_model *model); /* readings that a stream keeps */
int tinytwin_classes(const tinytwin_model *model); /* 0 unless it is a classifier */
int tinytwin_background(const tinytwin_model *model); /* the class of "nothing happens"; -1 unless it finds events */
float tinytwin_unit(const tinytwin_model *model); /* what one step of an output is worth */
uint32_t tinytwin_checksum(const tinytwin_model *model);

/* Copies as much of a class's label as fits, in UTF-8 with a zero after it, and returns `name`. The label is "?"
 * if there is no such class. */
char *tinytwin_class_name(const tinytwin_model *model, int class_index, char *name, size_t size);

typedef struct {
    int class_index; /* the class with the best score, TINYTWIN_UNKNOWN or TINYTWIN_INVALID */
    int16_t out_of_range; /* a channel that is far outside the training data, which leaves no answer; otherwise -1 */
    bool unknown; /* the input is unlike the training data. This finer test also flags about 1% of good input */
    bool idle; /* the window was so still that no features were computed */
    bool is_twin; /* whether each score comes from two outputs */
    int classes; /* those that it has scores for */
    size_t output_count;
    int32_t *outputs; /* in the work buffer, until the model next runs */
} tinytwin_result;

/* Answers `count` raw readings. False if that is not `tinytwin_features`, or if one is NaN or infinite. */
bool tinytwin_run(const tinytwin_model *model, const float *features, size_t count, tinytwin_result *result);
bool tinytwin_run_i16(const tinytwin_model *model, const int16_t *features, size_t count, tinytwin_result *result);
bool tinytwin_run_u16(const tinytwin_model *model, const uint16_t *features, size_t count, tinytwin_result *result);
bool tinytwin_run_i32(const tinytwin_model *model, const int32_t *features, size_t count, tinytwin_result *result);

/* A class's score. The largest wins. */
int32_t tinytwin_score(const tinytwin_model *model, const tinytwin_result *result, int class_index);

/* How far the best score is ahead of the next. */
uint32_t tinytwin_margin(const tinytwin_model *model, const tinytwin_result *result);

/* Writes a probability for each of the result's classes; they add up to TINYTWIN_CERTAIN, or are 0 if it has no class.
 * False if `room` is too little. */
bool tinytwin_probabilities(const tinytwin_model *model, const tinytwin_result *result, uint16_t *probabilities, size_t room);

/* The predicted class's probability. */
uint16_t tinytwin_confidence(const tinytwin_model *model, const tinytwin_result *result);

/* A regression model's estimate, or an anomaly model's score with the threshold at 1. It is NaN for a classifier,
 * and for an estimate whose readings were refused or out of range. */
float tinytwin_value(const tinytwin_model *model, const tinytwin_result *result);

#define TINYTWIN_THRESHOLD 1024u /* the score above which input is an anomaly */

enum {
    TINYTWIN_MEASURE_LEVEL, /* a table's reading, or the mean of a window */
    TINYTWIN_MEASURE_SPREAD, /* how widely the samples vary */
    TINYTWIN_MEASURE_MINIMUM,
    TINYTWIN_MEASURE_MAXIMUM,
    TINYTWIN_MEASURE_PACE, /* how fast they vary */
    TINYTWIN_MEASURE_BAND /* the energy between two frequencies */
};

typedef tt_cause tinytwin_cause;
typedef tt_alarm tinytwin_alarm;

bool tinytwin_finds_anomalies(const tinytwin_model *model);

/* How far the input is from the nearest normal pattern; 0 unless the model finds anomalies. Readings that were
 * refused have the highest score. */
uint32_t tinytwin_anomaly_score(const tinytwin_model *model, const tinytwin_result *result);

/* Whether that is above TINYTWIN_THRESHOLD. */
bool tinytwin_is_anomaly(const tinytwin_model *model, const tinytwin_result *result);

/* Says what adds most to the score. False unless the model finds anomalies. */
bool tinytwin_find_cause(const tinytwin_model *model, const tinytwin_result *result, tinytwin_cause *cause);

/* Takes each result in order, and says whether the alarm is on. One normal result ends it. */
bool tinytwin_alarm_push(tinytwin_alarm *alarm, const tinytwin_model *model, const tinytwin_result *result);

/* The latest window of samples. The fields are private. */
typedef struct {
    const tinytwin_model *model;
    int16_t *samples;
    tt_cursor cursor;
} tinytwin_stream;

/* `samples` needs room for `tinytwin_stream_len` readings. Start again after loading another model. */
tinytwin_error tinytwin_stream_start(tinytwin_stream *stream, const tinytwin_model *model, int16_t *samples, size_t room);

/* Takes one reading of each channel. Returns TINYTWIN_READY, and fills `result`, once the first window is full
 * and then after every hop; otherwise TINYTWIN_WAITING, or TINYTWIN_INVALID for a refused sample. An anomaly model
 * then fills `result` with an anomaly. */
int tinytwin_push(tinytwin_stream *stream, const float *sample, size_t count, tinytwin_result *result);
int tinytwin_push_i16(tinytwin_stream *stream, const int16_t *sample, size_t count, tinytwin_result *result);
int tinytwin_push_u16(tinytwin_stream *stream, const uint16_t *sample, size_t count, tinytwin_result *result);
int tinytwin_push_i32(tinytwin_stream *stream, const int32_t *sample, size_t count, tinytwin_result *result);

/* Each takes a block of `count` samples, as DMA delivers them, from the `*done`th on. It stops after a sample for which a
 * push does not return TINYTWIN_WAITING, and returns that. Start with `*done` at 0, and call it until that is `count`. */
int tinytwin_push_block(tinytwin_stream *stream, const float *block, size_t count, size_t *done, tinytwin_result *result);
int tinytwin_push_block_i16(tinytwin_stream *stream, const int16_t *block, size_t count, size_t *done, tinytwin_result *result);
int tinytwin_push_block_u16(tinytwin_stream *stream, const uint16_t *block, size_t count, size_t *done, tinytwin_result *result);
int tinytwin_push_block_i32(tinytwin_stream *stream, const int32_t *block, size_t count, size_t *done, tinytwin_result *result);

/* Empties a stream. Call it after a gap, or at the start of each triggered capture. */
void tinytwin_reset(tinytwin_stream *stream);

/* A stream that an interrupt handler fills while the main loop predicts. */
typedef struct {
    uint32_t lost; /* windows that got no answer. Polls add to it; the other fields are private */
    const tinytwin_model *model;
    volatile int16_t *samples;
    size_t size;
    tt_inbox state;
} tinytwin_inbox;

/* Room beyond `tinytwin_stream_len` is for the samples that come between a window's end and its answer. */
tinytwin_error tinytwin_inbox_start(tinytwin_inbox *inbox, const tinytwin_model *model, int16_t *samples, size_t room);

/* For the handler. These never predict or wait, and return TINYTWIN_READY if the sample ends a window. */
int tinytwin_inbox_push(tinytwin_inbox *inbox, const float *sample, size_t count);
int tinytwin_inbox_push_i16(tinytwin_inbox *inbox, const int16_t *sample, size_t count);
int tinytwin_inbox_push_u16(tinytwin_inbox *inbox, const uint16_t *sample, size_t count);
int tinytwin_inbox_push_i32(tinytwin_inbox *inbox, const int32_t *sample, size_t count);

/* Each takes a block of `count` samples, and returns TINYTWIN_READY if a window ends among them. After a refused sample
 * it takes no more. */
int tinytwin_inbox_push_block(tinytwin_inbox *inbox, const float *block, size_t count);
int tinytwin_inbox_push_block_i16(tinytwin_inbox *inbox, const int16_t *block, size_t count);
int tinytwin_inbox_push_block_u16(tinytwin_inbox *inbox, const uint16_t *block, size_t count);
int tinytwin_inbox_push_block_i32(tinytwin_inbox *inbox, const int32_t *block, size_t count);

/* Starts a new window. Call it where the pushes are made. */
void tinytwin_inbox_reset(tinytwin_inbox *inbox);

/* For the main loop. Returns TINYTWIN_READY, and fills `result`, if there is a new window; otherwise
 * TINYTWIN_WAITING. TINYTWIN_OVERRUN says that it came too late for some windows: carry on polling. */
int tinytwin_inbox_poll(tinytwin_inbox *inbox, tinytwin_result *result);

typedef struct {
    int class_index; /* never the background */
    uint16_t confidence; /* its mean probability while it lasted, out of TINYTWIN_CERTAIN */
} tinytwin_event;

typedef tt_tally tinytwin_tally;

/* What the answers so far have shown. The fields are private. */
typedef struct {
    const tinytwin_model *model;
    tinytwin_tally *tallies;
    tt_burst burst;
} tinytwin_events;

/* `tallies` needs room for one for each class. */
tinytwin_error tinytwin_events_start(tinytwin_events *events, const tinytwin_model *model, tinytwin_tally *tallies, size_t room);

/* Takes each result of a stream or an inbox, in order. Returns true, and fills `event`, once for each event. */
bool tinytwin_events_push(tinytwin_events *events, const tinytwin_result *result, tinytwin_event *event);

/* Forgets the answers so far. Call it when the stream is reset. */
void tinytwin_events_reset(tinytwin_events *events);

/* The evidence that an event needs, in sixteenths of an answer that is certain. It starts as the model's own, and may be
 * moved at any time. A higher one gives fewer false alarms and more misses. 0 counts as 1. */
uint16_t tinytwin_events_threshold(const tinytwin_events *events);
void tinytwin_events_set_threshold(tinytwin_events *events, uint16_t threshold);

/* The examples that the device was shown. The fields are private. */
typedef struct {
    const tinytwin_model *model;
    uint8_t *memory;
    size_t capacity;
    int32_t *scores;
    int classes;
} tinytwin_learner;

/* `memory` holds the examples. `scores` needs room for the model's classes and any spare ones, or 3 for an anomaly
 * model. `tinytwin inspect` gives both sizes. The model must be an integer one, of classes or anomalies. */
tinytwin_error tinytwin_learner_start(tinytwin_learner *learner, const tinytwin_model *model, uint8_t *memory, size_t bytes,
                                      int32_t *scores, size_t room);

/* Takes the input of the model's latest result, not an adapted one, as an example of a class. For an anomaly model,
 * class 0 means "normal here". A full learner replaces the example that is most like a later one of its class. */
tinytwin_error tinytwin_learn(tinytwin_learner *learner, const tinytwin_result *result, int class_index);

/* Writes the model's latest result with the examples taken into account. Its outputs may be in `scores`. */
void tinytwin_adapt(const tinytwin_learner *learner, const tinytwin_result *result, tinytwin_result *adapted);

/* Forgets the examples of one class, or all of them. */
void tinytwin_forget(tinytwin_learner *learner, int class_index);
void tinytwin_learner_reset(tinytwin_learner *learner);

/* The number of examples that it holds. */
size_t tinytwin_learner_examples(const tinytwin_learner *learner);

/* What it has learnt, as `*size` bytes with a checksum, for firmware to store. */
const uint8_t *tinytwin_learner_block(tinytwin_learner *learner, size_t *size);

/* Takes the examples of a stored block, whose end may come before `size`. After an error nothing has changed. */
tinytwin_error tinytwin_learner_restore(tinytwin_learner *learner, const void *block, size_t size);

/* What it takes to answer `tinytwin verify`. The fields are private. */
typedef struct {
    const tinytwin_model *model;
    tinytwin_stream *stream;
    tinytwin_events *events;
    uint32_t *request;
    size_t room;
    tt_link link;
} tinytwin_verifier;

/* `stream` and `events` are null if the model has no use for them. `request` needs room for two words more than
 * the readings in a row or a sample. */
tinytwin_error tinytwin_verifier_start(tinytwin_verifier *verifier, const tinytwin_model *model, tinytwin_stream *stream,
                                       tinytwin_events *events, uint32_t *request, size_t room);

/* Takes each byte that the serial port receives, and gives `transmit` each byte of the replies. */
void tinytwin_verify(tinytwin_verifier *verifier, uint8_t received, void (*transmit)(uint8_t octet));

#ifdef __cplusplus
}
#endif

#endif
