/* The features that a model without a list selects from with its mask. An export lists them instead. */
#ifndef TT_FEATURES_CATALOGUE_H
#define TT_FEATURES_CATALOGUE_H

#include "sources.h"
#include "spectrum.h"

enum { TT_PER_SIGNAL = 24, TT_BANDS = 12, TT_CORRELATED = 9, TT_LONGEST_ENTRY = 7 };

static inline size_t tt_catalogue_len(const tt_model *model)
{
    const size_t correlated = TT(channels) < TT_CORRELATED ? TT(channels) : (size_t)TT_CORRELATED;
    return (TT(channels) + TT(group_count)) * TT_PER_SIGNAL + correlated * (correlated - 1) / 2;
}

/* Writes the feature at `index` as a list's entry. It names its source only if that is not the `current` one. */
static inline const uint8_t *tt_catalogued(const tt_model *model, size_t index, const tt_source *current, uint8_t *entry)
{
    const size_t signals = TT(channels) + TT(group_count), place = index % TT_PER_SIGNAL;
    size_t first = index / TT_PER_SIGNAL, kind, argument = 0;
    entry[0] = TT_CHANNEL;
    if (first >= signals) {
        kind = TT_CORRELATION;
        first = index - signals * TT_PER_SIGNAL;
        for (argument = 1; first >= argument; argument++) first -= argument;
    } else {
        if (first >= TT(channels)) {
            entry[0] = TT_MAGNITUDE;
            first = TT(groups)[first - TT(channels)];
        }
        if (place < TT_SEGMENT) {
            kind = place;
        } else if (place < TT_SEGMENT + 4) {
            kind = TT_SEGMENT;
            argument = 4 + place - TT_SEGMENT;
        } else if (place < TT_PER_SIGNAL - TT_BANDS) {
            kind = TT_CENTROID;
        } else {
            const size_t spare = tt_points(TT(length)) / 2 - TT_BANDS, from = place - (TT_PER_SIGNAL - TT_BANDS), to = from + 1;
            kind = TT_BAND;
            argument = (from + spare * from * from / 144) | (to + spare * to * to / 144) << 16;
        }
    }
    entry[1] = (uint8_t)first;
    entry[2] = (uint8_t)(8 * kind);
    for (int at = 0; at < 4; at++) entry[3 + at] = (uint8_t)(argument >> 8 * at);
    return entry[0] == current->how && entry[1] == current->first ? entry + 2 : entry;
}

#endif
