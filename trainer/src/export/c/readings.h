@if window
static inline int16_t model_tt_sample$suffix$(const void *readings, size_t start, size_t channel)
{
    const int shift = MODEL_TT_READ(int8_t, byte, model_tt_channel_shifts[channel]);
    return model_tt_level(channel, model_tt_fix_$kind$(((const $type$ *)readings)[start + channel], shift));
}

static inline int model_push$suffix$(model_stream *stream, const $type$ *sample, model_result *result)
{
@if float_readings
    if (!model_tt_finite(sample, MODEL_CHANNELS)) return MODEL_INVALID;
@end
    for (size_t channel = 0; channel < MODEL_CHANNELS; channel++) {
        stream->samples[stream->oldest + channel] = model_tt_sample$suffix$(sample, 0, channel);
    }
    return model_tt_advance(stream, result);
}

@end
static inline bool model_run$suffix$(const $type$ *features, model_result *result)
{
@if float_readings
    if (!model_tt_finite(features, MODEL_FEATURES)) return model_tt_refuse(result);
@end
@if window
    model_tt_run_window(model_tt_sample$suffix$, features, result);
@else
    model_tt_number scaled[MODEL_TT_USED];
    for (size_t slot = 0, input = 0; slot < MODEL_TT_USED; slot++, input++) {
@if masked
        input = model_tt_next_used(input);
@end
        scaled[slot] = model_tt_scale_$kind$(slot, features[input]);
    }
    model_tt_answer(scaled, result);
@end
    return true;
}

static inline $answer$ model_predict$suffix$(const $type$ *features)
{
    model_result result;
@if classifier
    return model_run$suffix$(features, &result) ? result.class_index : MODEL_INVALID;
@else
    return model_run$suffix$(features, &result) ? model_value(&result) : model_tt_float(UINT32_C(0x7FC00000));
@end
}
