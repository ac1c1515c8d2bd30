/* Checking a model file, in the order in which the Rust runtime does. After this only the input can be wrong. */
#ifndef TT_FORMAT_LOAD_H
#define TT_FORMAT_LOAD_H

#include "../base/numbers.h"
#include "../tinytwin.h"
#include "choices.h"
#include "reader.h"

#if TT_HAS_WINDOW
#include "window.h"
#endif
#if TT_HAS_LEARNT
#include "learnt.h"
#endif

/* What a file holds that the model's fields do not keep. A section's `at` is null if it is absent. */
typedef struct {
    tt_span list, filters, bands, rules, scoring, learnt, learner, bounds, edges, mask, window, arrays;
    uint32_t inputs, classes;
    unsigned coefficient_bytes;
} tt_parts;

/* Checks the envelope, and cuts `file` to the model's own bytes. */
static inline tinytwin_error tt_open(tt_model *model, tt_span *file)
{
    if (file->len < 8) return TINYTWIN_TRUNCATED;
    const uint32_t magic = tt_read_u32(file->at), len = tt_read_u32(file->at + 4);
    if (magic == 0 || magic == UINT32_C(0xFFFFFFFF)) return TINYTWIN_BLANK;
    if ((magic & UINT32_C(0xFFFFFF)) != UINT32_C(0x575454)) return TINYTWIN_BAD_MAGIC;
    if (magic >> 24 != 1 && magic >> 24 != 2) return TINYTWIN_UNKNOWN_VERSION;
    if (len > file->len) return TINYTWIN_TRUNCATED;
    if (len < 4) return TINYTWIN_BAD_CHECKSUM;
    uint32_t crc = UINT32_C(0xFFFFFFFF);
    for (size_t at = 0; at < len - 4; at++) crc = tt_crc(crc, file->at[at]);
    model->checksum = ~crc;
    file->len = len;
    return model->checksum == tt_read_u32(file->at + len - 4) ? TINYTWIN_OK : TINYTWIN_BAD_CHECKSUM;
}

/* False if one is unknown and cannot be skipped. */
static inline bool tt_read_sections(tt_reader *reader, tt_parts *parts)
{
    for (unsigned name = tt_next_byte(reader); name != 0; name = tt_next_byte(reader)) {
        const tt_span section = tt_next_span(reader, tt_next_fixed(reader, 2));
        if (name == 'F') {
            parts->list = section;
        } else if (name == 'C') {
            parts->filters = section;
        } else if (name == 'M') {
            parts->bands = section;
        } else if (name == 'E') {
            parts->rules = section;
        } else if (name == 'A') {
            parts->scoring = section;
        } else if (name == 'L') {
            parts->learnt = section;
        } else if (name == 'l') {
            parts->learner = section;
        } else if (name == 'b') {
            parts->bounds = section;
        } else if (name == 'V') {
            parts->edges = section;
        } else if (!reader->failed && (name < 'a' || name > 'z')) {
            return false;
        }
    }
    return true;
}

static inline void tt_read_message(tt_reader *reader, tt_model *model, tt_parts *parts)
{
    parts->inputs = tt_next_varint(reader);
    model->dims = tt_next_varint(reader);
    model->rank = tt_next_varint(reader);
    model->head = tt_next_choice(reader, 3);
    if (model->head == TT_REGRESSION) {
        model->value_offset = tt_next_fixed(reader, 4);
    } else {
        parts->classes = tt_next_varint(reader);
    }
    model->metric = tt_next_choice(reader, 3);
    model->is_float = tt_next_choice(reader, 2) == 1;
    if (model->is_float) {
        model->limit = tt_next_fixed(reader, 4);
        model->kernel = tt_next_choice(reader, 3);
        if (model->kernel == TT_POLYNOMIAL) model->degree = tt_next_byte(reader);
    } else {
        model->own_shifts = tt_next_byte(reader);
        model->offset_bytes = tt_next_byte(reader);
        parts->coefficient_bytes = tt_next_byte(reader);
        model->metric_shift = tt_next_byte(reader);
        model->distance_shift = tt_next_byte(reader);
    }
    model->unit = tt_next_fixed(reader, 4);
    model->sharpness_shift = tt_next_byte(reader);
    model->sharpness_rate = tt_next_byte(reader);
    model->max_reach = tt_next_varint(reader);
    model->min_support = tt_next_varint(reader);
    const uint32_t zigzag = tt_next_varint(reader);
    model->min_score = (int32_t)(zigzag >> 1) ^ -(int32_t)(zigzag & 1);
    model->self_test = (unsigned)tt_next_fixed(reader, 2);
    const tt_span names = tt_next_bytes(reader);
    model->names = names.at;
    model->names_len = names.len;
    parts->mask = tt_next_bytes(reader);
    parts->window = tt_next_bytes(reader);
    (void)tt_next_bytes(reader); /* the schema */
    parts->arrays = tt_next_bytes(reader);
}

/* Afterwards every count is at least 1 and within its limit, so no array's size overflows 32 bits. */
static inline bool tt_load_shape(tt_model *model, const tt_parts *parts)
{
    if (parts->inputs > 16384 || (parts->mask.len != 0 && parts->mask.len != (parts->inputs + 7) / 8)) return false;
    if (model->head != TT_REGRESSION && (parts->classes < 2 || parts->classes > 1000)) return false;
    model->readings = model->channels = parts->inputs;
    model->is_masked = parts->mask.len != 0;
    model->mask = parts->mask.at;
    for (size_t input = 0; input < parts->inputs; input++) model->used += !model->is_masked || model->mask[input / 8] >> input % 8 & 1;
    model->own_classes = model->classes = (int)parts->classes;
    model->outputs = (size_t)(model->classes > 2 ? model->classes : 1) * (model->head == TT_TWIN ? 2 : 1);
    return model->dims >= 1 && model->dims <= model->used && (model->metric == TT_PROJECTION || model->dims == model->used)
        && model->rank >= 1 && model->rank <= 32768;
}

static inline size_t tt_weight_count(const tt_model *model) { return model->used * (model->metric == TT_PROJECTION ? model->dims : 1); }

static inline bool tt_load_int(tt_model *model, const tt_parts *parts)
{
    tt_reader arrays = {parts->arrays, false};
    if (model->used > 4000 || model->dims > 96 || model->rank > 980 || model->metric == TT_SHIFT || model->own_shifts > 1) return false;
    if (model->offset_bytes != 1 && model->offset_bytes != 2 && model->offset_bytes != 4) return false;
    if (parts->coefficient_bytes - 1 > 1 || model->metric_shift > 31 || model->distance_shift > 31) return false;
    model->sums = model->outputs * parts->coefficient_bytes;
    model->shifts = tt_next_span(&arrays, model->own_shifts ? model->used : 1).at;
    model->offsets = tt_next_span(&arrays, model->used * model->offset_bytes).at;
    model->weights = tt_next_span(&arrays, tt_weight_count(model)).at;
    model->basis = tt_next_span(&arrays, model->rank * model->dims).at;
    model->widths = tt_next_span(&arrays, model->rank).at;
    model->coefficients = tt_next_span(&arrays, model->rank * model->sums).at;
    model->biases = tt_next_span(&arrays, 2 * model->outputs).at;
    return !arrays.failed && arrays.rest.len == 0;
}

static inline bool tt_load_f32(tt_model *model, const tt_parts *parts)
{
    const size_t scaling = 4 * 2 * model->used, weights = 4 * tt_weight_count(model), biases = 4 * model->outputs;
    const size_t size = scaling + weights + biases + 4 * model->rank * (model->dims + 1 + model->outputs);
    if (size > parts->arrays.len || parts->arrays.len - size > 7) return false;
    model->sums = model->outputs;
    model->scaling = parts->arrays.at + (parts->arrays.len - size);
    model->weights = model->scaling + scaling;
    model->biases = model->weights + weights;
    model->records = model->biases + biases;
    return (uintptr_t)model->scaling % 4 == 0;
}

/* Takes the `A` section. Such a model has three outputs in place of a regression's one. */
static inline bool tt_load_scoring(tt_model *model, const tt_parts *parts)
{
    if (parts->scoring.len != 3 || model->head != TT_REGRESSION || parts->coefficient_bytes != 1 || model->metric != TT_DIAGONAL) return false;
    model->finds_anomalies = true;
    model->gain = tt_read_u16(parts->scoring.at);
    model->emphasis = parts->scoring.at[2];
    model->outputs = model->sums = 3;
    return true;
}

/* Takes the `b` and `V` sections, of any length. */
static inline void tt_load_range(tt_model *model, const tt_parts *parts)
{
    /* Before there was a `b` section, this said that the training data went on beyond saturation. */
    const bool is_unbounded = model->max_reach == (model->is_float ? 1024u : 4095u);
    const size_t edge_count = model->finds_anomalies ? 0 : parts->edges.len / (model->is_float ? 4 : 2);
    model->usual_limit = is_unbounded ? 255 : 14;
    model->bounds = parts->bounds.at;
    model->bounds_len = parts->bounds.len;
    model->edges = parts->edges.at;
    model->edge_count = edge_count < model->used ? edge_count : model->used;
}

/* The zero bytes among the class names. With none, each byte is a name. */
static inline size_t tt_separators(const tt_model *model)
{
    size_t count = 0;
    for (size_t at = 0; at < model->names_len; at++) count += model->names[at] == 0;
    return count;
}

/* Whether this build has the code for a model. */
static inline bool tt_is_enabled(const tt_model *model, const tt_parts *parts)
{
    if (!TT_HAS_WINDOW && (parts->window.len != 0 || parts->list.at)) return false;
    if ((!TT_HAS_EVENTS && parts->rules.at) || (!TT_HAS_ANOMALY && parts->scoring.at)) return false;
    if (!TT_HAS_SOUND && parts->bands.at) return false;
    if ((!TT_HAS_LEARNT && parts->learnt.at) || (!TT_HAS_FILTERS && parts->filters.at)) return false;
    return (TT_HAS_F32 || !model->is_float) && (TT_HAS_INT || model->is_float);
}

/* `model` and `parts` start as all zeros. */
static inline tinytwin_error tt_load(tt_model *model, tt_parts *parts, tt_span file)
{
    const tinytwin_error error = tt_open(model, &file);
    if (error != TINYTWIN_OK) return error;
    tt_reader reader = {file, false};
    (void)tt_next_span(&reader, 8);
    if (file.at[3] == 2 && !tt_read_sections(&reader, parts)) return TINYTWIN_UNKNOWN_SECTION;
    tt_read_message(&reader, model, parts);
    if (reader.failed || reader.rest.len != 4) return TINYTWIN_INCONSISTENT;
    if ((uintptr_t)file.at % 4 != 0) return TINYTWIN_MISALIGNED;
    if (!tt_is_enabled(model, parts)) return TINYTWIN_DISABLED;

    bool holds = tt_load_shape(model, parts) && (!parts->filters.at || (parts->list.at && !parts->scoring.at)) && (!parts->bands.at || parts->list.at);
#if TT_HAS_WINDOW
    if (holds && (parts->window.len != 0 || parts->list.at)) holds = tt_load_window(model, parts->window, parts->list, parts->filters, parts->bands) == parts->inputs;
#endif
#if TT_HAS_EVENTS
    if (holds && parts->rules.at) holds = tt_load_rules(model, parts->rules);
#endif
    holds = holds && (model->is_float ? TT_HAS_F32 && tt_load_f32(model, parts) : TT_HAS_INT && tt_load_int(model, parts));
    if (TT_HAS_ANOMALY && holds && parts->scoring.at) holds = tt_load_scoring(model, parts);
    const size_t separators = tt_separators(model);
    holds = holds && (separators == 0 ? model->names_len : separators + 1) == parts->classes && model->sharpness_shift < 32;
    model->room = model->sums;
    tt_load_range(model, parts);
#if TT_HAS_LEARNT
    if (holds) tt_load_learner(model, parts->learner);
    if (holds && parts->learnt.at) holds = tt_load_examples(model, parts->learnt);
#endif
    return holds ? TINYTWIN_OK : TINYTWIN_INCONSISTENT;
}

#endif
