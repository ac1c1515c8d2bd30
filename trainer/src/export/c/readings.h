@if window
static inline int model_tt_convert$suffix$(const $type$ *sample, size_t place)
{
    const int shift = MODEL_TT_READ(int8_t, byte, model_tt_channel_shifts[place]);
    return model_tt_level(place, model_tt_fix_$kind$(sample[model_tt_channel(place)], shift));
}

/* What a stream would keep of a whole window. */
static inline int model_tt_sample$suffix$(const void *readings, size_t time, size_t place)
{
    const $type$ *sample = (const $type$ *)readings + (MODEL_WINDOW % MODEL_TT_BLOCK + time * MODEL_TT_BLOCK) * MODEL_CHANNELS;
    int sum = 0;
    for (size_t t = MODEL_TT_STRIDE - 1; t < MODEL_TT_BLOCK; t += MODEL_TT_STRIDE) sum += model_tt_convert$suffix$(sample + t * MODEL_CHANNELS, place);
    return sum;
}

static inline void model_tt_store$suffix$(volatile int16_t *ring, const model_tt_cursor *cursor, const $type$ *sample)
{
    volatile int16_t *const frame = ring + cursor->at;
    for (size_t place = 0; place < MODEL_TT_KEPT; place++) {
@if halved
        frame[place] = (int16_t)(model_tt_convert$suffix$(sample, place) + (cursor->begun ? frame[place] : 0));
@else
        frame[place] = (int16_t)model_tt_convert$suffix$(sample, place);
@end
    }
}

static inline int model_push$suffix$(model_stream *stream, const $type$ *sample, model_result *result)
{
    if (model_tt_skip(&stream->cursor)) return MODEL_WAITING;
@if float_readings
    if (!model_tt_finite(sample, MODEL_CHANNELS)) return MODEL_INVALID;
@end
    model_tt_store$suffix$(stream->samples, &stream->cursor, sample);
    return model_tt_pushed(stream, result);
}

static inline int model_inbox_push$suffix$(model_inbox *inbox, const $type$ *sample)
{
    if (model_tt_skip(&inbox->cursor)) return MODEL_WAITING;
@if float_readings
    if (!model_tt_finite(sample, MODEL_CHANNELS)) return MODEL_INVALID;
@end
    model_tt_announce(inbox);
    model_tt_store$suffix$(inbox->samples, &inbox->cursor, sample);
    return model_tt_publish(inbox);
}

@end
static inline bool model_run$suffix$(const $type$ *features, model_result *result)
{
@if float_readings
    if (!model_tt_finite(features, MODEL_FEATURES)) return model_tt_refuse(result);
@end
@if window
    const model_tt_timed window = {model_tt_sample$suffix$, features};
    model_tt_run_window(model_tt_load_timed, &window, result);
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
