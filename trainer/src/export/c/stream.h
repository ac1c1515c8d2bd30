/* The channel that a stream keeps in this place. */
static inline size_t model_tt_channel(size_t place)
{
@if dropped_channels
    return MODEL_TT_READ(size_t, byte, model_tt_kept[place]);
@else
    return place;
@end
}

/* What a fixed-point reading adds to its block's 15-bit mean. */
static inline int model_tt_level(size_t place, int32_t fixed)
{
@if channel_offsets
    fixed -= INT32_C(4096) * MODEL_TT_READ(int16_t, word, model_tt_channel_offsets[place]);
@else
    (void)place;
@end
    return model_tt_saturate(fixed, 16383) >> MODEL_TT_HALVINGS;
}

/* Waits for this many samples, the last of which is read. */
static inline void model_tt_await(model_tt_cursor *cursor, unsigned samples)
{
    cursor->wait = (uint16_t)((samples - 1u) / MODEL_TT_STRIDE + 1u);
    cursor->gap = (uint8_t)((samples - 1u) % MODEL_TT_STRIDE);
}

/* Moves past the next sample if it is not one to read. */
static inline bool model_tt_skip(model_tt_cursor *cursor)
{
    if (cursor->wait == 0) model_tt_await(cursor, MODEL_WINDOW);
    if (MODEL_TT_STRIDE == 1 || cursor->gap == 0) return false;
    cursor->gap--;
    return true;
}

/* Moves past a sample, in a ring of `size`. True if it ended a window. Blocks count back from there. */
static inline bool model_tt_advance(model_tt_cursor *cursor, size_t size)
{
    const unsigned wait = --cursor->wait;
    cursor->gap = MODEL_TT_STRIDE - 1;
    cursor->begun = wait % (1u << MODEL_TT_HALVINGS) != 0;
    if (!cursor->begun) cursor->at = cursor->at + MODEL_TT_KEPT < size ? cursor->at + MODEL_TT_KEPT : 0;
    if (wait == 0) model_tt_await(cursor, MODEL_HOP);
    return wait == 0;
}

static inline void model_tt_restart(model_tt_cursor *cursor)
{
    cursor->wait = 0;
    cursor->begun = false;
}

static inline void model_reset(model_stream *stream) { model_tt_restart(&stream->cursor); }

/* Follows the storing of a sample in a stream. */
static inline int model_tt_pushed(model_stream *stream, model_result *result)
{
    if (!model_tt_advance(&stream->cursor, MODEL_TT_SAMPLES)) return MODEL_WAITING;
    const model_tt_ring ring = {stream->samples, MODEL_TT_SAMPLES, stream->cursor.at};
    model_tt_run_window(model_tt_load_ring, &ring, result);
    return MODEL_READY;
}

/* An inbox's pushes never wait. A poll reads the ring in place, and checks afterwards that nothing it
 * read was replaced meanwhile. On one core `volatile` keeps these steps in order; two need fences. */
#if defined(__ATOMIC_ACQ_REL) && !defined(__AVR__)
#define MODEL_TT_FENCE() __atomic_thread_fence(__ATOMIC_ACQ_REL)
#else
#define MODEL_TT_FENCE() (void)0
#endif

static inline void model_inbox_reset(model_inbox *inbox) { model_tt_restart(&inbox->cursor); }

/* Comes before the storing of a sample in an inbox: whoever sees it also sees that its frame was begun. */
static inline void model_tt_announce(model_inbox *inbox)
{
    if (!inbox->cursor.begun) inbox->frames = inbox->frames + 1;
    MODEL_TT_FENCE();
}

/* And this follows it. */
static inline int model_tt_publish(model_inbox *inbox)
{
    if (!model_tt_advance(&inbox->cursor, MODEL_TT_INBOX)) return MODEL_WAITING;
    const uint32_t before = inbox->windows;
    inbox->windows = before + 1;
    MODEL_TT_FENCE();
    inbox->frames_at_end = inbox->frames;
    inbox->end = inbox->cursor.at;
    MODEL_TT_FENCE();
    inbox->windows = before + 2;
    return MODEL_READY;
}

/* A small core reads a count a byte at a time, and a push can come between two bytes. */
static inline uint32_t model_tt_steady(const volatile uint32_t *count)
{
    uint32_t value;
    do value = *count; while (value != *count);
    return value;
}

static inline int model_inbox_poll(model_inbox *inbox, model_result *result)
{
    const uint32_t latest = model_tt_steady(&inbox->windows);
    if (latest == inbox->seen || latest % 2 == 1) return MODEL_WAITING;
    MODEL_TT_FENCE();
    const uint32_t frames_at_end = inbox->frames_at_end;
    const model_tt_ring ring = {inbox->samples, MODEL_TT_INBOX, inbox->end};
    MODEL_TT_FENCE();
    if (model_tt_steady(&inbox->windows) != latest) return MODEL_WAITING;
    if (latest - inbox->seen > 2) {
        inbox->lost += (latest - inbox->seen) / 2 - 1;
        inbox->seen = latest - 2;
        return MODEL_OVERRUN;
    }
    inbox->seen = latest;

    model_tt_number scaled[MODEL_TT_USED];
@if events
    const bool idle = model_tt_idle(model_tt_load_ring, &ring, result);
@else
    const bool idle = false;
@end
    if (!idle) model_tt_features(model_tt_load_ring, &ring, scaled, NULL);
    MODEL_TT_FENCE();
    if (model_tt_steady(&inbox->frames) - frames_at_end > MODEL_TT_SLACK) {
        inbox->lost++;
        return MODEL_OVERRUN;
    }
    if (!idle) model_tt_answer(scaled, result);
    return MODEL_READY;
}
