/* Computes the features in the list, and scales them. With a `digest`, it mixes them into that.
 *
 * An entry may start with a source, which holds until the next. Then come a byte with the kind and
 * the level, and the kind's arguments. Neighbours share the signal, its mean and its spectrum. */
MODEL_TT_APART void model_tt_features(model_tt_loader *fill, const void *from, model_tt_number *scaled, uint32_t *digest)
{
    int16_t x[MODEL_TT_LENGTH + $spare$];
@if centroid|band|correlation
    int16_t *const spare = x + MODEL_TT_LENGTH;
@end
    const unsigned unloaded = 8;
    const uint8_t *entry = model_tt_list;
    model_tt_source source = {MODEL_TT_CHANNEL, 0, 0};
    model_tt_signal signal = {x, 0, false, 0, -1};
    unsigned level = unloaded;

    for (size_t slot = 0; slot < MODEL_TT_USED; slot++) {
        unsigned head = MODEL_TT_READ(unsigned, byte, *entry++);
        if (head >= MODEL_TT_CHANNEL) {
            source.how = (uint8_t)head;
            source.first = MODEL_TT_READ(uint8_t, byte, *entry++);
@if sums|differences
            if (head >= MODEL_TT_SUM) source.second = MODEL_TT_READ(uint8_t, byte, *entry++);
@end
            head = MODEL_TT_READ(unsigned, byte, *entry++);
            level = unloaded;
        }
        const unsigned wanted = head & 7u;
        if (level != wanted) {
            if (level > wanted) {
                fill(from, &source, x);
                level = 0;
            }
@if levels
            model_tt_halve(x, level, wanted);
            level = wanted;
@end
            signal.len = (size_t)MODEL_TT_LENGTH >> level;
            signal.has_mean = false;
            signal.gain = -1;
        }

        int32_t value = 0;
        switch (head >> 3) {
@if centroid
        case MODEL_TT_CENTROID:
            if (signal.gain < 0) model_tt_spectrum(&signal, spare);
            value = model_tt_centroid(spare, signal.len);
            break;
@end
@if band
        case MODEL_TT_BAND:
            if (signal.gain < 0) model_tt_spectrum(&signal, spare);
            value = model_tt_band(spare, entry, signal.gain);
            entry += 4;
            break;
@end
@if correlation
        case MODEL_TT_CORRELATION: {
            const model_tt_source other = {MODEL_TT_CHANNEL, MODEL_TT_READ(uint8_t, byte, *entry++), 0};
            fill(from, &other, spare);
@if levels
            model_tt_halve(spare, 0, level);
@end
            signal.gain = -1;
            value = model_tt_correlation(&signal, spare);
            break;
        }
@end
@if share
        case MODEL_TT_SHARE: {
            model_tt_filter filter;
            if (model_tt_lay(&signal, entry, &filter)) value = model_tt_share_above(&filter);
            entry += 4;
            break;
        }
@end
@if excess
        case MODEL_TT_EXCESS: {
            model_tt_filter filter;
            if (model_tt_lay(&signal, entry, &filter)) value = model_tt_excess(&filter);
            entry += 4;
            break;
        }
@end
        default:
@if statistics
            value = model_tt_statistic(&signal, head >> 3, MODEL_TT_READ(unsigned, byte, *entry++) & 31u);
@end
            break;
        }
        if (digest) {
            *digest = model_tt_mix(*digest, (uint32_t)value);
        } else {
            scaled[slot] = model_tt_scale_integer(slot, value);
        }
    }
}

MODEL_TT_APART void model_tt_run_window(model_tt_loader *fill, const void *from, model_result *result)
{
@if events
    if (model_tt_idle(fill, from, result)) return;
@end
    model_tt_number scaled[MODEL_TT_USED];
    model_tt_features(fill, from, scaled, NULL);
    model_tt_answer(scaled, result);
}
