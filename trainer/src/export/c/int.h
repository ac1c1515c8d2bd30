typedef int16_t model_tt_number;

static inline int model_tt_shift(size_t slot)
{
@if own_shifts
    return MODEL_TT_READ(int8_t, byte, model_tt_shifts[slot]);
@else
    (void)slot;
    return $shared_shift$;
@end
}

static inline int16_t model_tt_centre(size_t slot, int32_t fixed)
{
    const int32_t offset = $read_offset$;
    /* Compared first, because the difference can overflow. */
    if (offset < fixed - 4095) return 4095;
    if (offset > fixed + 4095) return -4095;
    return (int16_t)(fixed - offset);
}

static inline int16_t model_tt_scale_integer(size_t slot, int32_t reading)
{
    return model_tt_centre(slot, model_tt_fix_integer(reading, model_tt_shift(slot)));
}

@if !window
static inline int16_t model_tt_scale_float(size_t slot, float reading)
{
    return model_tt_centre(slot, model_tt_fix_float(reading, model_tt_shift(slot)));
}

@end
static inline int16_t model_tt_probe(int32_t draw) { return (int16_t)draw; }

/* Turns scaled inputs into outputs. The format's limits keep every sum within 32 bits. */
static inline void model_tt_evaluate(const int16_t *scaled, int32_t *outputs, uint32_t *reach, uint32_t *support)
{
    int16_t point[MODEL_TT_DIMS];
    int32_t sums[$sums$] = {0};
@if projection
    const int8_t *weight = model_tt_metric;
@end
    const int8_t *basis = model_tt_basis, *coefficient = model_tt_coefficients;

    *reach = *support = 0;
    for (size_t i = 0; i < MODEL_TT_USED; i++) {
        if (model_tt_magnitude(scaled[i]) > *reach) *reach = model_tt_magnitude(scaled[i]);
    }
    for (size_t d = 0; d < MODEL_TT_DIMS; d++) {
@if projection
        int32_t sum = 0;
        for (size_t i = 0; i < MODEL_TT_USED; i++) sum += (int32_t)scaled[i] * MODEL_TT_READ(int8_t, byte, *weight++);
@else
        const int32_t sum = (int32_t)scaled[d] * MODEL_TT_READ(int32_t, byte, model_tt_metric[d]);
@end
        point[d] = model_tt_saturate(sum >> $metric_shift$, 4095);
    }
    for (size_t vector = 0; vector < MODEL_TT_RANK; vector++) {
        uint32_t distance = 0;
        for (size_t d = 0; d < MODEL_TT_DIMS; d++) {
            const int gap = point[d] - 16 * MODEL_TT_READ(int8_t, byte, *basis++);
            distance += (uint32_t)((int32_t)gap * gap);
        }
        const uint32_t rate = MODEL_TT_READ(uint32_t, byte, model_tt_widths[vector]);
        const uint32_t value = model_tt_decay(distance >> $distance_shift$, rate);
        const int16_t kernel = (int16_t)value; /* 16-bit products are the cheap ones on small chips */
        *support += value;
        for (size_t k = 0; k < $sums$; k++) sums[k] += (int32_t)kernel * MODEL_TT_READ(int8_t, byte, *coefficient++);
    }
    for (size_t k = 0; k < MODEL_OUTPUTS; k++) {
@if wide_coefficients
        sums[k] += sums[MODEL_OUTPUTS + k] >> 8;
@end
        outputs[k] = (sums[k] >> 2) + INT32_C(256) * MODEL_TT_READ(int16_t, word, model_tt_biases[k]);
    }
}
