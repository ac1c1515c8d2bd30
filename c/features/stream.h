/* From readings to the samples that a stream keeps, as they arrive or from a whole window. */
#ifndef TT_FEATURES_STREAM_H
#define TT_FEATURES_STREAM_H

#include "cursor.h"
#include "engine.h"

#if TT_HAS_GAINS
#include "gain.h"
#endif
#if TT_HAS_SOUND
#include "bands.h"
#endif

/* One reading of a sample, in 15 bits. */
TT_INLINE int tt_scaled_reading(const tt_model *model, const void *readings, tt_type type, size_t start, size_t channel)
{
    const int shift = tt_read_i8(TT(channel_shifts) + channel);
    const int32_t offset = TT(has_channel_offsets) ? INT32_C(4096) * tt_read_i16(TT(channel_offsets) + 2 * channel) : 0;
#if TT_HAS_GAINS
    if (type != TT_F32) return tt_saturate(tt_times_gain(tt_integer(readings, type, start + channel), channel) - offset, 16383);
#endif
    if (!TT(has_channel_offsets)) return (int)tt_fix_within(readings, type, start + channel, shift, 14, 16383);
    return tt_saturate(tt_fix(readings, type, start + channel, shift) - offset, 16383);
}

TT_INLINE size_t tt_kept_channel(const tt_model *model, size_t place) { return TT(picks_channels) ? tt_read_u8(TT(kept) + place) : place; }

/* What one reading of a sample adds to its block's mean. */
TT_INLINE int tt_sample(const tt_model *model, const void *readings, tt_type type, size_t start, size_t place)
{
    return tt_scaled_reading(model, readings, type, start, tt_kept_channel(model, place)) >> TT(halvings);
}

/* What a stream would keep of a whole window. Blocks count back from its end. */
TT_INLINE int tt_block_mean(const tt_model *model, const void *readings, tt_type type, size_t time, size_t place)
{
    const size_t block = (size_t)TT(stride) << TT(halvings), start = TT(length) - (TT(frames) - time) * block;
    int sum = 0;
    for (size_t t = TT(stride) - 1; t < block; t += TT(stride)) sum += tt_sample(model, readings, type, (start + t) * TT(channels), place);
    return sum;
}

static inline int tt_whole_f32(const tt_model *model, const void *readings, size_t time, size_t place)
{
    return tt_block_mean(model, readings, TT_F32, time, place);
}

static inline int tt_whole_i16(const tt_model *model, const void *readings, size_t time, size_t place)
{
    return tt_block_mean(model, readings, TT_I16, time, place);
}

static inline int tt_whole_u16(const tt_model *model, const void *readings, size_t time, size_t place)
{
    return tt_block_mean(model, readings, TT_U16, time, place);
}

static inline int tt_whole_i32(const tt_model *model, const void *readings, size_t time, size_t place)
{
    return tt_block_mean(model, readings, TT_I32, time, place);
}

TT_INLINE void tt_timed_window(tt_window *window, int (*sample)(const tt_model *, const void *, size_t, size_t), const void *readings)
{
    window->fill = tt_load_timed;
    window->sample = sample;
    window->readings = readings;
#if TT_HAS_FILTERS
    window->pool = tt_filter_timed;
#endif
}

TT_INLINE void tt_whole_window(tt_window *window, const void *readings, tt_type type)
{
    tt_timed_window(window, type == TT_F32 ? tt_whole_f32 : type == TT_I16 ? tt_whole_i16 : type == TT_U16 ? tt_whole_u16 : tt_whole_i32, readings);
}

#if TT_HAS_FILTERS
/* A stream's filters left their features at its start when the window ended. */
static inline const volatile tt_i16 *tt_pooled(const tt_model *model, const tt_window *window, int32_t *work)
{
    return (void)work, window->ring - TT(front) + TT(frame);
}

#endif
/* A `stream` has any frame of sound, what any filters take, and then a ring of `size`. */
TT_INLINE void tt_ring_window(const tt_model *model, tt_window *window, const volatile int16_t *stream, size_t size, size_t end)
{
#if TT_HAS_FILTERS
    window->pool = tt_pooled;
#endif
    window->fill = tt_load_ring;
    window->sample = NULL;
    window->ring = stream + TT(front);
    window->size = size;
    window->end = end;
}

/* Waits for this many samples, the last of which is read. */
TT_INLINE void tt_await(const tt_model *model, tt_cursor *cursor, unsigned samples)
{
    cursor->wait = (uint16_t)((samples - 1u) / TT(stride) + 1u);
    cursor->gap = (uint8_t)((samples - 1u) % TT(stride));
}

static inline void tt_restart(tt_cursor *cursor)
{
    cursor->wait = 0;
    cursor->begun = false;
    cursor->heard = 0;
}

/* TT_READY if there is something to store: a sample that is read, or a whole frame of sound. */
TT_INLINE int tt_admit(const tt_model *model, tt_cursor *cursor, volatile int16_t *stream, const void *sample, tt_type type)
{
    if (cursor->wait == 0) tt_await(model, cursor, (unsigned)TT(length));
    if (TT(stride) != 1 && cursor->gap != 0) return cursor->gap--, TT_WAITING;
    if (!tt_finite(sample, type, TT(channels))) return TT_INVALID;
    if (!TT_HAS_SOUND || TT(frame) == 0) return TT_READY;
    stream[cursor->heard] = (int16_t)tt_scaled_reading(model, sample, type, 0, 0);
    return ++cursor->heard == 0 ? TT_READY : TT_WAITING;
}

/* Moves past what has been added to the ring's frame. True if that ended a window. */
TT_INLINE bool tt_move_on(const tt_model *model, tt_cursor *cursor, volatile int16_t *stream, size_t size)
{
    const unsigned wait = --cursor->wait;
    cursor->gap = (uint8_t)(TT(stride) - 1);
    cursor->begun = (wait & ((1u << TT(halvings)) - 1)) != 0;
    if (cursor->begun) return false;
#if TT_HAS_FILTERS
    if (TT(pooled) != 0 && !tt_take_frame(model, stream + TT(frame), stream + TT(front) + cursor->at, wait >> TT(halvings))) return false;
#else
    (void)stream;
#endif
    cursor->at = cursor->at + TT(kept_channels) < size ? cursor->at + TT(kept_channels) : 0;
    if (wait != 0) return false;
    tt_await(model, cursor, TT(hop));
    return true;
}

#if TT_HAS_SOUND
TT_APART bool tt_store_bands(const tt_model *model, tt_cursor *cursor, volatile int16_t *stream, size_t size)
{
    volatile int16_t *const frame = stream + TT(front) + cursor->at;
    int16_t channels[TT_MOST_CHANNELS];
    /* Only pushes use the frame of sound. */
    tt_measure_bands(model, (tt_i16 *)(uintptr_t)stream, channels);
    for (size_t place = 0; place < TT(kept_channels); place++) {
        frame[place] = (int16_t)((channels[tt_kept_channel(model, place)] >> TT(halvings)) + (cursor->begun ? frame[place] : 0));
    }
    return tt_move_on(model, cursor, stream, size);
}

#endif
/* Adds what was admitted to a stream whose ring has this `size`. True if it ended a window. */
TT_INLINE bool tt_store(const tt_model *model, tt_cursor *cursor, volatile int16_t *stream, size_t size, const void *sample, tt_type type)
{
#if TT_HAS_SOUND
    if (TT(frame) != 0) return tt_store_bands(model, cursor, stream, size);
#endif
    volatile int16_t *const frame = stream + TT(front) + cursor->at;
    const bool adds = TT(halvings) != 0 && cursor->begun;
    size_t place = TT(kept_channels);
    do {
        place--;
        frame[place] = (int16_t)(tt_sample(model, sample, type, 0, place) + (adds ? frame[place] : 0));
    } while (place > 0);
    return tt_move_on(model, cursor, stream, size);
}

/* Takes a sample into a ring of one window. After TT_READY, `tt_answer_ring` answers that. */
TT_INLINE int tt_push(const tt_model *model, tt_cursor *cursor, int16_t *ring, const void *sample, tt_type type)
{
    const int status = tt_admit(model, cursor, ring, sample, type);
    if (status != TT_READY) return status;
    return tt_store(model, cursor, ring, TT(kept_length) * TT(kept_channels), sample, type) ? TT_READY : TT_WAITING;
}

TT_INLINE void tt_answer_ring(const tt_model *model, const tt_cursor *cursor, const int16_t *ring, int32_t *work, tt_answer *answer)
{
    tt_window window;
    tt_ring_window(model, &window, ring, TT(kept_length) * TT(kept_channels), cursor->at);
    if (!tt_read_window(model, &window, work, answer)) (void)tt_evaluate_adapted(model, work, answer);
}

#endif
