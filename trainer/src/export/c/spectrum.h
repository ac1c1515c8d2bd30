@if centroid|band
/* 16384 is both a quarter turn and a sine of 1. */
static inline int model_tt_sine(int angle)
{
    const int square = (int)((int32_t)angle * angle >> 14);
    const int inner = 10519 - (int)(INT32_C(1175) * square >> 14);
    return (int)((int32_t)angle * (25728 - (int)((int32_t)inner * square >> 14)) >> 14);
}

static inline size_t model_tt_points(size_t len)
{
    size_t size = 32;
    while (size < len) size *= 2;
    return size;
}

/* A 16-bit Fourier transform, in place, of (real, imaginary) pairs in bit-reversed order. */
MODEL_TT_APART void model_tt_transform(int16_t *points, size_t size)
{
    unsigned step = 32768u;
    for (size_t span = 2; span < 2 * size; span *= 2, step /= 2) {
        int32_t from_top = 16384;
        for (size_t offset = 0; offset < span; offset += 2, from_top -= (int32_t)step) {
            const int cosine = model_tt_sine((int)from_top);
            const int sine = model_tt_sine(16384 - (int)model_tt_magnitude(from_top));
            size_t at = offset;
            do {
                int16_t *const a = points + at, *const b = a + span;
                const int32_t re = (int32_t)b[0] * cosine + (int32_t)b[1] * sine;
                const int32_t im = (int32_t)b[1] * cosine - (int32_t)b[0] * sine;
                const int32_t a_re = (int32_t)(a[0] + 1) * 16384, a_im = (int32_t)(a[1] + 1) * 16384;
                a[0] = (int16_t)((a_re + re) >> 15);
                b[0] = (int16_t)((a_re - re) >> 15);
                a[1] = (int16_t)((a_im + im) >> 15);
                b[1] = (int16_t)((a_im - im) >> 15);
                at += 2 * span;
            } while (at < 2 * size);
        }
    }
}

/* Fills `points` with the spectrum of the signal less its mean, raised by as many bits as fit. */
static inline void model_tt_spectrum(model_tt_signal *signal, int16_t *points)
{
    const int16_t *x = signal->x, *const end = x + signal->len;
    const int mean = (int)(model_tt_mean(signal, x, signal->len) >> 4);
    const size_t size = model_tt_points(signal->len);
    size_t reversed = 0;
    int peak = 0, gain = 0;
    do {
        const int gap = *x++ - mean;
        peak |= gap < 0 ? -gap : gap; /* only the highest bit matters */
    } while (x != end);
    for (; gain < 9 && peak < 16384; peak *= 2) gain++;

    memset(points, 0, sizeof *points * 2 * size);
    x = signal->x;
    do {
        size_t place = size;
        points[reversed] = (int16_t)((*x++ - mean) * (1 << gain) >> 1);
        for (; reversed & place; place /= 2) reversed ^= place;
        reversed |= place;
    } while (x != end);
    model_tt_transform(points, size);
    signal->gain = gain;
}

static inline uint32_t model_tt_power(const int16_t *bin)
{
    return (uint32_t)((int32_t)bin[0] * bin[0] + (int32_t)bin[1] * bin[1]);
}

@end
@if centroid
/* The logarithm of the mean bin, weighted by power. */
static inline int32_t model_tt_centroid(const int16_t *points, size_t len)
{
    const int16_t *bin = points + model_tt_points(len);
    uint64_t total = 0, moment = 0;
    do {
        total += model_tt_power(bin);
        moment += total;
        bin -= 2;
    } while (bin != points);
    return model_tt_log(moment + 1) - model_tt_log(total + 1);
}

@end
@if band
static inline size_t model_tt_edge(const uint8_t *bytes)
{
    return 1 + MODEL_TT_READ(size_t, byte, bytes[0]) + 256 * MODEL_TT_READ(size_t, byte, bytes[1]);
}

/* The logarithm of the power in the bins that a list's entry names, with the gain taken out. */
static inline int32_t model_tt_band(const int16_t *points, const uint8_t *entry, int gain)
{
    const int16_t *bin = points + 2 * model_tt_edge(entry), *const end = points + 2 * model_tt_edge(entry + 2);
    uint32_t total = 0;
    do {
        total += model_tt_power(bin);
        bin += 2;
    } while (bin != end);
    return model_tt_log(((uint64_t)total << 2 * (9 - gain)) + 256);
}
@end
