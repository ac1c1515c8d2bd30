/* From outputs to an answer. */
#ifndef TT_HEAD_ANSWER_H
#define TT_HEAD_ANSWER_H

#include "../format/choices.h"
#include "../kernel/kernel.h"

#if TT_HAS_ANOMALY
#include "../kernel/nearest.h"
#endif

enum { TT_OVERRUN = -2, TT_INVALID, TT_WAITING, TT_READY };

typedef struct {
    int32_t *outputs; /* the caller's */
    int class_index;
    bool unknown, idle;
} tt_answer;

#if TT_HAS_CLASSES
TT_INLINE int32_t tt_score(const tt_model *model, const int32_t *outputs, int class_index)
{
    const int problem = TT(classes) == 2 ? 0 : class_index;
    const int32_t score = TT(head) == TT_TWIN
        ? (int32_t)tt_magnitude(outputs[2 * problem + 1]) - (int32_t)tt_magnitude(outputs[2 * problem])
        : outputs[problem];
    return problem == class_index ? score : -score;
}

static inline uint32_t tt_lag(const tt_model *model, const int32_t *outputs, int winner, int class_index)
{
    return tt_magnitude(tt_score(model, outputs, winner) - tt_score(model, outputs, class_index));
}

static inline uint32_t tt_margin(const tt_model *model, const int32_t *outputs, int winner)
{
    uint32_t margin = UINT32_C(0xFFFFFFFF);
    for (int c = 0; c < TT(classes); c++) {
        const uint32_t lag = tt_lag(model, outputs, winner, c);
        if (c != winner && lag < margin) margin = lag;
    }
    return margin;
}

/* A rival's odds against the winner, out of 16384. */
static inline uint32_t tt_odds(const tt_model *model, const int32_t *outputs, int winner, int class_index)
{
    if (class_index == winner) return 0;
    const uint32_t odds = tt_decay(tt_lag(model, outputs, winner, class_index) >> TT(sharpness_shift), TT(sharpness_rate));
    return TT_MIN(odds, 16383);
}

/* What it takes to give any class's probability. */
typedef struct {
    const int32_t *outputs;
    int winner;
    uint32_t total;
    uint16_t confidence; /* what the rivals leave */
} tt_shares;

static inline uint16_t tt_probability(const tt_model *model, const tt_shares *shares, int class_index)
{
    if (class_index == shares->winner) return shares->confidence;
    return (uint16_t)(tt_odds(model, shares->outputs, shares->winner, class_index) * 65535u / shares->total);
}

static inline void tt_share(const tt_model *model, const int32_t *outputs, int winner, tt_shares *shares)
{
    unsigned rest = 65535u;
    shares->outputs = outputs;
    shares->winner = winner;
    shares->total = 16384;
    shares->confidence = 0;
    for (int c = 0; c < TT(classes); c++) shares->total += tt_odds(model, outputs, winner, c);
    for (int c = 0; c < TT(classes); c++) rest -= tt_probability(model, shares, c);
    shares->confidence = (uint16_t)rest;
}

/* Returns the winner's, and writes them all unless `probabilities` is null. Without a winner, all are 0. */
static inline uint16_t tt_probabilities(const tt_model *model, const int32_t *outputs, int winner, uint16_t *probabilities)
{
    if (winner < 0) {
        for (int c = 0; probabilities && c < TT(classes); c++) probabilities[c] = 0;
        return 0;
    }
    tt_shares shares;
    tt_share(model, outputs, winner, &shares);
    for (int c = 0; probabilities && c < TT(classes); c++) probabilities[c] = tt_probability(model, &shares, c);
    return shares.confidence;
}

#endif
#if TT_HAS_VALUE
static inline float tt_value(const tt_model *model, const int32_t *outputs)
{
    return tt_add(tt_mul(tt_rounded((float)outputs[0]), tt_float(TT(unit))), tt_float(TT(value_offset)));
}

#endif
/* Answers the scaled inputs in the work buffer, and returns their support. */
TT_APART uint32_t tt_conclude(const tt_model *model, int32_t *work, tt_answer *answer)
{
    tt_nearness nearness = {0, 0};
    answer->idle = false;
    answer->class_index = 0;
#if TT_HAS_ANOMALY
    if (TT(finds_anomalies)) {
        tt_evaluate_anomaly(model, work, answer->outputs);
        answer->unknown = answer->outputs[0] > TT_THRESHOLD;
        return 0;
    }
#endif
    tt_evaluate(model, work, answer->outputs, &nearness);
    answer->unknown = tt_below(TT(max_reach), nearness.reach) || tt_below(nearness.support, TT(min_support));
#if TT_HAS_CLASSES
    int32_t best = INT32_MIN;
    for (int c = 0; c < TT(classes); c++) {
        const int32_t score = tt_score(model, answer->outputs, c);
        if (score <= best) continue;
        best = score;
        answer->class_index = c;
    }
    if (TT(classes) > 2 && best >> 10 < TT(min_score)) answer->unknown = true;
#endif
    return nearness.support;
}

/* The answer to readings that are not finite. */
static inline void tt_refuse(const tt_model *model, tt_answer *answer)
{
    for (size_t at = 0; at < TT(outputs); at++) answer->outputs[at] = 0;
    answer->class_index = TT_INVALID;
    answer->unknown = true;
    answer->idle = false;
}

#endif
