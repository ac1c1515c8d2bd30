@if events
/* Whether a few channels are so still that the features can be spared. If so, fills `result`. */
MODEL_TT_APART bool model_tt_idle(model_tt_loader *fill, const void *from, model_result *result)
{
@if gate
    int32_t left = INT32_C($gate_range$);
    for (uint8_t place = 0; place < 8; place++) {
        if (($gate_channels$ >> place & 1) == 0) continue;
        const model_tt_source source = {MODEL_TT_CHANNEL, place, 0};
        int16_t x[MODEL_TT_LENGTH], low = 16383, high = -16384;
        fill(from, &source, x);
        for (size_t time = 0; time < MODEL_TT_LENGTH; time++) {
            if (x[time] < low) low = x[time];
            if (x[time] > high) high = x[time];
        }
        left -= (int32_t)high - low;
        if (left <= 0) return false;
    }

    const int32_t sure = INT32_C(1) << 29;
    for (int at = 0; at < MODEL_OUTPUTS; at++) {
@if twin
        result->outputs[at] = (at / 2 == MODEL_BACKGROUND) == (at % 2 == 1) ? sure : 0;
@else
        result->outputs[at] = at == MODEL_BACKGROUND ? sure : -sure;
@end
    }
    result->class_index = MODEL_BACKGROUND;
    result->unknown = false;
    result->idle = true;
    return true;
@else
    (void)fill, (void)from, (void)result;
    return false;
@end
}

static inline void model_events_reset(model_events *events) { memset(events, 0, sizeof *events); }

/* While some event is likely, a burst adds up each class's smoothed probability. It is answered once. */
static inline bool model_events_push(model_events *events, const model_result *result, model_event *event)
{
    int32_t active = $active$, fade = $fade$, enough = $enough$, ample = $ample$;
    uint16_t shares[MODEL_CLASSES] = {0};
    if (result->class_index == MODEL_INVALID) return false;
    if (!result->idle) {
        model_probabilities(result, shares);
        shares[MODEL_BACKGROUND] = (uint16_t)(MODEL_CERTAIN - shares[MODEL_BACKGROUND]);
    }
    for (int c = 0; c < MODEL_CLASSES; c++) {
        const uint32_t old = events->smooth[c];
        events->smooth[c] = (uint16_t)(((old << $smoothing$) - old + shares[c]) >> $smoothing$);
    }
    if (events->resting > 0) {
        events->resting--;
        return false;
    }

    const bool is_active = (int32_t)(events->smooth[MODEL_BACKGROUND] >> 8) - active >= 0;
    const bool counts = is_active && events->hops < 65535u;
    int leader = MODEL_BACKGROUND; /* which has no evidence */
    if (counts) events->hops++;
    for (int c = 0; c < MODEL_CLASSES; c++) {
        if (counts && c != MODEL_BACKGROUND) events->evidence[c] += events->smooth[c];
        if (events->evidence[c] > events->evidence[leader]) leader = c;
    }
    const int32_t evidence = (int32_t)(events->evidence[leader] >> 12);
    const bool is_event = evidence >= enough;
    const bool is_over = !is_active || (is_event && (int32_t)(events->smooth[leader] >> 8) - fade < 0);
    const bool is_due = is_event && !events->answered && (is_over || evidence >= ample);
    if (is_due) {
        event->class_index = leader;
        event->confidence = (uint16_t)(events->evidence[leader] / events->hops);
        events->answered = true;
    }
    if (is_over) {
        events->resting = events->answered ? $rest$u : 0u;
        events->hops = 0;
        events->answered = false;
        memset(events->evidence, 0, sizeof events->evidence);
    }
    return is_due;
}
@end
