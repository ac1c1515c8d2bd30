static inline uint32_t model_tt_step(uint32_t state)
{
    return state * UINT32_C(1664525) + UINT32_C(1013904223);
}

static inline uint32_t model_tt_mix(uint32_t digest, uint32_t value)
{
    const uint32_t mixed = model_tt_step(digest ^ value);
    return mixed << 15 | mixed >> 17;
}

static inline bool model_self_test(void)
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
    return ((digest ^ digest >> 16) & 0xFFFFu) == $self_test$u;
}
