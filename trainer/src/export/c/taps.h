@if share|excess
/* A filter of four taps: the mean of the samples under the first two, less that under the others. */
typedef struct {
    const int16_t *taps[4]; /* at its first position */
    size_t positions;
    int threshold;
} model_tt_filter;

/* Lays the filter that a list's entry describes on the signal. False if it has no position there. */
static inline bool model_tt_lay(const model_tt_signal *signal, const uint8_t *entry, model_tt_filter *filter)
{
    const unsigned first = MODEL_TT_READ(unsigned, byte, entry[0]), dilation = first >> 5;
    const unsigned plus = MODEL_TT_READ(unsigned, byte, entry[1]), minus = MODEL_TT_READ(unsigned, byte, entry[2]);
    const int level = MODEL_TT_READ(int8_t, byte, entry[3]);
    const size_t a = (plus & 15u) << dilation, b = plus >> 4 << dilation;
    const size_t c = (minus & 15u) << dilation, d = minus >> 4 << dilation;
    size_t reach = a > b ? a : b;
    if (c > reach) reach = c;
    if (d > reach) reach = d;
    if (reach >= signal->len) return false;

    filter->positions = signal->len - reach;
    const int16_t *const x = signal->x + model_tt_part(first & 31u, &filter->positions);
    filter->taps[0] = x + a;
    filter->taps[1] = x + b;
    filter->taps[2] = x + c;
    filter->taps[3] = x + d;
    filter->threshold = (int)((int32_t)(level * level) * level >> 6);
    return filter->positions > 0;
}

@end
@if share
/* The positions at which the filter is above its threshold. */
MODEL_TT_APART int model_tt_share_above(const model_tt_filter *filter)
{
    const int16_t *a = filter->taps[0], *b = filter->taps[1], *c = filter->taps[2], *d = filter->taps[3];
    const int16_t *const end = a + filter->positions;
    const int threshold = filter->threshold;
    int count = 0;
    do {
        if (model_tt_mid(*a++, *b++) - model_tt_mid(*c++, *d++) > threshold) count++;
    } while (a != end);
    return count;
}

@end
@if excess
/* The root of the sum of what the filter is above its threshold by. */
MODEL_TT_APART int model_tt_excess(const model_tt_filter *filter)
{
    const int16_t *a = filter->taps[0], *b = filter->taps[1], *c = filter->taps[2], *d = filter->taps[3];
    const int16_t *const end = a + filter->positions;
    const int threshold = filter->threshold;
    uint32_t sum = 0;
    do {
        const int output = model_tt_mid(*a++, *b++) - model_tt_mid(*c++, *d++);
        if (output > threshold) sum += (unsigned)output - (unsigned)threshold;
    } while (a != end);
    return (int)model_tt_root(sum);
}
@end
