/* From an anomaly model's outputs to their cause, and to an alarm. */
#ifndef TT_HEAD_ANOMALY_H
#define TT_HEAD_ANOMALY_H

#include "answer.h"
#include "cause.h"

#if TT_HAS_WINDOW && TT_HAS_SPECTRUM
#include "../features/spectrum.h"
#endif
#if TT_HAS_CATALOGUE
#include "../features/catalogue.h"
#endif

enum { TT_OF_LEVEL, TT_OF_SPREAD, TT_OF_MINIMUM, TT_OF_MAXIMUM, TT_OF_PACE, TT_OF_BAND };

static inline bool tt_push_alarm(tt_alarm *alarm, uint32_t score)
{
    if (score <= alarm->threshold) {
        alarm->run = 0;
    } else if (alarm->run < 65535u) {
        alarm->run++;
    }
    return alarm->run > 0 && alarm->run >= alarm->in_a_row;
}

#if TT_HAS_WINDOW
/* Describes the feature that lies `skipped` after a list's entry. */
static inline void tt_describe(const tt_model *model, const uint8_t *entry, size_t skipped, tt_cause *cause)
{
    unsigned place = 0, head;
    for (;; skipped--) {
        head = tt_read_u8(entry++);
        if (head >= TT_CHANNEL) {
            place = tt_read_u8(entry);
            entry += head >= TT_SUM ? 2 : 1;
            head = tt_read_u8(entry++);
        }
        if (skipped == 0) break;
        entry += tt_argument_bytes(head >> 3);
    }
    const unsigned kind = head >> 3;
    cause->channel = TT(picks_channels) ? tt_read_u8(TT(kept) + place) : place;
    cause->measure = kind == TT_MEAN || kind == TT_SEGMENT ? TT_OF_LEVEL
        : kind == TT_DEVIATION || kind == TT_RMS ? TT_OF_SPREAD
        : kind == TT_MINIMUM ? TT_OF_MINIMUM
        : kind == TT_MAXIMUM ? TT_OF_MAXIMUM
        : kind == TT_BAND ? TT_OF_BAND : TT_OF_PACE;
#if TT_HAS_SOUND
    if (TT(frame) != 0) {
        const size_t band = cause->channel;
        cause->channel = 0;
        if (band > 0) {
            /* A bin lies in the middle of its frequencies. */
            cause->measure = TT_OF_BAND;
            cause->from = (uint16_t)(tt_read_u8(TT(band_edges) + band - 1) * 256u - 128u);
            cause->to = (uint16_t)(tt_read_u8(TT(band_edges) + band) * 256u - 128u);
            return;
        }
    }
#endif
#if TT_HAS_BAND
    if (kind != TT_BAND) return;
    const unsigned level = head & 7u;
    const uint32_t cycle = (uint32_t)tt_points(TT(kept_length) >> level) * TT(stride) << level << TT(halvings);
    cause->from = (uint16_t)tt_quotient((uint32_t)tt_read_u16(entry) << 16, cycle);
    cause->to = (uint16_t)tt_quotient((uint32_t)tt_read_u16(entry + 2) << 16, cycle);
#endif
}

#endif
static inline void tt_find_cause(const tt_model *model, const int32_t *outputs, tt_cause *cause)
{
    const size_t slot = (size_t)outputs[1];
    size_t input = tt_next_used(model, 0);
    for (size_t left = slot; left > 0; left--) input = tt_next_used(model, input + 1);
    cause->channel = input;
    cause->measure = TT_OF_LEVEL;
    cause->is_high = outputs[2] > 0;
    cause->from = cause->to = 0;
#if TT_HAS_CATALOGUE
    if (TT(length) != 0 && !TT(is_listed)) {
        const tt_source none = {0, 0, 0};
        uint8_t written[TT_LONGEST_ENTRY];
        tt_describe(model, tt_catalogued(model, input, &none, written), 0, cause);
        return;
    }
#endif
#if TT_HAS_WINDOW
    if (TT(length) != 0) tt_describe(model, TT(list), slot, cause);
#endif
}

#endif
