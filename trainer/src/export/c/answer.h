@if classifier
static inline const char *model_class_name(int class_index)
{
    switch (class_index) {
$class_names$
    default: return "?";
    }
}

static inline int32_t model_score(const model_result *result, int class_index)
{
    if (class_index < 0 || class_index >= MODEL_CLASSES) return 0;
@if binary
    const int problem = 0, sign = class_index == 0 ? 1 : -1;
@else
    const int problem = class_index, sign = 1;
@end
@if twin
    const int32_t *pair = &result->outputs[2 * problem];
    return sign * ((int32_t)model_tt_magnitude(pair[1]) - (int32_t)model_tt_magnitude(pair[0]));
@else
    return sign * result->outputs[problem];
@end
}

static inline uint32_t model_tt_lag(const model_result *result, int class_index)
{
    return model_tt_magnitude(model_score(result, result->class_index) - model_score(result, class_index));
}

static inline uint32_t model_margin(const model_result *result)
{
    uint32_t margin = UINT32_C(0xFFFFFFFF);
    for (int c = 0; c < MODEL_CLASSES; c++) {
        if (c != result->class_index && model_tt_lag(result, c) < margin) margin = model_tt_lag(result, c);
    }
    return margin;
}

/* A rival's odds against the winner, out of 16384. */
static inline uint32_t model_tt_odds(const model_result *result, int class_index)
{
    const uint32_t odds = model_tt_decay(model_tt_lag(result, class_index) >> $sharpness_shift$, $sharpness_rate$);
    return class_index == result->class_index ? 0 : odds < 16383 ? odds : 16383;
}

/* Writes the rivals' probabilities, unless `shares` is null, and returns what is left. */
static inline uint16_t model_tt_share(const model_result *result, uint16_t *shares)
{
    uint32_t total = 16384, rest = MODEL_CERTAIN;
    for (int c = 0; c < MODEL_CLASSES; c++) total += model_tt_odds(result, c);
    for (int c = 0; c < MODEL_CLASSES; c++) {
        const uint32_t share = model_tt_odds(result, c) * MODEL_CERTAIN / total;
        if (shares) shares[c] = (uint16_t)share;
        rest -= share;
    }
    return (uint16_t)rest;
}

static inline void model_probabilities(const model_result *result, uint16_t *probabilities)
{
    const uint16_t rest = model_tt_share(result, probabilities);
    if (result->class_index >= 0) probabilities[result->class_index] = rest;
}

static inline uint16_t model_confidence(const model_result *result)
{
    return result->class_index >= 0 ? model_tt_share(result, NULL) : (uint16_t)0;
}
@else
static inline float model_value(const model_result *result)
{
    const float steps = model_tt_rounded((float)result->outputs[0]);
    const float unit = model_tt_float(UINT32_C($unit_bits$));
    return model_tt_add(model_tt_mul(steps, unit), model_tt_float(UINT32_C($offset_bits$)));
}
@end

/* Fills `result` from scaled inputs, and returns the sum of the kernel values. */
MODEL_TT_APART uint32_t model_tt_answer(const model_tt_number *scaled, model_result *result)
{
    uint32_t reach, support, max_reach = UINT32_C($max_reach$), min_support = UINT32_C($min_support$);
    model_tt_evaluate(scaled, result->outputs, &reach, &support);
    result->unknown = reach > max_reach || support < min_support;
@if events
    result->idle = false;
@end
@if classifier
    int best = 0;
    for (int c = 1; c < MODEL_CLASSES; c++) {
        if (model_score(result, c) > model_score(result, best)) best = c;
    }
    result->class_index = best;
@if !binary
    if (model_score(result, best) >> 10 < $min_score$) result->unknown = true;
@end
@end
    return support;
}

static inline bool model_tt_refuse(model_result *result)
{
    memset(result, 0, sizeof *result);
    result->unknown = true;
@if classifier
    result->class_index = MODEL_INVALID;
@end
    return false;
}
