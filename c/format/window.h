/* Checking a model's window, its list of features and its rules for events. */
#ifndef TT_FORMAT_WINDOW_H
#define TT_FORMAT_WINDOW_H

#include "../features/catalogue.h"
#include "../kernel/work.h"
#include "reader.h"

#if TT_HAS_FILTERS
#include "filters.h"
#endif

static inline bool tt_load_field(tt_model *model, tt_span field)
{
    tt_reader reader = {field, false};
    model->length = model->frames = model->kept_length = tt_next_fixed(&reader, 2);
    model->hop = (unsigned)tt_next_fixed(&reader, 2);
    model->channels = model->kept_channels = tt_next_byte(&reader);
    model->group_count = tt_next_byte(&reader);
    model->channel_shifts = tt_next_span(&reader, model->channels).at;
    model->groups = tt_next_span(&reader, model->group_count).at;
    model->channel_offsets = reader.rest.at;
    model->has_channel_offsets = reader.rest.len > 0;
    model->readings = model->length * model->channels;
    model->stride = model->thinning = 1;
    if (reader.failed) return false;
    for (size_t group = 0; group < model->group_count; group++) {
        if (model->groups[group] + 3u > model->channels) return false;
    }
    return model->length >= 2 && model->length <= 4096 && model->hop > 0 && model->channels > 0 && model->readings <= 16384
        && (reader.rest.len == 0 || reader.rest.len == 2 * model->channels);
}

/* Takes the `M` section. */
static inline bool tt_load_bands(tt_model *model, tt_span edges)
{
    unsigned before = 0;
    for (size_t at = 0; at < edges.len; before = edges.at[at++]) {
        if (edges.at[at] <= before) return false;
    }
    model->band_edges = edges.at;
    model->band_channels = edges.len;
    model->front = model->frame = 256;
    model->readings *= model->frame;
    return edges.len >= 2 && edges.len <= 32 && before <= 128 && model->channels == 1 && !model->has_channel_offsets;
}

/* Reads a list's entry. False unless all that its feature reads exists. Raises `spare` to the words that it needs. */
static inline bool tt_load_feature(const tt_model *model, tt_reader *reader, size_t *spare)
{
    unsigned head = tt_next_byte(reader);
    if (head >= TT_CHANNEL) {
        if (tt_next_byte(reader) + (head == TT_MAGNITUDE ? 2 : 0) >= model->kept_channels) return false;
        if (head >= TT_SUM && tt_next_byte(reader) >= model->kept_channels) return false;
        head = tt_next_byte(reader);
    }
    const unsigned kind = head >> 3;
    const uint32_t argument = tt_next_fixed(reader, tt_argument_bytes(kind));
    size_t len = model->kept_length >> (head & 7u), needed = 0;
    if (reader->failed || kind > TT_EXCESS || len == 0) return false;
    if (kind == TT_CENTROID || kind == TT_BAND) {
        needed = tt_points(len);
        if (kind == TT_BAND && ((argument & 0xFFFFu) >= argument >> 16 || argument >> 16 > needed / 2)) return false;
    } else if (kind == TT_CORRELATION) {
        needed = (model->kept_length + 1) / 2;
        if (argument >= model->kept_channels) return false;
    } else {
        (void)tt_part(argument & 31u, &len);
    }
    if (needed > *spare) *spare = needed;
    return len > 0;
}

/* Takes the `F` section and any `filters`, and returns the number of their features, or 0 if it is refused. */
static inline size_t tt_load_list(tt_model *model, tt_span section, tt_span filters, size_t *spare)
{
    tt_reader reader = {section, false};
    const unsigned rate = tt_next_byte(&reader);
    const tt_span kept = tt_next_span(&reader, tt_next_byte(&reader));
    model->stride = rate / 8 + 1;
    model->halvings = rate % 8;
    const size_t block = (size_t)model->stride << model->halvings, channels = TT_MAX(model->channels, model->band_channels);
    if (kept.len == 0 || kept.len > channels || model->halvings > 5 || model->length < 2 * block) return 0;
    if (model->frame != 0 && model->stride > 1) return 0;
    if (model->hop < model->length && model->hop % block != 0) return 0;
    for (size_t place = 0; place < kept.len; place++) {
        if (kept.at[place] >= channels) return 0;
    }
    model->is_listed = model->picks_channels = true;
    model->kept = kept.at;
    model->kept_channels = kept.len;
    model->frames = model->kept_length = model->length / block;
    model->list = reader.rest.at;
#if TT_HAS_FILTERS
    if (filters.at && (!tt_load_filters(model, filters) || (model->thinning > 1 && reader.rest.len > 0))) return 0;
#else
    (void)filters;
#endif
    size_t count = model->pooled;
    for (; reader.rest.len > 0; count++) {
        if (!tt_load_feature(model, &reader, spare)) return 0;
    }
    return count;
}

/* Returns the number of inputs that the window gives, or 0 if it is refused. `list.at` is null if there is none. */
static inline size_t tt_load_window(tt_model *model, tt_span field, tt_span list, tt_span filters, tt_span bands)
{
    if (!tt_load_field(model, field) || (list.at && model->is_masked)) return 0;
    if (TT_HAS_SOUND && bands.at && !tt_load_bands(model, bands)) return 0;
    size_t spare = list.at ? 0 : tt_points(model->length);
    const size_t inputs = list.at ? tt_load_list(model, list, filters, &spare) : tt_catalogue_len(model);
    model->scratch = TT_MAX((model->kept_length + 1) / 2 + spare, model->frame != 0 ? 0 : model->filter_words);
    if (model->frame != 0) model->whole = (model->front + model->kept_length * model->kept_channels + 1) / 2;
    return inputs;
}

/* Takes the `E` section. */
static inline bool tt_load_rules(tt_model *model, tt_span section)
{
    tt_reader reader = {section, false};
    model->has_events = true;
    model->background = (int)tt_next_fixed(&reader, 2);
    model->gate_range = (unsigned)tt_next_fixed(&reader, 2);
    model->enough = (unsigned)tt_next_fixed(&reader, 2);
    model->ample = (unsigned)tt_next_fixed(&reader, 2);
    model->rest = (unsigned)tt_next_fixed(&reader, 2);
    model->gate_channels = tt_next_byte(&reader);
    (void)tt_next_byte(&reader); /* the share of idle windows */
    model->smoothing = tt_next_byte(&reader);
    model->active = tt_next_byte(&reader);
    model->fade = tt_next_byte(&reader);
    return section.len == 15 && model->background < model->classes && model->smoothing <= 7 && model->enough > 0
        && (model->kept_channels >= 8 || model->gate_channels >> model->kept_channels == 0);
}

#endif
