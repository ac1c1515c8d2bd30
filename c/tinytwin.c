/* The functions of tinytwin.h. The files that it includes hold the runtime, which exported headers share. */
#include "tinytwin.h"

#include "format/load.h"
#include "self_test.h"
#include "verify/serve.h"

#if TT_HAS_WINDOW
#include "features/inbox.h"
#endif
#if TT_HAS_EVENTS
#include "head/events.h"
#endif
#if TT_HAS_ANOMALY
#include "head/anomaly.h"
#endif
#if TT_HAS_LEARNT
#include "adapt/block.h"
#endif

#if SIZE_MAX < UINT32_MAX || defined(__AVR__)
#error "loading a model takes 32-bit sizes; on this core, use a header from `tinytwin export --format c`"
#endif

const char *tinytwin_error_text(tinytwin_error error)
{
    switch (error) {
    case TINYTWIN_OK: return "no error";
    case TINYTWIN_BLANK: return "no model: the bytes are blank";
    case TINYTWIN_BAD_MAGIC: return "not a tinytwin model";
    case TINYTWIN_UNKNOWN_VERSION: return "the model has a newer format; upgrade tinytwin";
    case TINYTWIN_TRUNCATED: return "the model is cut short";
    case TINYTWIN_BAD_CHECKSUM: return "the model is corrupted: its checksum does not match";
    case TINYTWIN_UNKNOWN_SECTION: return "the model has a section that this release does not know; upgrade tinytwin";
    case TINYTWIN_INCONSISTENT: return "the model's lengths or ranges are inconsistent";
    case TINYTWIN_MISALIGNED: return "the model is not aligned to 4 bytes";
    case TINYTWIN_DISABLED: return "the model needs code that a TINYTWIN_WITHOUT_ macro leaves out";
    case TINYTWIN_BUFFER_TOO_SMALL: return "a buffer is too short for this model";
    case TINYTWIN_NO_WINDOW: return "the model was not trained on windows of samples";
    case TINYTWIN_NO_EVENTS: return "the model was not trained to find events";
    case TINYTWIN_OTHER_MODEL: return "the examples were learnt by another model";
    case TINYTWIN_CANNOT_LEARN: return "only an integer model of classes or anomalies can learn, and not from an idle window";
    case TINYTWIN_NO_SUCH_CLASS: return "the learner has no room for that class";
    }
    return "?";
}

/* Firmware without a C library has no `memset`, which a compiler may call for an initialiser. */
static void tt_clear(volatile void *object, size_t size)
{
    while (size > 0) ((volatile uint8_t *)object)[--size] = 0;
}

static size_t tt_work_len(const tt_model *model) { return TT_WORK_LEN(TT) + TT(whole); }

tinytwin_error tinytwin_load(tinytwin_model *model, const void *bytes, size_t size, int32_t *work, size_t work_len)
{
    const tt_span file = {(const uint8_t *)bytes, size};
    tt_parts parts;
    tt_clear(&parts, sizeof parts);
    tt_clear(model, sizeof *model);
    model->work = work;
    const tinytwin_error error = tt_load(&model->fields, &parts, file);
    return error == TINYTWIN_OK && work_len < tt_work_len(&model->fields) ? TINYTWIN_BUFFER_TOO_SMALL : error;
}

bool tinytwin_self_test(const tinytwin_model *model) { return tt_self_test(&model->fields, model->work); }

size_t tinytwin_work_len(const tinytwin_model *model) { return tt_work_len(&model->fields); }
size_t tinytwin_features(const tinytwin_model *model) { return model->fields.readings; }
size_t tinytwin_channels(const tinytwin_model *model) { return model->fields.length != 0 ? model->fields.channels : 0; }
size_t tinytwin_window(const tinytwin_model *model) { return model->fields.length * TT_MAX(model->fields.frame, 1); }
size_t tinytwin_hop(const tinytwin_model *model) { return model->fields.hop * TT_MAX(model->fields.frame, 1); }
size_t tinytwin_stream_len(const tinytwin_model *model) { return model->fields.front + model->fields.kept_length * model->fields.kept_channels; }
int tinytwin_classes(const tinytwin_model *model) { return model->fields.classes; }
int tinytwin_background(const tinytwin_model *model) { return model->fields.has_events ? model->fields.background : -1; }
float tinytwin_unit(const tinytwin_model *model) { return tt_float(model->fields.unit); }
uint32_t tinytwin_checksum(const tinytwin_model *model) { return model->fields.checksum; }

char *tinytwin_class_name(const tinytwin_model *model, int class_index, char *name, size_t size)
{
    const tt_model *const fields = &model->fields;
    const bool is_new = class_index >= fields->own_classes, is_separated = is_new || tt_separators(fields) > 0;
    const uint8_t *const names = is_new ? fields->new_names : fields->names;
    size_t len = 0;
    if (size == 0) return name;
    if ((class_index < 0 || class_index >= fields->classes) && size > 1) name[len++] = '?';
    int owner = is_new ? fields->own_classes : 0;
    for (size_t at = 0; at < (is_new ? fields->new_names_len : fields->names_len); at++) {
        const uint8_t letter = names[at];
        if (owner == class_index && letter != 0 && len + 1 < size) name[len++] = (char)letter;
        if (letter == 0 || !is_separated) owner++;
    }
    name[len] = '\0';
    return name;
}

/* The outputs take the place of the sums. */
static void tt_prepare(const tt_model *model, int32_t *work, tt_answer *answer) { answer->outputs = work + TT_SUMS_AT(TT); }

static tt_head tt_head_in(const tinytwin_result *result)
{
    const tt_head head = {result->classes, result->is_twin};
    return head;
}

static void tt_recover(const tinytwin_result *result, tt_answer *answer)
{
    answer->class_index = result->class_index;
    answer->out_of_range = result->out_of_range;
    answer->unknown = result->unknown;
    answer->idle = result->idle;
    answer->outputs = result->outputs;
}

static void tt_report_as(const tt_model *model, tt_head head, const tt_answer *answer, tinytwin_result *result)
{
    result->classes = head.classes;
    result->is_twin = head.is_twin;
    result->output_count = tt_output_count(model, head);
    result->class_index = answer->class_index;
    result->out_of_range = answer->out_of_range;
    result->unknown = answer->unknown;
    result->idle = answer->idle;
    result->outputs = answer->outputs;
}

static void tt_report(const tt_model *model, const tt_answer *answer, tinytwin_result *result)
{
    tt_report_as(model, tt_head_of(model, answer->idle), answer, result);
}

TT_APART bool tt_report_refusal(const tinytwin_model *model, tinytwin_result *result)
{
    tt_answer answer;
    tt_prepare(&model->fields, model->work, &answer);
    tt_refuse(&model->fields, &answer);
    tt_report(&model->fields, &answer, result);
    return false;
}

TT_INLINE bool tt_run_loaded(const tinytwin_model *model, const void *features, tt_type type, size_t count, tinytwin_result *result)
{
    tt_answer answer;
    if (count != model->fields.readings) return tt_report_refusal(model, result);
    tt_prepare(&model->fields, model->work, &answer);
    const bool is_valid = tt_run(&model->fields, features, type, model->work, &answer);
    tt_report(&model->fields, &answer, result);
    return is_valid;
}

#define TT_ROW_FUNCTION(run, reading, type) \
    bool run(const tinytwin_model *model, const reading *features, size_t count, tinytwin_result *result) \
    { \
        return tt_run_loaded(model, features, type, count, result); \
    }

TT_ROW_FUNCTION(tinytwin_run, float, TT_F32)
TT_ROW_FUNCTION(tinytwin_run_i16, int16_t, TT_I16)
TT_ROW_FUNCTION(tinytwin_run_u16, uint16_t, TT_U16)
TT_ROW_FUNCTION(tinytwin_run_i32, int32_t, TT_I32)

int32_t tinytwin_score(const tinytwin_model *model, const tinytwin_result *result, int class_index)
{
    (void)model;
    return class_index >= 0 && class_index < result->classes ? tt_score(tt_head_in(result), result->outputs, class_index) : 0;
}

uint32_t tinytwin_margin(const tinytwin_model *model, const tinytwin_result *result)
{
    return model->fields.classes > 0 && result->class_index >= 0 ? tt_margin(tt_head_in(result), result->outputs, result->class_index) : 0;
}

bool tinytwin_probabilities(const tinytwin_model *model, const tinytwin_result *result, uint16_t *probabilities, size_t room)
{
    if (room < (size_t)result->classes) return false;
    (void)tt_probabilities(&model->fields, tt_head_in(result), result->outputs, result->class_index, probabilities, result->classes);
    return true;
}

uint16_t tinytwin_confidence(const tinytwin_model *model, const tinytwin_result *result)
{
    const int winner = result->classes > 0 ? result->class_index : TT_INVALID;
    return tt_probabilities(&model->fields, tt_head_in(result), result->outputs, winner, NULL, 0);
}

float tinytwin_value(const tinytwin_model *model, const tinytwin_result *result)
{
    const bool has_value = model->fields.head == TT_REGRESSION && (result->class_index >= 0 || model->fields.finds_anomalies);
    return has_value ? tt_value(&model->fields, result->outputs) : tt_float(UINT32_C(0x7FC00000));
}

#if TT_HAS_ANOMALY
bool tinytwin_finds_anomalies(const tinytwin_model *model) { return model->fields.finds_anomalies; }

uint32_t tinytwin_anomaly_score(const tinytwin_model *model, const tinytwin_result *result)
{
    return model->fields.finds_anomalies ? (uint32_t)result->outputs[0] : 0;
}

bool tinytwin_is_anomaly(const tinytwin_model *model, const tinytwin_result *result)
{
    return tinytwin_anomaly_score(model, result) > TINYTWIN_THRESHOLD;
}

bool tinytwin_find_cause(const tinytwin_model *model, const tinytwin_result *result, tinytwin_cause *cause)
{
    /* The outputs are in the work buffer, which a later call may have overwritten. */
    if (!model->fields.finds_anomalies || (uint32_t)result->outputs[1] >= model->fields.used) return false;
    tt_find_cause(&model->fields, result->outputs, cause);
    return true;
}

bool tinytwin_alarm_push(tinytwin_alarm *alarm, const tinytwin_model *model, const tinytwin_result *result)
{
    return tt_push_alarm(alarm, tinytwin_anomaly_score(model, result));
}
#endif

#if TT_HAS_WINDOW
static tinytwin_error tt_fits(const tinytwin_model *model, size_t room)
{
    if (model->fields.length == 0) return TINYTWIN_NO_WINDOW;
    return room < tinytwin_stream_len(model) ? TINYTWIN_BUFFER_TOO_SMALL : TINYTWIN_OK;
}

tinytwin_error tinytwin_stream_start(tinytwin_stream *stream, const tinytwin_model *model, int16_t *samples, size_t room)
{
    tt_clear(stream, sizeof *stream);
    stream->model = model;
    stream->samples = samples;
    return tt_fits(model, room);
}

tinytwin_error tinytwin_inbox_start(tinytwin_inbox *inbox, const tinytwin_model *model, int16_t *samples, size_t room)
{
    const tinytwin_error error = tt_fits(model, room);
    tt_clear(inbox, sizeof *inbox);
    inbox->model = model;
    inbox->samples = samples;
    if (error == TINYTWIN_OK) inbox->size = (room - model->fields.front) / model->fields.kept_channels * model->fields.kept_channels;
    return error;
}

TT_APART int tt_answer_stream(const tinytwin_stream *stream, tinytwin_result *result)
{
    const tinytwin_model *const model = stream->model;
    tt_answer answer;
    tt_prepare(&model->fields, model->work, &answer);
    tt_answer_ring(&model->fields, &stream->cursor, stream->samples, model->work, &answer);
    tt_report(&model->fields, &answer, result);
    return TT_READY;
}

#define TT_SAMPLE_FUNCTIONS(push, inbox_push, reading, type) \
    int push(tinytwin_stream *stream, const reading *sample, size_t count, tinytwin_result *result) \
    { \
        const tt_model *const model = &stream->model->fields; \
        const int status = count == model->channels ? tt_push(model, &stream->cursor, stream->samples, sample, type) : TT_INVALID; \
        if (status == TT_INVALID && model->finds_anomalies) (void)tt_report_refusal(stream->model, result); \
        return status == TT_READY ? tt_answer_stream(stream, result) : status; \
    } \
    int inbox_push(tinytwin_inbox *inbox, const reading *sample, size_t count) \
    { \
        const tt_model *const model = &inbox->model->fields; \
        return count == model->channels ? tt_inbox_push(model, &inbox->state, inbox->samples, inbox->size, sample, type) : TT_INVALID; \
    }

TT_SAMPLE_FUNCTIONS(tinytwin_push, tinytwin_inbox_push, float, TT_F32)
TT_SAMPLE_FUNCTIONS(tinytwin_push_i16, tinytwin_inbox_push_i16, int16_t, TT_I16)
TT_SAMPLE_FUNCTIONS(tinytwin_push_u16, tinytwin_inbox_push_u16, uint16_t, TT_U16)
TT_SAMPLE_FUNCTIONS(tinytwin_push_i32, tinytwin_inbox_push_i32, int32_t, TT_I32)

#define TT_BLOCK_FUNCTIONS(push_block, inbox_push_block, push, inbox_push, reading) \
    int push_block(tinytwin_stream *stream, const reading *block, size_t count, size_t *done, tinytwin_result *result) \
    { \
        const size_t width = stream->model->fields.channels; \
        int status = TT_WAITING; \
        while (status == TT_WAITING && *done < count) status = push(stream, block + width * (*done)++, width, result); \
        return status; \
    } \
    int inbox_push_block(tinytwin_inbox *inbox, const reading *block, size_t count) \
    { \
        const size_t width = inbox->model->fields.channels; \
        int status = TT_WAITING; \
        for (; status != TT_INVALID && count > 0; count--, block += width) status |= inbox_push(inbox, block, width); \
        return status; \
    }

TT_BLOCK_FUNCTIONS(tinytwin_push_block, tinytwin_inbox_push_block, tinytwin_push, tinytwin_inbox_push, float)
TT_BLOCK_FUNCTIONS(tinytwin_push_block_i16, tinytwin_inbox_push_block_i16, tinytwin_push_i16, tinytwin_inbox_push_i16, int16_t)
TT_BLOCK_FUNCTIONS(tinytwin_push_block_u16, tinytwin_inbox_push_block_u16, tinytwin_push_u16, tinytwin_inbox_push_u16, uint16_t)
TT_BLOCK_FUNCTIONS(tinytwin_push_block_i32, tinytwin_inbox_push_block_i32, tinytwin_push_i32, tinytwin_inbox_push_i32, int32_t)

void tinytwin_reset(tinytwin_stream *stream) { tt_restart(&stream->cursor); }

void tinytwin_inbox_reset(tinytwin_inbox *inbox) { tt_restart(&inbox->state.cursor); }

int tinytwin_inbox_poll(tinytwin_inbox *inbox, tinytwin_result *result)
{
    const tinytwin_model *const model = inbox->model;
    tt_answer answer;
    tt_prepare(&model->fields, model->work, &answer);
    const int status = tt_inbox_poll(&model->fields, &inbox->state, inbox->samples, inbox->size, &inbox->lost, model->work, &answer);
    if (status == TT_READY) tt_report(&model->fields, &answer, result);
    return status;
}
#endif

#if TT_HAS_EVENTS
tinytwin_error tinytwin_events_start(tinytwin_events *events, const tinytwin_model *model, tinytwin_tally *tallies, size_t room)
{
    if (!model->fields.has_events) return TINYTWIN_NO_EVENTS;
    if (room < (size_t)model->fields.classes) return TINYTWIN_BUFFER_TOO_SMALL;
    events->model = model;
    events->tallies = tallies;
    events->burst.threshold = 0;
    tinytwin_events_reset(events);
    return TINYTWIN_OK;
}

bool tinytwin_events_push(tinytwin_events *events, const tinytwin_result *result, tinytwin_event *event)
{
    return tt_push_event(&events->model->fields, &events->burst, events->tallies, tt_head_in(result), result->idle ? NULL : result->outputs,
                         result->class_index, &event->class_index, &event->confidence);
}

uint16_t tinytwin_events_threshold(const tinytwin_events *events) { return tt_threshold(&events->model->fields, &events->burst); }

void tinytwin_events_set_threshold(tinytwin_events *events, uint16_t threshold) { tt_set_threshold(&events->burst, threshold); }

void tinytwin_events_reset(tinytwin_events *events) { tt_forget_events(&events->model->fields, &events->burst, events->tallies); }
#endif

#if TT_HAS_LEARNT
tinytwin_error tinytwin_learner_start(tinytwin_learner *learner, const tinytwin_model *model, uint8_t *memory, size_t bytes,
                                      int32_t *scores, size_t room)
{
    const tt_model *const fields = &model->fields;
    if (!fields->can_learn) return TINYTWIN_CANNOT_LEARN;
    const size_t capacity = bytes < TT_BLOCK_OVERHEAD ? 0 : (bytes - TT_BLOCK_OVERHEAD) / tt_example_len(fields);
    if (capacity == 0 || room < (fields->finds_anomalies ? 3 : (size_t)fields->classes)) return TINYTWIN_BUFFER_TOO_SMALL;
    learner->model = model;
    learner->memory = memory;
    learner->capacity = TT_MIN(capacity, 65535);
    learner->scores = scores;
    learner->classes = fields->finds_anomalies ? 1 : (int)TT_MIN(room, 1000);
    tinytwin_learner_reset(learner);
    return TINYTWIN_OK;
}

tinytwin_error tinytwin_learn(tinytwin_learner *learner, const tinytwin_result *result, int class_index)
{
    const tt_model *const model = &learner->model->fields;
    uint8_t point[TT_MOST_DIMS];
    tt_answer answer;
    tt_recover(result, &answer);
    if (class_index < 0 || class_index >= learner->classes) return TINYTWIN_NO_SUCH_CLASS;
    if (!tt_has_point(&answer)) return TINYTWIN_CANNOT_LEARN;
    tt_coarsen(model, learner->model->work, point);
    const unsigned deficit = tt_deficit(model, tt_head_in(result), result->outputs, class_index);
    tt_learn(model, learner->memory, learner->capacity, point, class_index, deficit);
    return TINYTWIN_OK;
}

void tinytwin_adapt(const tinytwin_learner *learner, const tinytwin_result *result, tinytwin_result *adapted)
{
    const tt_model *const model = &learner->model->fields;
    const tt_examples examples = tt_held(learner->memory);
    const int32_t *const outputs = result->outputs;
    tt_head head = tt_head_in(result);
    uint8_t point[TT_MOST_DIMS];
    tt_answer answer;
    tt_recover(result, &answer);
    if (examples.count > 0 && tt_has_point(&answer)) {
        const int classes = tt_classes_with(model, &examples);
        answer.outputs = learner->scores;
        tt_coarsen(model, learner->model->work, point);
        tt_apply(model, &examples, point, head, outputs, classes, &answer);
        head.classes = classes;
        head.is_twin = false;
    }
    tt_report_as(model, head, &answer, adapted);
}

void tinytwin_forget(tinytwin_learner *learner, int class_index) { tt_forget(&learner->model->fields, learner->memory, class_index); }

void tinytwin_learner_reset(tinytwin_learner *learner) { tt_set_count(learner->memory, 0); }

size_t tinytwin_learner_examples(const tinytwin_learner *learner) { return tt_held(learner->memory).count; }

const uint8_t *tinytwin_learner_block(tinytwin_learner *learner, size_t *size)
{
    *size = tt_seal(&learner->model->fields, learner->memory);
    return learner->memory;
}

tinytwin_error tinytwin_learner_restore(tinytwin_learner *learner, const void *block, size_t size)
{
    static const uint8_t errors[] = {TINYTWIN_OK, TINYTWIN_TRUNCATED, TINYTWIN_BLANK, TINYTWIN_BAD_MAGIC, TINYTWIN_OTHER_MODEL,
                                     TINYTWIN_BAD_CHECKSUM, TINYTWIN_BUFFER_TOO_SMALL};
    const tt_model *const model = &learner->model->fields;
    return (tinytwin_error)errors[tt_restore(model, learner->memory, learner->capacity, learner->classes, (const uint8_t *)block, size)];
}
#endif

tinytwin_error tinytwin_verifier_start(tinytwin_verifier *verifier, const tinytwin_model *model, tinytwin_stream *stream,
                                       tinytwin_events *events, uint32_t *request, size_t room)
{
    const tt_model *const fields = &model->fields;
    tt_clear(verifier, sizeof *verifier);
    verifier->model = model;
    verifier->stream = fields->length != 0 ? stream : NULL;
    verifier->events = fields->has_events ? events : NULL;
    verifier->request = request;
    verifier->room = room;
    const bool lacks = room < fields->channels + 2 || (fields->length != 0 && !stream) || (fields->has_events && !events);
    return lacks ? TINYTWIN_BUFFER_TOO_SMALL : TINYTWIN_OK;
}

static int tt_take(void *self, const void *readings, bool are_floats, tt_outcome *outcome)
{
    const tinytwin_verifier *const verifier = (const tinytwin_verifier *)self;
    const tinytwin_model *const model = verifier->model;
    const float *const floats = (const float *)readings;
    const int32_t *const integers = (const int32_t *)readings;
    const size_t count = model->fields.channels;
    tinytwin_result result;
    int status = TT_WAITING;
    if (readings && !verifier->stream) {
        const bool is_valid = are_floats ? tinytwin_run(model, floats, count, &result) : tinytwin_run_i32(model, integers, count, &result);
        status = is_valid ? TT_READY : TT_INVALID;
    }
#if TT_HAS_WINDOW
    tinytwin_stream *const stream = verifier->stream;
    if (stream && !readings) tinytwin_reset(stream);
    if (stream && readings) status = are_floats ? tinytwin_push(stream, floats, count, &result) : tinytwin_push_i32(stream, integers, count, &result);
#endif
#if TT_HAS_EVENTS
    tinytwin_event event;
    if (verifier->events && !readings) tinytwin_events_reset(verifier->events);
    if (verifier->events && status == TT_READY && tinytwin_events_push(verifier->events, &result, &event)) {
        outcome->event = event.class_index;
        outcome->confidence = event.confidence;
    }
#endif
    if (status == TT_READY) tt_recover(&result, &outcome->answer);
    return status;
}

void tinytwin_verify(tinytwin_verifier *verifier, uint8_t received, void (*transmit)(uint8_t octet))
{
    const tt_server server = {verifier, tt_take, transmit, verifier->request, verifier->room, NULL};
    tt_serve(&verifier->model->fields, &verifier->link, &server, received);
}
