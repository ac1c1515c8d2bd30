/* Gives one channel of the sample whose first reading is at `start` in a window. */
typedef int16_t model_tt_sampler(const void *source, size_t start, size_t channel);

/* A fixed-point reading as a 15-bit sample. */
static inline int16_t model_tt_level(size_t channel, int32_t fixed)
{
@if channel_offsets
    fixed -= INT32_C(4096) * MODEL_TT_READ(int16_t, word, model_tt_channel_offsets[channel]);
@else
    (void)channel;
@end
    return model_tt_saturate(fixed, 16383);
}

@if groups
/* Signals are the channels, then the magnitude of each three-axis group. */
@end
static inline void model_tt_load_signal(model_tt_sampler *sample, const void *source, size_t number, int16_t *x)
{
    for (size_t t = 0; t < MODEL_WINDOW; t++) {
@if groups
        if (number >= MODEL_CHANNELS) {
            const size_t first = MODEL_TT_READ(size_t, byte, model_tt_groups[number - MODEL_CHANNELS]);
            uint32_t squares = 0;
            for (size_t axis = 0; axis < 3; axis++) {
                const int32_t value = sample(source, t * MODEL_CHANNELS, first + axis);
                squares += (uint32_t)(value * value);
            }
            x[t] = (int16_t)model_tt_root(squares);
            continue;
        }
@end
        x[t] = sample(source, t * MODEL_CHANNELS, number);
    }
}

/* The catalogue has 24 features of each signal, then the correlation of each pair of channels. */
static inline void model_tt_run_window(model_tt_sampler *sample, const void *source, model_result *result)
{
    model_tt_number scaled[MODEL_TT_USED];
    int16_t x[MODEL_WINDOW] = {0};
@if spectrum|correlations
    int16_t spare[$spare$] = {0};
@end
    size_t loaded = $signals$;
    int32_t fine_mean = 0;
@if spectrum
    int gain = -1;
@end

    for (size_t slot = 0, input = 0; slot < MODEL_TT_USED; slot++, input++) {
@if masked
        input = model_tt_next_used(input);
@end
@if correlations
        if (input >= 24 * $signals$) {
            size_t first = input - 24 * $signals$, second = 1;
            for (; first >= second; second++) first -= second;
            model_tt_load_signal(sample, source, first, x);
            model_tt_load_signal(sample, source, second, spare);
            scaled[slot] = model_tt_scale_integer(slot, model_tt_correlation(x, spare));
            continue;
        }
@end
        const size_t kind = input % 24;
        if (input / 24 != loaded) {
            loaded = input / 24;
            model_tt_load_signal(sample, source, loaded, x);
            fine_mean = model_tt_fine_mean(x, MODEL_WINDOW);
@if spectrum
            gain = -1;
@end
        }
@if spectrum
        if (kind >= 11) {
            if (gain < 0) gain = model_tt_transform(x, fine_mean >> 4, spare);
            scaled[slot] = model_tt_scale_integer(slot, model_tt_spectral(kind - 11, spare, gain));
            continue;
        }
@end
        scaled[slot] = model_tt_scale_integer(slot, model_tt_statistic(kind, x, fine_mean));
    }
    model_tt_answer(scaled, result);
}

static inline size_t model_tt_wrap(size_t at) { return at < MODEL_FEATURES ? at : at - MODEL_FEATURES; }

static inline int16_t model_tt_sample_stream(const void *source, size_t start, size_t channel)
{
    const model_stream *stream = (const model_stream *)source;
    return stream->samples[model_tt_wrap(stream->oldest + start) + channel];
}

/* Moves past the sample that was just stored, and predicts if it is time to. */
static inline int model_tt_advance(model_stream *stream, model_result *result)
{
    stream->oldest = (uint16_t)model_tt_wrap((size_t)stream->oldest + MODEL_CHANNELS);
    if (stream->wait == 0) stream->wait = MODEL_WINDOW;
    if (--stream->wait > 0) return MODEL_WAITING;
    stream->wait = MODEL_HOP;
    model_tt_run_window(model_tt_sample_stream, stream, result);
    return MODEL_READY;
}

static inline void model_reset(model_stream *stream) { stream->oldest = stream->wait = 0; }
