/* Prints everything that one header computes. It is included once for each model, with F(name) and
 * C(NAME) giving that model's functions and constants. `transcript` in c_header.rs is its mirror. */

static uint32_t F(float_bits)(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void F(show)(const F(result) *result)
{
#if C(CLASSES) + 0 && C(LEARNER_EXAMPLES) + 0
    const int adapted = result->adapted_classes, outputs = adapted == 0 ? C(OUTPUTS) : adapted == 2 ? 1 : adapted;
    const int classes = adapted == 0 ? C(CLASSES) : adapted;
    uint16_t probabilities[C(LEARNER_CLASSES)];
#elif C(CLASSES) + 0
    const int outputs = C(OUTPUTS), classes = C(CLASSES);
    uint16_t probabilities[C(CLASSES)];
#else
    const int outputs = C(OUTPUTS);
#endif
    say(result->unknown);
    say((uint32_t)(int32_t)result->out_of_range);
    for (int k = 0; k < outputs; k++) say((uint32_t)result->outputs[k]);
#if C(CLASSES) + 0
    F(probabilities)(result, probabilities);
    say((uint32_t)(int32_t)result->class_index);
    say(F(margin)(result));
    say(F(confidence)(result));
    for (int c = 0; c < classes; c++) {
        say((uint32_t)F(score)(result, c));
        say(probabilities[c]);
    }
#else
    say(F(float_bits)(F(value)(result)));
#endif
#if C(THRESHOLD) + 0
    const uint32_t score = F(anomaly_score)(result), thresholds[] = {0, 0, score, 0, 1024};
    F(alarm) alarm = {0, 2, 0};
    F(cause) cause;
    F(find_cause)(result, &cause);
    say(score);
    say(F(is_anomaly)(result));
    say((uint32_t)cause.channel);
    say(cause.is_high);
    say((uint32_t)cause.measure);
    say(cause.from);
    say(cause.to);
    for (int at = 0; at < 5; at++) {
        alarm.threshold = thresholds[at];
        say(F(alarm_push)(&alarm, result));
    }
#endif
}

#undef STUDY
#if C(LEARNER_EXAMPLES) + 0
#define SHOW F(show)
#define SUCCEEDS(call) (call)
#define STUDY F(show)(&result), F(lesson)(&learner, &turn, F(classes), &result)

__attribute__((noinline)) static void F(lesson)(F(learner) *learner, int *turn, int classes, const F(result) *result)
#include "lesson.h"

#if C(CLASSES) + 0
enum { F(classes) = C(CLASSES) };
#else
enum { F(classes) };
#endif
#else
#define STUDY F(show)(&result)
#endif

#undef ANSWER
#if C(CLASSES) + 0
#define ANSWER(call) (uint32_t)(int32_t)(call)
#else
#define ANSWER(call) F(float_bits)(call)
#endif

/* A reading that was refused keeps an alarm on. */
#undef REFUSED
#if C(THRESHOLD) + 0
#define REFUSED { F(alarm) alarm = {C(THRESHOLD), 2, 1}; if (!F(alarm_push)(&alarm, &result)) say(0xA1A); }
#else
#define REFUSED {}
#endif

#undef STREAM
#if C(WINDOW) + 0
#define STREAM(push, readings) \
    for (size_t at = 0; at < C(FEATURES); at += C(CHANNELS)) { \
        const int status = F(push)(&stream, &readings[at], &result); \
        if (status == C(READY)) F(show)(&result); \
        if (status == C(INVALID)) say(0xBAD); \
        if (status == C(INVALID)) REFUSED \
        if (F(inbox_##push)(&inbox, &readings[at]) != status) say(0xD1FF); \
        if (F(inbox_poll)(&inbox, &result) == C(READY)) F(show)(&result); \
    }
#else
#define STREAM(push, readings)
#endif

#undef CHECK
#define CHECK(suffix, readings) \
    say(ANSWER(F(predict##suffix)(readings))); \
    if (F(run##suffix)(readings, &result)) STUDY; else REFUSED \
    STREAM(push##suffix, readings) \
    send(';');

__attribute__((noinline)) static void F(check)(void)
{
    float floats[C(FEATURES)];
    int32_t wide[C(FEATURES)];
    int16_t narrow[C(FEATURES)];
    uint16_t counts[C(FEATURES)];
    F(result) result;
#if C(WINDOW) + 0
    F(stream) stream;
    F(inbox) inbox;
    memset(&stream, 0, sizeof stream);
    memset(&inbox, 0, sizeof inbox);
#endif
#if C(LEARNER_EXAMPLES) + 0
    F(learner) learner;
    int turn = 0;
    memset(&learner, 0, sizeof learner);
#endif
    say(C(CHECKSUM));
    say(F(float_bits)(C(UNIT)));
    say(F(self_test)());
#if C(CLASSES) + 0
    for (int c = -1; c <= C(CLASSES); c++) {
        for (const char *at = F(class_name)(c); *at; at++) say((uint8_t)*at);
    }
#endif
    send(';');

    /* Each reading is stored as a float's bits, then as an integer. */
    for (size_t row = 0; row < sizeof F(rows) / sizeof F(rows)[0]; row++) {
        for (size_t i = 0; i < C(FEATURES); i++) {
            const uint32_t bits = load(F(rows)[row][2 * i]), whole = load(F(rows)[row][2 * i + 1]);
            memcpy(&floats[i], &bits, sizeof bits);
            wide[i] = (int32_t)whole;
            narrow[i] = (int16_t)whole;
            counts[i] = (uint16_t)whole;
        }
        CHECK(, floats)
        CHECK(_i32, wide)
        CHECK(_i16, narrow)
        CHECK(_u16, counts)
#if C(WINDOW) + 0
        if (row == 1) F(reset)(&stream);
        if (row == 1) F(inbox_reset)(&inbox);
#endif
    }
}
#undef F
#undef C
