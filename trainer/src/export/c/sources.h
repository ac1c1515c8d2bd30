/* How a signal is made from the channels that a stream keeps. A sum and a difference are halved. */
typedef struct {
    uint8_t how, first, second;
} model_tt_source;

enum { MODEL_TT_CHANNEL = 0xFC, MODEL_TT_MAGNITUDE, MODEL_TT_SUM, MODEL_TT_DIFFERENCE };

/* Fills `x` with a signal of the window that `from` describes. */
typedef void model_tt_loader(const void *from, const model_tt_source *source, int16_t *x);

@if magnitudes
static inline int16_t model_tt_norm(int x, int y, int z)
{
    return (int16_t)model_tt_root((uint32_t)((int32_t)x * x + (int32_t)y * y + (int32_t)z * z));
}

@end
/* A window in a ring of `size` interleaved samples, which ends before `end`. */
typedef struct {
    const volatile int16_t *samples;
    size_t size, end;
} model_tt_ring;

static inline int16_t *model_tt_load_run(const volatile int16_t *frame, size_t samples, const model_tt_source *source, int16_t *x)
{
    const volatile int16_t *const end = frame + samples;
    const size_t first = source->first;
@if sums|differences
    const size_t second = source->second;
@end
    if (samples == 0) return x;
    switch (source->how) {
@if channels
    case MODEL_TT_CHANNEL:
        do *x++ = frame[first]; while ((frame += MODEL_TT_KEPT) != end);
        break;
@end
@if magnitudes
    case MODEL_TT_MAGNITUDE:
        do *x++ = model_tt_norm(frame[first], frame[first + 1], frame[first + 2]); while ((frame += MODEL_TT_KEPT) != end);
        break;
@end
@if sums
    case MODEL_TT_SUM:
        do *x++ = (int16_t)((frame[first] + frame[second]) >> 1); while ((frame += MODEL_TT_KEPT) != end);
        break;
@end
@if differences
    case MODEL_TT_DIFFERENCE:
        do *x++ = (int16_t)((frame[first] - frame[second]) >> 1); while ((frame += MODEL_TT_KEPT) != end);
        break;
@end
    default: break;
    }
    return x;
}

static inline void model_tt_load_ring(const void *from, const model_tt_source *source, int16_t *x)
{
    const model_tt_ring *const ring = (const model_tt_ring *)from;
    const size_t newer = ring->end < MODEL_TT_SAMPLES ? ring->end : MODEL_TT_SAMPLES, older = MODEL_TT_SAMPLES - newer;
    x = model_tt_load_run(ring->samples + (ring->size - older), older, source, x);
    model_tt_load_run(ring->samples + (ring->end - newer), newer, source, x);
}

/* A window whose samples a function gives, by their time and their channel's place in a stream. */
typedef struct {
    int (*sample)(const void *readings, size_t time, size_t place);
    const void *readings;
} model_tt_timed;

static inline void model_tt_load_timed(const void *from, const model_tt_source *source, int16_t *x)
{
    const model_tt_timed *const timed = (const model_tt_timed *)from;
    for (size_t time = 0; time < MODEL_TT_LENGTH; time++) {
        int value = timed->sample(timed->readings, time, source->first);
@if magnitudes
        if (source->how == MODEL_TT_MAGNITUDE) {
            const int y = timed->sample(timed->readings, time, source->first + 1u);
            value = model_tt_norm(value, y, timed->sample(timed->readings, time, source->first + 2u));
        }
@end
@if sums
        if (source->how == MODEL_TT_SUM) value = (value + timed->sample(timed->readings, time, source->second)) >> 1;
@end
@if differences
        if (source->how == MODEL_TT_DIFFERENCE) value = (value - timed->sample(timed->readings, time, source->second)) >> 1;
@end
        x[time] = (int16_t)value;
    }
}
