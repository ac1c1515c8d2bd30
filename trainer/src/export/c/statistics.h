@if deviation|rms|correlation
/* The sum of (x - centre)^2 + 1. */
static inline uint64_t model_tt_energy(const int16_t *x, size_t count, int centre)
{
    const int16_t *const end = x + count;
    uint64_t sum = count;
    do {
        const int gap = *x++ - centre;
        sum += (uint32_t)((int32_t)gap * gap);
    } while (x != end);
    return sum;
}

@end
@if minimum
static inline int model_tt_minimum(const int16_t *x, size_t count)
{
    const int16_t *const end = x + count;
    int least = *x;
    do {
        const int value = *x++;
        if (value < least) least = value;
    } while (x != end);
    return least;
}

@end
@if maximum
static inline int model_tt_maximum(const int16_t *x, size_t count)
{
    const int16_t *const end = x + count;
    int most = *x;
    do {
        const int value = *x++;
        if (value > most) most = value;
    } while (x != end);
    return most;
}

@end
@if change
/* The sum of |step| + 1, from each sample to the next. */
static inline uint32_t model_tt_change(const int16_t *x, size_t count)
{
    const int16_t *const end = x + count;
    uint32_t sum = (uint32_t)count - 1;
    int last = *x;
    do {
        const int value = *x++, step = value - last;
        sum += (unsigned)(step < 0 ? -step : step);
        last = value;
    } while (x != end);
    return sum;
}

@end
@if crossings
static inline int model_tt_crossings(const int16_t *x, size_t count, int mean)
{
    const int16_t *const end = x + count;
    int crossings = 0, last = mean - *x;
    do {
        const int below = mean - *x++;
        crossings += (below ^ last) < 0;
        last = below;
    } while (x != end);
    return crossings;
}

@end
@if statistics
/* The kinds that take a part and nothing else. Only a segment's can be empty. */
static inline int32_t model_tt_statistic(model_tt_signal *signal, unsigned kind, unsigned part)
{
    size_t count = signal->len;
    const int16_t *const x = signal->x + model_tt_part(part, &count);
    if (count == 0) return 0;
    switch (kind) {
@if mean
    case MODEL_TT_MEAN: return model_tt_mean(signal, x, count);
@end
@if deviation
    case MODEL_TT_DEVIATION: return model_tt_log(model_tt_energy(x, count, (int)(model_tt_mean(signal, x, count) >> 4)));
@end
@if rms
    case MODEL_TT_RMS: return model_tt_log(model_tt_energy(x, count, 0));
@end
@if minimum
    case MODEL_TT_MINIMUM: return model_tt_minimum(x, count);
@end
@if maximum
    case MODEL_TT_MAXIMUM: return model_tt_maximum(x, count);
@end
@if change
    case MODEL_TT_CHANGE: return model_tt_log(model_tt_change(x, count));
@end
@if crossings
    case MODEL_TT_CROSSINGS: return model_tt_crossings(x, count, (int)(model_tt_mean(signal, x, count) >> 4));
@end
@if segment
    case MODEL_TT_SEGMENT: return model_tt_mean(signal, x, count) - model_tt_mean(signal, signal->x, signal->len);
@end
    default: return 0;
    }
}

@end
@if correlation
/* A little more than the square root. */
static inline uint64_t model_tt_root_above(uint64_t value)
{
    uint32_t scale = 1;
    for (; value >> 32 != 0; value >>= 2) scale *= 2;
    return (model_tt_root((uint32_t)value) + 1) * scale;
}

/* Pearson's correlation times 1024. */
static inline int32_t model_tt_correlation(model_tt_signal *signal, const int16_t *b)
{
    const int16_t *a = signal->x, *const end = a + signal->len;
    const int a_mean = (int)(model_tt_mean(signal, a, signal->len) >> 4);
    const int b_mean = (int)(model_tt_fine_mean(b, signal->len) >> 4);
    uint64_t bound = model_tt_root_above(model_tt_energy(a, signal->len, a_mean));
    int64_t covariance = 0;
    bound *= model_tt_root_above(model_tt_energy(b, signal->len, b_mean));
    do covariance += (int32_t)(*a++ - a_mean) * (*b++ - b_mean); while (a != end);
    for (; bound >> 20 != 0; bound >>= 1) covariance >>= 1;
    return (int32_t)covariance * 1024 / (int32_t)bound;
}
@end
