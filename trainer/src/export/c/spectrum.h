#define MODEL_TT_POINTS $points$

/* 16384 is both a quarter turn and a sine of 1. */
static inline int32_t model_tt_sine(int32_t angle)
{
    const int32_t square = angle * angle >> 14;
    const int32_t inner = 10519 - (1175 * square >> 14);
    return angle * (25728 - (inner * square >> 14)) >> 14;
}

/* A 16-bit Fourier transform of the signal less its mean, as (real, imaginary) pairs.
 * Returns the bits by which the signal was raised. */
static inline int model_tt_transform(const int16_t *x, int32_t mean, int16_t *points)
{
    uint32_t peak = 0;
    int gain = 0;
    for (size_t t = 0; t < MODEL_WINDOW; t++) {
        if (model_tt_magnitude(x[t] - mean) > peak) peak = model_tt_magnitude(x[t] - mean);
    }
    while (gain < 9 && peak << gain < 16384) gain++;

    memset(points, 0, sizeof *points * 2 * MODEL_TT_POINTS);
    for (size_t t = 0, reversed = 0; t < MODEL_WINDOW; t++) {
        size_t place = MODEL_TT_POINTS / 2;
        points[2 * reversed] = (int16_t)((x[t] - mean) * (INT32_C(1) << gain) >> 1);
        for (; reversed & place; place /= 2) reversed ^= place;
        reversed |= place;
    }

    int32_t step = INT32_C(32768);
    for (size_t span = 1; span < MODEL_TT_POINTS; span *= 2, step /= 2) {
        for (size_t offset = 0; offset < span; offset++) {
            const int32_t from_top = 16384 - (int32_t)offset * step;
            const int32_t cosine = model_tt_sine(from_top);
            const int32_t sine = model_tt_sine(16384 - (int32_t)model_tt_magnitude(from_top));
            for (size_t at = offset; at < MODEL_TT_POINTS; at += 2 * span) {
                int16_t *a = &points[2 * at], *b = &points[2 * (at + span)];
                const int32_t a_re = (a[0] + INT32_C(1)) * 16384, a_im = (a[1] + INT32_C(1)) * 16384;
                const int32_t re = b[0] * cosine + b[1] * sine, im = b[1] * cosine - b[0] * sine;
                a[0] = (int16_t)((a_re + re) >> 15);
                a[1] = (int16_t)((a_im + im) >> 15);
                b[0] = (int16_t)((a_re - re) >> 15);
                b[1] = (int16_t)((a_im - im) >> 15);
            }
        }
    }
    return gain;
}

static inline uint32_t model_tt_power(const int16_t *points, size_t bin)
{
    const int32_t re = points[2 * bin], im = points[2 * bin + 1];
    return (uint32_t)(re * re + im * im);
}

static inline size_t model_tt_band_edge(size_t band)
{
    return 1 + band + (size_t)((uint32_t)(band * band) * (MODEL_TT_POINTS / 2 - 12) / 144);
}

/* The centroid, then the energy in each of twelve bands. */
static inline int32_t model_tt_spectral(size_t kind, const int16_t *points, int gain)
{
    uint64_t total = 0, moment = 0;
    if (kind == 0) {
        for (size_t bin = MODEL_TT_POINTS / 2; bin > 0; bin--) {
            total += model_tt_power(points, bin);
            moment += total;
        }
        return model_tt_log(moment + 1) - model_tt_log(total + 1);
    }
    const size_t end = model_tt_band_edge(kind);
    for (size_t bin = model_tt_band_edge(kind - 1); bin < end; bin++) total += model_tt_power(points, bin);
    return model_tt_log((total << 2 * (9 - gain)) + 256);
}
