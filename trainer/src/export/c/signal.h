/* The signal that features are being taken of, and what is known of it so far. */
typedef struct {
    int16_t *x;
    size_t len;
    bool has_mean;
    int32_t fine_mean;
    int gain; /* of its spectrum, or negative if that has not been taken */
} model_tt_signal;

/* The mean of two samples, rounded down. Their sum can need 17 bits, but no difference does. */
static inline int model_tt_mid(int a, int b)
{
    return sizeof(int) > 2 ? (a + b) >> 1 : (a & b) + ((a ^ b) >> 1);
}

@if levels
/* Averages pairs, from the rate of a stream's window at one level down to that at another. */
static inline void model_tt_halve(int16_t *x, unsigned level, unsigned wanted)
{
    while (level < wanted) {
        const int16_t *pair = x, *const end = x + (MODEL_TT_LENGTH >> ++level);
        int16_t *to = x;
        do {
            *to++ = (int16_t)model_tt_mid(pair[0], pair[1]);
            pair += 2;
        } while (to != end);
    }
}

@end
@if parts
/* Part 1 is all of `*count` elements, 2 and 3 are their halves, 4 to 7 their quarters, and so on.
 * Returns its start, and leaves its length in `*count`. */
static inline size_t model_tt_part(unsigned part, size_t *count)
{
    unsigned depth = 0;
    if (part < 2) return 0;
    while (part >> ++depth > 1) {}
    const uint32_t before = (uint32_t)(part - (1u << depth)) * (uint32_t)*count;
    const size_t start = (size_t)(before >> depth);
    *count = (size_t)((before + *count) >> depth) - start;
    return start;
}

@end
@if magnitudes|correlation|excess
/* The floor of the square root, a digit at a time. */
static inline uint32_t model_tt_root(uint32_t value)
{
    uint32_t root = 0, place = UINT32_C(1) << 30;
    while (place >> 4 > value) place >>= 6;
    do {
        const uint32_t trial = root + place;
        root >>= 1;
        if (value >= trial) {
            value -= trial;
            root += place;
        }
        place >>= 2;
    } while (place != 0);
    return root;
}

@end
@if deviation|rms|change|centroid|band
/* 1024 log2(value), exact at powers of two and straight between them. */
static inline int32_t model_tt_log(uint64_t value)
{
    int32_t exponent = 9;
    for (; value >> 32 != 0; value >>= 8) exponent += 8;
    uint32_t mantissa = value == 0 ? 1 : (uint32_t)value;
    for (; mantissa >= 16384; mantissa >>= 4) exponent += 4;
    for (; mantissa >= 2048; mantissa >>= 1) exponent++;
    for (; mantissa < 1024; mantissa <<= 1) exponent--;
    return exponent * 1024 + (int32_t)mantissa;
}

@end
@if mean|deviation|crossings|segment|centroid|band|correlation
/* 16 times the mean of at least one sample. */
static inline int32_t model_tt_fine_mean(const int16_t *x, size_t count)
{
    const int16_t *const end = x + count;
    int32_t sum = 0;
    do sum += *x++; while (x != end);
    return sum * 16 / (int32_t)count;
}

/* The same for a part of the signal. That of all of it is computed once. */
static inline int32_t model_tt_mean(model_tt_signal *signal, const int16_t *x, size_t count)
{
    if (count != signal->len) return model_tt_fine_mean(x, count);
    if (!signal->has_mean) signal->fine_mean = model_tt_fine_mean(x, count);
    signal->has_mean = true;
    return signal->fine_mean;
}
@end
