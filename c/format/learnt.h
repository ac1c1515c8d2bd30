/* A learner's constants, and the examples that a model has learnt. Both come after all else is checked. */
#ifndef TT_FORMAT_LEARNT_H
#define TT_FORMAT_LEARNT_H

#include "../adapt/examples.h"
#include "reader.h"

/* Takes the `l` section. Without one of the right length, an example's kernel follows from the model's mean width. */
static inline void tt_load_learner(tt_model *model, tt_span section)
{
    model->can_learn = !model->is_float && (model->classes > 0 || model->finds_anomalies);
    if (!model->can_learn) return;
    if (section.len == 5) {
        model->example_shift = section.at[0] & 31u;
        model->example_rate = section.at[1];
        model->base = section.at[2];
        model->trust = section.at[3];
        model->floor = section.at[4];
        return;
    }
    unsigned rate = 0;
    for (size_t vector = 0; vector < model->rank; vector++) rate += model->widths[vector];
    rate /= (unsigned)model->rank;
    if (model->distance_shift < 13) rate <<= 13 - model->distance_shift;
    model->example_shift = model->distance_shift < 13 ? 0 : model->distance_shift - 13;
    model->example_rate = TT_MIN(rate, 255);
    model->base = 10;
    model->trust = 188;
    model->floor = 16;
}

/* Takes the `L` section. */
static inline bool tt_load_examples(tt_model *model, tt_span section)
{
    tt_reader reader = {section, false};
    model->has_learnt = true;
    model->example_count = tt_next_fixed(&reader, 2);
    model->examples = tt_next_span(&reader, model->example_count * tt_example_len(model)).at;
    model->new_names = reader.rest.at;
    model->new_names_len = reader.rest.len;
    if (!model->can_learn || reader.failed) return false;
    if (reader.rest.len > 0 && (model->classes == 0 || reader.rest.at[reader.rest.len - 1] != 0)) return false;
    for (size_t at = 0; at < reader.rest.len; at++) model->classes += reader.rest.at[at] == 0;
    model->room = TT_MAX(model->room, (size_t)model->classes);
    const tt_examples examples = {model->examples, model->example_count, true};
    return model->classes <= 1000 && tt_classes_of(model, &examples) <= (uint32_t)TT_MAX(model->classes, 1);
}

#endif
