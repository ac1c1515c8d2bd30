/* Whether a window is out of range: a channel is dead, frozen, at its rail or in other units. This looks at a few of
 * the samples, and leaves each channel as soon as they show that it is sound. */
#ifndef TT_FEATURES_RANGE_H
#define TT_FEATURES_RANGE_H

#include "../base/numbers.h"
#include "../kernel/work.h"
#include "sources.h"

enum { TT_FIRST_PROBES = 4, TT_PROBES = 16, TT_SPARE_PROBES = 24, TT_MOST_OUTSIDE = 3 };

/* Multiples of the golden ratio cover a window evenly however few they are, and do not fall in step with a tone. */
TT_INLINE int tt_probe(const tt_model *model, const tt_window *window, unsigned probe, size_t place)
{
    const size_t time = (size_t)((uint32_t)((probe + 1) * 40503u & 0xFFFFu) * TT(kept_length) >> 16);
    if (window->sample) return tt_kept_sample(model, window, time, place);
    const size_t back = (TT(kept_length) - time) * TT(kept_channels) - place;
    return window->ring[window->end - back + (window->end < back ? window->size : 0)];
}

/* A stored least movement or least size, in steps of a sample. */
TT_INLINE int tt_least(const uint8_t *stored) { return (int)((tt_read_u8(stored) * tt_read_u8(stored) + 3) >> 2); }

/* Of sound, only the first channel has bounds. */
TT_INLINE size_t tt_bounded(const tt_model *model) { return TT(frame) != 0 ? 1 : TT(kept_channels); }

/* The place of the first channel that is out of range. If only all of them together are too faint, it is 0. */
TT_APART int tt_stray_place(const tt_model *model, const tt_window *window)
{
    const uint8_t *bounds = TT(bounds) + 1;
    const int length = (int)TT(kept_length);
    const unsigned probes = (unsigned)TT_MIN(TT_MAX(length, TT_FIRST_PROBES), TT_PROBES);
    int32_t surplus = 0;
    unsigned spare = TT_SPARE_PROBES;
    for (size_t place = 0; place < tt_bounded(model); place++, bounds += 4) {
        int least = 32767, most = -32767;
        unsigned outside = 0;
        surplus -= tt_least(TT(bounds));
        for (unsigned probe = 0; probe < probes; probe++) {
            const int sample = tt_probe(model, window, probe, place);
            if (sample < least) least = sample;
            if (sample > most) most = sample;
            if (sample >> 7 < tt_read_i8(bounds) || sample >> 7 > tt_read_i8(bounds + 1)) outside++;
            if (probe < TT_FIRST_PROBES) surplus += sample < 0 ? -sample : sample;
            if (probe < TT_FIRST_PROBES - 1) continue;
            const bool is_still = most - least < tt_least(bounds + 2);
            if (outside > TT_MOST_OUTSIDE || (is_still && probe == probes - 1)) return (int)place;
            if ((outside == 0 && !is_still) || spare == 0) break;
            spare--;
        }
    }
    return surplus < 0 ? 0 : TT_IN_RANGE;
}

TT_INLINE int tt_stray_channel(const tt_model *model, const tt_window *window)
{
    const int place = TT(bounds_len) > 4 * tt_bounded(model) ? tt_stray_place(model, window) : TT_IN_RANGE;
    return place != TT_IN_RANGE && TT(picks_channels) && TT(frame) == 0 ? (int)tt_read_u8(TT(kept) + place) : place;
}

#endif
