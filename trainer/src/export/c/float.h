typedef float model_tt_number;

/* The tables hold bit patterns, which no compiler can round. */
static inline float model_tt_load(const uint32_t *element)
{
    return model_tt_float(MODEL_TT_READ(uint32_t, dword, *element));
}

static inline float model_tt_scale_float(size_t slot, float reading)
{
    const float limit = model_tt_float(UINT32_C($limit_bits$));
    const float centred = model_tt_sub(reading, model_tt_load(&model_tt_scaling[2 * slot]));
    const float value = model_tt_mul(centred, model_tt_load(&model_tt_scaling[2 * slot + 1]));
    const float capped = value < limit ? value : limit;
    return capped > -limit ? capped : -limit;
}

static inline float model_tt_scale_integer(size_t slot, int32_t reading)
{
    return model_tt_scale_float(slot, model_tt_rounded((float)reading));
}

static inline float model_tt_probe(int32_t draw)
{
    return model_tt_rounded((float)draw / model_tt_rounded(3000.0f));
}

/* Rounds toward zero and saturates. NaN and negative numbers give 0, where a cast is undefined. */
static inline uint32_t model_tt_whole(float value)
{
    const uint32_t bits = model_tt_bits(value);
    if (bits > UINT32_C(0x7F800000)) return 0;
    return bits >= UINT32_C(0x4F800000) ? UINT32_C(0xFFFFFFFF) : (uint32_t)value;
}

static inline float model_tt_absolute(float value)
{
    return model_tt_float(model_tt_bits(value) & UINT32_C(0x7FFFFFFF));
}

@if projection|!gaussian
static inline float model_tt_dot(const float *x, const uint32_t *row, size_t count)
{
    float sum = 0.0f;
    for (size_t i = 0; i < count; i++) sum = model_tt_add(sum, model_tt_mul(x[i], model_tt_load(&row[i])));
    return sum;
}

@end
@if gaussian
/* 2^-t for 0 <= t < 64, and 0 for anything else. */
static inline float model_tt_exp2_neg(float t)
{
    if (model_tt_bits(t) >= UINT32_C(0x42800000)) return 0.0f;
    /* Adding 1.5 * 2^23 rounds to a whole number, which lands in the low bits. */
    const float rounded = model_tt_add(t, 12582912.0f);
    const float f = model_tt_sub(t, model_tt_sub(rounded, 12582912.0f));
    float power = model_tt_add(model_tt_mul(-0.0013264727f, f), 0.009671513f);
    power = model_tt_add(model_tt_mul(power, f), -0.055507336f);
    power = model_tt_add(model_tt_mul(power, f), 0.24022242f);
    power = model_tt_add(model_tt_mul(power, f), -0.693147f);
    power = model_tt_add(model_tt_mul(power, f), 1.0f);
    return model_tt_float(model_tt_bits(power) - (model_tt_bits(rounded) << 23));
}

@end
static inline float model_tt_kernel(const float *point, const uint32_t *basis, float width)
{
@if gaussian
    float distance = 0.0f;
    for (size_t d = 0; d < MODEL_TT_DIMS; d++) {
        const float gap = model_tt_sub(point[d], model_tt_load(&basis[d]));
        distance = model_tt_add(distance, model_tt_mul(gap, gap));
    }
    return model_tt_exp2_neg(model_tt_mul(width, distance));
@end
@if linear
    return model_tt_mul(width, model_tt_dot(point, basis, MODEL_TT_DIMS));
@end
@if polynomial
    const float base = model_tt_add(model_tt_mul(width, model_tt_dot(point, basis, MODEL_TT_DIMS)), 1.0f);
    float power = 1.0f;
    for (int degree = 0; degree < $degree$; degree++) power = model_tt_mul(power, base);
    return power;
@end
}

/* Turns scaled inputs into outputs. The order of operations is part of the format. */
static inline void model_tt_evaluate(const float *scaled, int32_t *outputs, uint32_t *reach, uint32_t *support)
{
    float point[MODEL_TT_DIMS], sums[MODEL_OUTPUTS], largest = 0.0f, total = 0.0f;
    const uint32_t *record = model_tt_records;

    for (size_t i = 0; i < MODEL_TT_USED; i++) {
        if (model_tt_absolute(scaled[i]) > largest) largest = model_tt_absolute(scaled[i]);
    }
    for (size_t d = 0; d < MODEL_TT_DIMS; d++) {
@if projection
        point[d] = model_tt_dot(scaled, &model_tt_metric[d * MODEL_TT_USED], MODEL_TT_USED);
@end
@if diagonal
        point[d] = model_tt_mul(scaled[d], model_tt_load(&model_tt_metric[d]));
@end
@if shift
        point[d] = model_tt_add(scaled[d], model_tt_load(&model_tt_metric[d]));
@end
    }
    for (size_t k = 0; k < MODEL_OUTPUTS; k++) sums[k] = model_tt_load(&model_tt_biases[k]);
    for (uint32_t vector = 0; vector < MODEL_TT_RANK; vector++) {
        const float kernel = model_tt_kernel(point, record, model_tt_load(&record[MODEL_TT_DIMS]));
        record += MODEL_TT_DIMS + 1;
        total = model_tt_add(total, kernel);
        for (size_t k = 0; k < MODEL_OUTPUTS; k++) sums[k] = model_tt_add(sums[k], model_tt_mul(kernel, model_tt_load(record++)));
    }
    for (size_t k = 0; k < MODEL_OUTPUTS; k++) {
        const uint32_t limit = UINT32_C(1) << 29, whole = model_tt_whole(model_tt_absolute(sums[k]));
        const int32_t size = (int32_t)(whole < limit ? whole : limit);
        outputs[k] = model_tt_bits(sums[k]) >> 31 ? -size : size;
    }
    *reach = model_tt_whole(model_tt_mul(largest, 1024.0f));
    *support = model_tt_whole(model_tt_mul(total, 16384.0f));
}
