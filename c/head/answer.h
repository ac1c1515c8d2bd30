/* From outputs to an answer. */
#ifndef TT_HEAD_ANSWER_H
#define TT_HEAD_ANSWER_H

#include "../format/choices.h"
#include "../kernel/kernel.h"
#include "scores.h"

#if TT_HAS_ANOMALY
#include "../kernel/nearest.h"
#endif
#if TT_HAS_LEARNT
#include "../adapt/rule.h"
#endif

#if TT_HAS_VALUE
static inline float tt_value(const tt_model *model, const int32_t *outputs)
{
    return tt_add(tt_mul(tt_rounded((float)outputs[0]), tt_float(TT(unit))), tt_float(TT(value_offset)));
}

#endif
/* The answer of the model as it was trained. Returns the input's support. */
TT_INLINE uint32_t tt_evaluate_base(const tt_model *model, int32_t *work, tt_answer *answer)
{
    tt_novelty novelty = {0, 0};
    answer->idle = false;
    answer->class_index = 0;
#if TT_HAS_ANOMALY
    if (TT(finds_anomalies)) {
        tt_evaluate_anomaly(model, work, answer->outputs);
        if (answer->out_of_range != TT_IN_RANGE && answer->outputs[0] < 4 * TT_THRESHOLD) answer->outputs[0] = 4 * TT_THRESHOLD;
        answer->unknown = answer->outputs[0] > TT_THRESHOLD;
        return 0;
    }
#endif
    tt_evaluate(model, work, answer->outputs, &novelty);
    answer->unknown = tt_below(TT(max_reach), novelty.reach) || tt_below(novelty.support, TT(min_support));
#if TT_HAS_CLASSES
    const int32_t best = tt_choose_class(tt_own_head(model), answer);
    if (TT(own_classes) > 2 && best >> 10 < TT(min_score)) answer->unknown = true;
#endif
    return novelty.support;
}

/* Answers the scaled inputs in the work buffer, with any examples that the model holds, and returns their support. */
TT_APART uint32_t tt_evaluate_adapted(const tt_model *model, int32_t *work, tt_answer *answer)
{
    const uint32_t support = tt_evaluate_base(model, work, answer);
#if TT_HAS_LEARNT
    if (TT(has_learnt)) {
        const tt_examples examples = {TT(examples), TT(example_count), true};
        uint8_t point[TT_MOST_DIMS];
        tt_coarsen(model, work, point);
        tt_apply(model, &examples, point, tt_own_head(model), answer->outputs, TT(classes), answer);
    }
#endif
    tt_withhold(answer);
    return support;
}

/* The answer to readings that are not finite. To an anomaly model they are as strange as can be. */
static inline void tt_refuse(const tt_model *model, tt_answer *answer)
{
    for (size_t at = 0; at < tt_output_count(model, tt_head_of(model, false)); at++) answer->outputs[at] = 0;
#if TT_HAS_ANOMALY
    if (TT(finds_anomalies)) answer->outputs[0] = INT32_C(0x7FFFFFFF);
#endif
    answer->class_index = TT_INVALID;
    answer->out_of_range = TT_IN_RANGE;
    answer->unknown = true;
    answer->idle = false;
}

#endif
