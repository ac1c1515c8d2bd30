/* What the loader finds in a model file. */
#ifndef TT_FORMAT_FIELDS_H
#define TT_FORMAT_FIELDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* runtime/FORMAT.md and runtime/FEATURES.md explain the fields. Pointers lead into the model's bytes. */
typedef struct tt_model {
    size_t readings; /* in a row, or in a whole window */
    size_t channels; /* in a sample, or in a row */
    size_t used, dims, rank, outputs;
    size_t sums; /* one for each output, or for each byte of its coefficients */
    size_t room; /* for those, or for the scores that examples give */
    size_t scratch; /* the words that computing a window's features takes */
    int own_classes, classes; /* without those that were learnt, and with them */
    unsigned head, metric;
    bool is_float, is_masked;
    const uint8_t *mask, *weights, *biases;

    unsigned own_shifts, offset_bytes, metric_shift, distance_shift;
    const uint8_t *shifts, *offsets, *basis, *widths, *coefficients;

    unsigned kernel, degree;
    uint32_t limit;
    const uint8_t *scaling, *records;

    unsigned sharpness_shift, sharpness_rate, self_test;
    uint32_t unit, value_offset, max_reach, min_support, checksum;
    int32_t min_score;
    const uint8_t *names;
    size_t names_len;

    size_t bounds_len, edge_count;
    unsigned usual_limit;
    const uint8_t *bounds, *edges;

    size_t length, kept_length, kept_channels, group_count;
    unsigned hop, stride, halvings;
    bool is_listed, picks_channels, has_channel_offsets;
    const uint8_t *channel_shifts, *channel_offsets, *kept, *groups, *list;

    /* For sound, `length` and `hop` count frames. `frame` is the samples in one, and otherwise 0. A whole window
     * then goes through a stream, in `whole` more words of the work buffer. */
    size_t frame, whole, band_channels;
    const uint8_t *band_edges;

    /* `pooled` counts the filters' features, and is 0 if there are none. `front` is a stream's readings before its ring. */
    size_t frames, pooled, front, filter_words, magnitude_count, pool_mask_len;
    unsigned thinning, phase;
    const uint8_t *magnitudes, *pool_mask, *layers, *layers_end;

    bool has_events;
    int background;
    unsigned gate_channels, gate_range, smoothing, active, fade, enough, ample, rest;

    bool finds_anomalies;
    unsigned gain, emphasis;

    bool can_learn, has_learnt;
    unsigned example_shift, example_rate, base, trust, floor;
    size_t example_count, new_names_len;
    const uint8_t *examples, *new_names;
} tt_model;

#endif
