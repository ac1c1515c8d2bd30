/* How examples change an answer. Worth and deficit count in sixteenths of a bit of probability. */
#ifndef TT_ADAPT_RULE_H
#define TT_ADAPT_RULE_H

#include "examples.h"

#if TT_HAS_ANOMALY
#include "../kernel/nearest.h"

/* The nearest example counts as one more normal pattern: the lower of the two scores stands. */
static inline void tt_adapt_anomaly(const tt_model *model, const tt_examples *examples, const uint8_t *point, const int32_t *own, tt_answer *answer)
{
    const uint8_t *nearest = NULL;
    uint32_t least = UINT32_C(0xFFFFFFFF);
    int32_t learnt[3];
    for (size_t place = 0; place < examples->count; place++) {
        const uint8_t *const example = tt_example(model, examples, place);
        const uint32_t distance = tt_example_distance(model, examples, example, point);
        if (distance < least) least = distance, nearest = example;
    }
    if (nearest) {
        learnt[1] = learnt[2] = 0;
        for (size_t d = 0; d < TT(dims); d++) tt_note_gap(learnt, d, 32 * tt_example_gap(examples, nearest, point, d));
        tt_score_anomaly(model, TT_MIN(least, UINT32_C(0x3FFFFF)) << 10, 48, 0, learnt);
        if (learnt[0] < own[0]) own = learnt;
    }
    for (int at = 0; at < 3; at++) answer->outputs[at] = own[at];
    answer->class_index = 0;
    answer->unknown = own[0] > TT_THRESHOLD;
    if (!answer->unknown) answer->out_of_range = TT_IN_RANGE;
}

#endif
#if TT_HAS_CLASSES
enum { TT_NEW_DEFICIT = 48 };

/* A sixteenth of a bit, in steps of a score. */
TT_INLINE uint32_t tt_sixteenth(const tt_model *model)
{
    const uint32_t shift = TT(sharpness_shift), rate = TT(sharpness_rate);
    const uint32_t step = (UINT32_C(4096) << (tt_below(shift, 19) ? shift : 19)) / (rate + (rate == 0));
    return TT_MIN(step, UINT32_C(65536));
}

TT_INLINE int32_t tt_steps(uint32_t sixteenths, uint32_t step) { return (int32_t)TT_MIN(sixteenths * step, UINT32_C(1) << 28); }

/* What an example is worth: more, as the model gets more of them wrong. */
static inline uint32_t tt_worth(const tt_model *model, const tt_examples *examples, int classes)
{
    const uint32_t all = (uint32_t)TT_MAX(examples->count, (size_t)classes);
    uint32_t wrong = 0;
    for (size_t place = 0; place < examples->count; place++) {
        wrong += tt_example_u16(examples, tt_example(model, examples, place) + TT_DEFICIT_AT) > 0;
    }
    if (wrong > 0) wrong--; /* one may well be mislabelled */
    return 16 * TT(base) + wrong * 16 * TT(trust) / (all + 2);
}

/* The most that an example of one class raises it by, or -1 if it has none. Raises `nearest` to each kernel value. */
static inline int32_t tt_rise(const tt_model *model, const tt_examples *examples, const uint8_t *point, int class_index,
                              uint32_t worth, uint32_t *nearest)
{
    int32_t rise = -1;
    for (size_t place = 0; place < examples->count; place++) {
        const uint8_t *const example = tt_example(model, examples, place);
        if (tt_example_u16(examples, example + TT_CLASS_AT) != (unsigned)class_index) continue;
        const uint32_t kernel = tt_decay(tt_example_distance(model, examples, example, point) >> TT(example_shift), TT(example_rate));
        const uint32_t lift = worth + tt_example_u16(examples, example + TT_DEFICIT_AT);
        const int32_t each = (int32_t)(kernel * TT_MIN(lift, UINT32_C(65535)) >> 14);
        if (each > rise) rise = each;
        if (kernel > *nearest) *nearest = kernel;
    }
    return rise;
}

/* A class's score is written only once the outputs up to its own have been read, so it may take their place. */
static inline void tt_adapt_scores(const tt_model *model, const tt_examples *examples, const uint8_t *point, tt_head head,
                              const int32_t *own, int classes, tt_answer *answer)
{
    const int32_t limit = INT32_C(1) << 29, first = tt_score(head, own, 0);
    const uint32_t step = tt_sixteenth(model), worth = tt_worth(model, examples, classes);
    const int32_t newcomer = tt_score(head, own, tt_best_guess(head, own)) - tt_steps(TT_NEW_DEFICIT, step);
    const int32_t fall = tt_steps(worth * TT(floor) >> 8, step);
    uint32_t nearest = 0;
    for (int c = 0; c < classes; c++) {
        const int32_t rise = tt_rise(model, examples, point, c, worth, &nearest);
        int32_t score = rise < 0 ? -limit : newcomer;
        if (c < head.classes) score = c == 1 && head.classes == 2 ? -first : tt_score(head, own, c);
        if (rise >= 0) {
            score += tt_steps((uint32_t)rise, step) - fall;
            score = score > limit ? limit : score < -limit ? -limit : score;
        }
        answer->outputs[c] = score;
    }
    if (classes == 2) answer->outputs[0] = (answer->outputs[0] - answer->outputs[1]) >> 1;
    head.classes = classes;
    head.is_twin = false;
    (void)tt_choose_class(head, answer);
    if (nearest < 8192) return;
    answer->unknown = false;
    answer->out_of_range = TT_IN_RANGE;
}

#endif
/* Takes examples into an answer whose outputs were `own`, under `head`. It then has a score for each of `classes`. */
TT_APART void tt_apply(const tt_model *model, const tt_examples *examples, const uint8_t *point, tt_head head,
                       const int32_t *own, int classes, tt_answer *answer)
{
    (void)head, (void)classes;
#if TT_HAS_ANOMALY
    if (TT(finds_anomalies)) tt_adapt_anomaly(model, examples, point, own, answer);
#endif
#if TT_HAS_CLASSES
    if (TT(classes) > 0) tt_adapt_scores(model, examples, point, head, own, classes, answer);
#endif
    tt_withhold(answer);
}

#endif
