/* The floor of the square root. */
static inline uint32_t model_tt_root(uint32_t value)
{
    uint32_t root = 0;
    for (uint32_t place = UINT32_C(1) << 15; place > 0; place >>= 1) {
        if ((root | place) * (root | place) <= value) root |= place;
    }
    return root;
}

/* 1024 log2(value), exact at powers of two and straight between them. */
static inline int32_t model_tt_log(uint64_t value)
{
    int32_t exponent = 10;
    for (; value >= 2048; value >>= 1) exponent++;
    int32_t mantissa = value == 0 ? 1 : (int32_t)value;
    for (; mantissa < 1024; mantissa *= 2) exponent--;
    return exponent * 1024 + mantissa - 1024;
}

/* 16 times the mean. */
static inline int32_t model_tt_fine_mean(const int16_t *x, size_t count)
{
    int32_t sum = 0;
    for (size_t t = 0; t < count; t++) sum += x[t];
    return sum * 16 / (int32_t)count;
}

static inline int64_t model_tt_products(const int16_t *a, int32_t a_centre, const int16_t *b, int32_t b_centre)
{
    int64_t sum = 0;
    for (size_t t = 0; t < MODEL_WINDOW; t++) sum += (a[t] - a_centre) * (b[t] - b_centre);
    return sum;
}

static inline uint64_t model_tt_energy(const int16_t *x, int32_t centre)
{
    return (uint64_t)model_tt_products(x, centre, x, centre) + MODEL_WINDOW;
}

/* Mean, deviation, RMS, minimum, maximum, mean change, crossings, and the means of four segments. */
static inline int32_t model_tt_statistic(size_t kind, const int16_t *x, int32_t fine_mean)
{
    const int32_t mean = fine_mean >> 4;
    int32_t value = kind == 3 || kind == 4 ? x[0] : 0;
    switch (kind) {
    case 0: return fine_mean;
    case 1: return model_tt_log(model_tt_energy(x, mean));
    case 2: return model_tt_log(model_tt_energy(x, 0));
    case 3:
        for (size_t t = 1; t < MODEL_WINDOW; t++) value = x[t] < value ? x[t] : value;
        return value;
    case 4:
        for (size_t t = 1; t < MODEL_WINDOW; t++) value = x[t] > value ? x[t] : value;
        return value;
    case 5:
        for (size_t t = 1; t < MODEL_WINDOW; t++) value += (int32_t)model_tt_magnitude((int32_t)x[t] - x[t - 1]) + 1;
        return model_tt_log((uint64_t)value);
    case 6:
        for (size_t t = 1; t < MODEL_WINDOW; t++) value += (x[t] > mean) != (x[t - 1] > mean);
        return value;
    default: {
        const size_t start = (kind - 7) * MODEL_WINDOW / 4, end = (kind - 6) * MODEL_WINDOW / 4;
        return start == end ? 0 : model_tt_fine_mean(x + start, end - start) - fine_mean;
    }
    }
}

@if correlations
/* A little more than the square root. */
static inline uint64_t model_tt_root_above(uint64_t value)
{
    uint32_t scale = 1;
    for (; value >> 32 != 0; value >>= 2) scale *= 2;
    return (model_tt_root((uint32_t)value) + 1) * scale;
}

/* Pearson's correlation times 1024. */
static inline int32_t model_tt_correlation(const int16_t *a, const int16_t *b)
{
    const int32_t a_mean = model_tt_fine_mean(a, MODEL_WINDOW) >> 4, b_mean = model_tt_fine_mean(b, MODEL_WINDOW) >> 4;
    int64_t covariance = model_tt_products(a, a_mean, b, b_mean);
    uint64_t bound = model_tt_root_above(model_tt_energy(a, a_mean)) * model_tt_root_above(model_tt_energy(b, b_mean));
    for (; bound >> 20 != 0; bound >>= 1) covariance >>= 1;
    return (int32_t)covariance * 1024 / (int32_t)bound;
}
@end
