static inline uint32_t model_tt_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float model_tt_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline bool model_tt_finite(const float *readings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (model_tt_bits(readings[i]) << 1 >= UINT32_C(0xFF000000)) return false;
    }
    return true;
}

static inline uint32_t model_tt_magnitude(int32_t value)
{
    return value < 0 ? UINT32_C(0) - (uint32_t)value : (uint32_t)value;
}

/* The self-test's generator, and its digest. */
static inline uint32_t model_tt_step(uint32_t state)
{
    return state * UINT32_C(1664525) + UINT32_C(1013904223);
}

static inline uint32_t model_tt_mix(uint32_t digest, uint32_t value)
{
    const uint32_t mixed = model_tt_step(digest ^ value);
    return mixed << 15 | mixed >> 17;
}

/* reading * 2^shift, rounded toward zero and saturated at 2^30, in integer arithmetic alone. */
static inline int32_t model_tt_fix_float(float reading, int shift)
{
    const uint32_t bits = model_tt_bits(reading);
    const int exponent = (int)(bits >> 23 & 0xFFu);
    const int down = 156 - exponent - shift;
    int32_t fixed = INT32_C(1) << 30;
    if (exponent == 0 || down >= 30) return 0;
    if (down >= 0) fixed = (int32_t)((bits << 8 | UINT32_C(1) << 31) >> 2 >> down);
    return bits >> 31 ? -fixed : fixed;
}

@if int|window
static inline int32_t model_tt_fix_integer(int32_t reading, int shift)
{
    const uint32_t limit = UINT32_C(1) << 30;
    uint32_t fixed = model_tt_magnitude(reading);
    if (fixed == 0 || shift <= -32) return 0;
    if (shift < 0) {
        fixed >>= -shift;
    } else {
        fixed = shift > 30 || fixed > limit >> shift ? limit : fixed << shift;
    }
    return reading < 0 ? -(int32_t)fixed : (int32_t)fixed;
}

static inline int16_t model_tt_saturate(int32_t value, int32_t limit)
{
    return (int16_t)(value > limit ? limit : value < -limit ? -limit : value);
}

@end
@if int|classifier
static const uint16_t model_tt_powers[33] MODEL_TT_FLASH = {
    32768, 32066, 31379, 30706, 30048, 29405, 28774, 28158, 27554, 26964, 26386,
    25821, 25268, 24726, 24196, 23678, 23170, 22674, 22188, 21713, 21247, 20792,
    20347, 19911, 19484, 19066, 18658, 18258, 17867, 17484, 17109, 16743, 16384,
};

/* 2^(14 - distance * rate / 65536) */
static inline uint32_t model_tt_decay(uint32_t distance, uint32_t rate)
{
    const uint32_t vanished = UINT32_C(16) << 16;
    const uint32_t exponent = (distance < vanished ? distance : vanished) * rate;
    if (exponent >= vanished) return 0;
    const size_t step = (size_t)(exponent >> 11 & 31u);
    const uint32_t upper = MODEL_TT_READ(uint32_t, word, model_tt_powers[step]);
    const uint32_t lower = MODEL_TT_READ(uint32_t, word, model_tt_powers[step + 1]);
    return (upper - ((upper - lower) * (exponent & 2047u) >> 11)) >> (exponent >> 16) >> 1;
}

@end
@if !int|!classifier
/* Hides a value from the optimiser. Every float result goes through here, so that none is fused
 * with the next operation, reordered or kept in a wider register, whatever the compiler's flags. */
static inline float model_tt_rounded(float value)
{
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP) && !defined(__SOFTFP__)
    __asm__("" : "+t"(value));
    return value;
#else
    volatile float stored = value;
    return stored;
#endif
}

static inline float model_tt_add(float a, float b) { return model_tt_rounded(a + b); }
static inline float model_tt_sub(float a, float b) { return model_tt_rounded(a - b); }
static inline float model_tt_mul(float a, float b) { return model_tt_rounded(a * b); }
@end
