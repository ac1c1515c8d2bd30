/* Loads each file on standard input, and prints a line of all that it computes. Every buffer is allocated at
 * its exact size, for the address sanitizer. `tests/fuzz/src/twins.rs` is its mirror. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tinytwin.h"

#define ARRAY(type, count) ((type *)malloc(sizeof(type) * (count)))
#define MORE_SAMPLES 40

static tinytwin_model model;
static uint32_t state;

static void say(uint32_t value) { printf("%lx ", (unsigned long)value); }

static int32_t draw(void)
{
    state = state * 1664525u + 1013904223u;
    return (int32_t)state >> tinytwin_checksum(&model) % 32;
}

static void show_anomaly(const tinytwin_result *result)
{
    const uint32_t score = tinytwin_anomaly_score(&model, result), thresholds[] = {0, 0, score, 0, 1024};
    tinytwin_alarm alarm = {0, 2, 0};
    tinytwin_cause cause;
    assert(tinytwin_find_cause(&model, result, &cause));
    say(score);
    say(tinytwin_is_anomaly(&model, result));
    say((uint32_t)cause.channel);
    say(cause.is_high);
    say((uint32_t)cause.measure);
    say(cause.from);
    say(cause.to);
    for (int at = 0; at < 5; at++) {
        alarm.threshold = thresholds[at];
        say(tinytwin_alarm_push(&alarm, &model, result));
    }
}

static void show(bool is_valid, const tinytwin_result *result)
{
    const int classes = result->classes;
    if (!is_valid) {
        assert(result->class_index == TINYTWIN_INVALID && result->unknown && tinytwin_confidence(&model, result) == 0);
        assert(tinytwin_is_anomaly(&model, result) == tinytwin_finds_anomalies(&model));
        say(0xBAD);
        return;
    }
    say(result->unknown);
    say((uint32_t)result->out_of_range);
    for (size_t at = 0; at < result->output_count; at++) say((uint32_t)result->outputs[at]);
    if (classes == 0) {
        const float value = tinytwin_value(&model, result);
        uint32_t bits = 0x7FC00000;
        if (value == value) memcpy(&bits, &value, sizeof bits);
        say(bits);
        if (tinytwin_finds_anomalies(&model)) show_anomaly(result);
        return;
    }
    uint16_t *const shares = ARRAY(uint16_t, (size_t)classes);
    assert(!tinytwin_probabilities(&model, result, shares, (size_t)classes - 1));
    assert(tinytwin_probabilities(&model, result, shares, (size_t)classes));
    say((uint32_t)result->class_index);
    say(tinytwin_margin(&model, result));
    say(tinytwin_confidence(&model, result));
    for (int c = 0; c < classes; c++) {
        say((uint32_t)tinytwin_score(&model, result, c));
        say(shares[c]);
    }
    free(shares);
}

#define F(name) tinytwin_##name
#define SHOW(result) show(true, result)
#define SUCCEEDS(call) (call) == TINYTWIN_OK

static void lesson(tinytwin_learner *learner, int *turn, int classes, const tinytwin_result *result)
#include "lesson.h"

static tinytwin_learner pupil;
static int lessons; /* negative if the model cannot learn */

static void study(bool is_valid, const tinytwin_result *result)
{
    show(is_valid, result);
    if (is_valid && lessons >= 0) lesson(&pupil, &lessons, tinytwin_classes(&model), result);
}

static void run_rows(void)
{
    const size_t count = tinytwin_features(&model);
    int32_t *const wide = ARRAY(int32_t, count);
    int16_t *const narrow = ARRAY(int16_t, count);
    float *const floats = ARRAY(float, count);
    tinytwin_result result;
    for (size_t at = 0; at < count; at++) {
        wide[at] = draw();
        narrow[at] = (int16_t)wide[at];
        floats[at] = (float)wide[at] / 8;
    }
    assert(!tinytwin_run(&model, floats, count - 1, &result));
    study(tinytwin_run(&model, floats, count, &result), &result);
    memcpy(floats, wide, sizeof *wide * count);
    study(tinytwin_run(&model, floats, count, &result), &result);
    study(tinytwin_run_i16(&model, narrow, count, &result), &result);
    study(tinytwin_run_u16(&model, (uint16_t *)narrow, count, &result), &result);
    study(tinytwin_run_i32(&model, wide, count, &result), &result);
    free(wide), free(narrow), free(floats);
}

static void run_stream(void)
{
    const size_t channels = tinytwin_channels(&model), len = tinytwin_stream_len(&model), classes = (size_t)tinytwin_classes(&model);
    int16_t *const samples = ARRAY(int16_t, len), *const shared = ARRAY(int16_t, len + 7);
    int32_t *const sample = ARRAY(int32_t, channels);
    tinytwin_tally *const tallies = ARRAY(tinytwin_tally, classes);
    tinytwin_stream stream;
    tinytwin_inbox inbox;
    tinytwin_events events;
    assert(tinytwin_stream_start(&stream, &model, samples, len - 1) == TINYTWIN_BUFFER_TOO_SMALL);
    assert(!tinytwin_stream_start(&stream, &model, samples, len) && !tinytwin_inbox_start(&inbox, &model, shared, len + 7));
    const bool has_events = !tinytwin_events_start(&events, &model, tallies, classes);
    for (size_t time = 0; time < tinytwin_window(&model) + MORE_SAMPLES; time++) {
        tinytwin_result result;
        tinytwin_event event;
        for (size_t at = 0; at < channels; at++) sample[at] = draw();
        assert(tinytwin_push_i32(&stream, sample, channels + 1, &result) == TINYTWIN_INVALID);
        assert(!tinytwin_finds_anomalies(&model) || tinytwin_is_anomaly(&model, &result));
        tinytwin_inbox_push_i32(&inbox, sample, channels);
        if (tinytwin_inbox_poll(&inbox, &result) == TINYTWIN_READY) show(true, &result);
        if (tinytwin_push_i32(&stream, sample, channels, &result) != TINYTWIN_READY) continue;
        study(true, &result);
        if (!has_events || !tinytwin_events_push(&events, &result, &event)) continue;
        say((uint32_t)event.class_index);
        say(event.confidence);
    }
    free(samples), free(shared), free(sample), free(tallies);
}

static void describe(void)
{
    const size_t counts[] = {tinytwin_features(&model), (size_t)tinytwin_classes(&model), tinytwin_channels(&model),
                             tinytwin_window(&model), tinytwin_hop(&model), tinytwin_stream_len(&model)};
    char name[8];
    for (size_t at = 0; at < sizeof counts / sizeof counts[0]; at++) say((uint32_t)counts[at]);
    say(tinytwin_checksum(&model));
    say(tinytwin_self_test(&model));
    for (const char *at = tinytwin_class_name(&model, tinytwin_classes(&model) - 1, name, sizeof name); *at; at++) say((uint8_t)*at);
}

int main(void)
{
    uint8_t head[12];
    while (fread(head, sizeof head, 1, stdin) == 1) {
        size_t numbers[3] = {0, 0, 0};
        for (size_t at = 0; at < sizeof head; at++) numbers[at / 4] |= (size_t)head[at] << at % 4 * 8;
        const size_t size = numbers[0], offset = numbers[1], rust_work_len = numbers[2];
        uint8_t *const memory = ARRAY(uint8_t, offset + size), *const bytes = memory + offset;
        int32_t *work = NULL;
        if (fread(bytes, 1, size, stdin) != size) abort();
        tinytwin_error error = tinytwin_load(&model, bytes, size, NULL, 0);
        if (error == TINYTWIN_BUFFER_TOO_SMALL) {
            const size_t work_len = tinytwin_work_len(&model);
            assert(rust_work_len == 0 || work_len <= rust_work_len);
            work = ARRAY(int32_t, work_len);
            error = tinytwin_load(&model, bytes, size, work, work_len);
        }
        say(error);
        if (!error) {
            state = tinytwin_checksum(&model);
            const size_t len = 12 + 4 * (model.fields.dims + 6), room = (size_t)tinytwin_classes(&model) + 2 + (tinytwin_classes(&model) == 0);
            uint8_t *const examples = ARRAY(uint8_t, len);
            int32_t *const scores = ARRAY(int32_t, room);
            lessons = tinytwin_learner_start(&pupil, &model, examples, len, scores, room) ? -1 : 0;
            describe();
            run_rows();
            if (tinytwin_window(&model) > 0) run_stream();
            free(examples), free(scores);
        }
        printf("\n");
        fflush(stdout);
        free(memory), free(work);
    }
    return 0;
}
