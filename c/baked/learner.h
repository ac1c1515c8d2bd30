/* An exported header's learner. `functions.h` includes this. */
#ifndef TT_BAKED_LEARNER_H
#define TT_BAKED_LEARNER_H

#if defined(MODEL_LEARNER_EXAMPLES)
typedef char tt_needs_room_for_an_example[(MODEL_LEARNER_EXAMPLES) >= 1 && (MODEL_LEARNER_EXAMPLES) <= 65535 ? 1 : -1];
typedef char tt_needs_room_for_the_classes[(MODEL_LEARNER_CLASSES) >= TT_IS_classes && (MODEL_LEARNER_CLASSES) <= 1000 ? 1 : -1];

#define TT_LEARNABLE (TT_IS_classes > 0 ? (MODEL_LEARNER_CLASSES) : 1)

TT_INLINE bool tt_is_located(const model_result *result) { return result->adapted_classes >= 0 && !tt_was_idle(result); }

static inline bool model_learn(model_learner *learner, const model_result *result, int class_index)
{
    if (class_index < 0 || class_index >= TT_LEARNABLE || !tt_is_located(result)) return false;
    const unsigned deficit = tt_deficit(NULL, tt_head_in(result), result->outputs, class_index);
    tt_learn(NULL, learner->bytes, MODEL_LEARNER_EXAMPLES, result->point, class_index, deficit);
    return true;
}

static inline void model_adapt(const model_learner *learner, const model_result *result, model_result *adapted)
{
    const tt_examples examples = tt_held(learner->bytes);
    tt_answer answer;
    tt_move((uint8_t *)adapted, (const uint8_t *)result, sizeof *result);
    if (examples.count == 0 || !tt_is_located(adapted)) return;
    const int classes = tt_classes_with(NULL, &examples);
    tt_recover(adapted, &answer);
    answer.outputs = adapted->outputs;
    tt_apply(NULL, &examples, adapted->point, tt_head_in(adapted), adapted->outputs, classes, &answer);
    adapted->adapted_classes = classes;
    tt_report_verdict(&answer, adapted);
}

static inline void model_forget(model_learner *learner, int class_index) { tt_forget(NULL, learner->bytes, class_index); }

static inline void model_learner_reset(model_learner *learner) { tt_set_count(learner->bytes, 0); }

static inline size_t model_learner_examples(const model_learner *learner) { return tt_held(learner->bytes).count; }

static inline const uint8_t *model_learner_block(model_learner *learner, size_t *size)
{
    *size = tt_seal(NULL, learner->bytes);
    return learner->bytes;
}

static inline bool model_learner_restore(model_learner *learner, const void *block, size_t size)
{
    return tt_restore(NULL, learner->bytes, MODEL_LEARNER_EXAMPLES, TT_LEARNABLE, (const uint8_t *)block, size) == TT_RESTORED;
}

#endif

#endif
