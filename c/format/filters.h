/* Checking a model's learnt filters. Afterwards no sum can overflow, and a stream agrees with a whole window. */
#ifndef TT_FORMAT_FILTERS_H
#define TT_FORMAT_FILTERS_H

#include "../features/filters.h"
#include "reader.h"

/* Reads a layer of so many `inputs`, which have so many `steps` in a window and in a `hop`. Those become its outputs'. */
static inline bool tt_load_layer(tt_reader *reader, size_t *inputs, size_t *steps, size_t *hop)
{
    const uint8_t *const layer = tt_next_span(reader, TT_HEADER_LEN).at;
    if (reader->failed) return false;
    const size_t taps = layer[TT_TAPS], stride = layer[TT_STRIDE], width = layer[TT_WIDTH], span = tt_read_u16(layer + TT_SPAN);
    const size_t columns = taps * *inputs, terms = tt_is_separable(layer) ? *inputs : columns;
    if (stride == 0 || stride > taps || taps > *steps || width == 0 || (width | terms) % 4 != 0 || columns > 256) return false;
    if (layer[TT_PER_PART] == 0 || span == 0 || tt_shift_of_sums(layer) > 12 || span > 1u << tt_shift_of_sums(layer)) return false;
    if (tt_is_separable(layer)) (void)tt_next_span(reader, columns);
    for (size_t output = 0; output < width; output++) {
        if (output % 4 == 0) (void)tt_next_span(reader, 4 * terms);
        const uint32_t word = tt_next_fixed(reader, 4);
        if ((word & 255u) >= 32 || word + (UINT32_C(1) << 30) > UINT32_C(1) << 31) return false;
    }
    *inputs = width;
    *steps = (*steps - taps) / stride + 1;
    if (*hop % stride != 0) return false;
    if (layer[TT_SEGMENTS] != 0 && ((*steps - 1) / span + 1 != layer[TT_SEGMENTS] || *hop % (stride * span) != 0)) return false;
    *hop /= stride;
    return !reader->failed;
}

/* Takes the `C` section, once the channels and the rate are known. */
static inline bool tt_load_filters(tt_model *model, tt_span section)
{
    tt_reader reader = {section, false};
    model->thinning = tt_next_byte(&reader);
    model->magnitude_count = tt_next_byte(&reader);
    model->pool_mask_len = tt_next_byte(&reader);
    model->magnitudes = tt_next_span(&reader, model->magnitude_count).at;
    model->pool_mask = tt_next_span(&reader, model->pool_mask_len).at;
    model->layers = reader.rest.at;
    model->layers_end = section.at + section.len;
    size_t hop = model->hop < model->length ? model->hop / (model->stride << model->halvings) : 0;
    if (reader.failed || model->thinning == 0 || hop % model->thinning != 0 || (uintptr_t)model->layers_end % 4 != 0) return false;
    for (size_t at = 0; at < model->magnitude_count; at++) {
        if (model->magnitudes[at] + 3u > model->kept_channels) return false;
    }

    size_t inputs = model->kept_channels + model->magnitude_count, steps = model->kept_length, words = 1 + TT_COUNTS, pool = 0;
    while (reader.rest.len > 0) {
        const uint8_t *const layer = reader.rest.at;
        const size_t before = inputs;
        if (!tt_load_layer(&reader, &inputs, &steps, &hop)) return false;
        words += tt_layer_words(layer, layer[TT_TAPS] * before);
        if (words + inputs / 2 > 8192) return false;
        for (size_t left = (layer[TT_SEGMENTS] + layer[TT_PER_PART] - 1u) / layer[TT_PER_PART] * inputs; left > 0; left--, pool++) {
            model->pooled += pool / 8 >= model->pool_mask_len || model->pool_mask[pool / 8] >> pool % 8 & 1;
        }
    }
    model->filter_words = words + inputs / 2;
    model->front += model->pooled + 1 + 2 * model->filter_words;
    model->frames = model->kept_length;
    model->kept_length = (model->frames - 1) / model->thinning + 1;
    model->phase = (unsigned)((model->frames - 1) % model->thinning);
    return model->pooled > 0;
}

#endif
