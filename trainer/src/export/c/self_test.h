@if window
@if listed
/* Noise whose loudness changes from sample to sample, so that any threshold is crossed. */
static inline int model_tt_made_up(const void *readings, size_t time, size_t place)
{
    const uint32_t seed = model_tt_step((uint32_t)time << 8 | (uint32_t)place), hash = model_tt_step(seed * seed);
    (void)readings;
    return ((int)(hash >> 17 ^ 16384u) - 16384) >> (hash >> 12 & 7u);
}

@end
@end
MODEL_TT_APART uint32_t model_tt_probes(void)
{
    /* Volatile, so that the chip does the work rather than the compiler. */
    volatile uint32_t seed = 0;
    uint32_t state = seed, digest = 0;
    for (int probe = 0; probe < 4; probe++) {
        model_tt_number scaled[MODEL_TT_USED];
        model_result result;
        for (size_t i = 0; i < MODEL_TT_USED; i++) {
            state = model_tt_step(state);
            scaled[i] = model_tt_probe((int32_t)(state >> 22 ^ 512u) - 512);
        }
        const uint32_t support = model_tt_answer(scaled, &result);
        for (size_t k = 0; k < MODEL_OUTPUTS; k++) digest = model_tt_mix(digest, (uint32_t)result.outputs[k]);
@if classifier
        digest = model_tt_mix(digest, (uint32_t)result.class_index);
@else
        digest = model_tt_mix(digest, 0);
@end
        digest = model_tt_mix(digest, support);
        digest = model_tt_mix(digest, (uint32_t)model_tt_fix_float(model_tt_float(state >> 9 | UINT32_C(1) << 30), 20));
    }
    return digest;
}

static inline bool model_self_test(void)
{
    uint32_t digest = model_tt_probes();
@if window
@if listed
    const model_tt_timed noise = {model_tt_made_up, NULL};
    model_tt_features(model_tt_load_timed, &noise, NULL, &digest);
@end
@end
    return ((digest ^ digest >> 16) & 0xFFFFu) == $self_test$u;
}
