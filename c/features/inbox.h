/* A stream that an interrupt handler fills. Its pushes never wait. A poll reads the ring in place, and checks
 * afterwards that nothing it read was replaced meanwhile. */
#ifndef TT_FEATURES_INBOX_H
#define TT_FEATURES_INBOX_H

#include "stream.h"

/* On one core `volatile` keeps the steps in order; two need fences. */
#if defined(__ATOMIC_ACQ_REL) && !defined(__AVR__)
#define TT_FENCE() __atomic_thread_fence(__ATOMIC_ACQ_REL)
#else
#define TT_FENCE() (void)0
#endif

TT_INLINE int tt_inbox_push(const tt_model *model, tt_inbox *inbox, volatile int16_t *ring, size_t size, const void *sample, tt_type type)
{
    const int status = tt_admit(model, &inbox->cursor, ring, sample, type);
    if (status != TT_READY) return status;
    /* Whoever sees the sample also sees that its frame was begun. */
    if (!inbox->cursor.begun) inbox->frames = inbox->frames + 1;
    TT_FENCE();
    if (!tt_store(model, &inbox->cursor, ring, size, sample, type)) return TT_WAITING;

    const uint32_t before = inbox->windows;
    inbox->windows = before + 1;
    TT_FENCE();
    inbox->frames_at_end = inbox->frames;
    inbox->end = inbox->cursor.at;
    TT_FENCE();
    inbox->windows = before + 2;
    return TT_READY;
}

/* A small core reads a count a byte at a time, and a push can come between two bytes. */
static inline uint32_t tt_steady(const volatile uint32_t *count)
{
    uint32_t value;
    do value = *count; while (value != *count);
    return value;
}

/* The frames that may begin after a window's end before any of it is replaced. */
TT_INLINE uint32_t tt_slack(const tt_model *model, size_t size)
{
    const uint32_t slots = (uint32_t)(size / TT(kept_channels) - TT(kept_length));
    if (TT(pooled) == 0 || slots == 0) return slots;
    /* The frame that ends the next window replaces the filters' features. A window's first frame in the ring
     * may be kept sooner than the others. */
    const uint32_t period = (uint32_t)(TT(hop) < TT(length) ? TT(hop) / (TT(stride) << TT(halvings)) : TT(frames));
    const uint32_t frames = (slots - 1) * TT(thinning) + TT(phase) + 1;
    return frames < period ? frames : period - 1;
}

TT_INLINE int tt_inbox_poll(const tt_model *model, tt_inbox *inbox, const volatile int16_t *ring, size_t size, uint32_t *lost,
                            int32_t *work, tt_answer *answer)
{
    const uint32_t latest = tt_steady(&inbox->windows);
    if (latest == inbox->seen || latest % 2 == 1) return TT_WAITING;
    TT_FENCE();
    const uint32_t frames_at_end = inbox->frames_at_end;
    tt_window window;
    tt_ring_window(model, &window, ring, size, inbox->end);
    TT_FENCE();
    if (tt_steady(&inbox->windows) != latest) return TT_WAITING;
    if (latest - inbox->seen > 2) {
        *lost += (latest - inbox->seen) / 2 - 1;
        inbox->seen = latest - 2;
        return TT_OVERRUN;
    }
    inbox->seen = latest;

    const bool is_answered = tt_read_window(model, &window, work, answer);
    TT_FENCE();
    if (tt_steady(&inbox->frames) - frames_at_end > tt_slack(model, size)) {
        ++*lost;
        return TT_OVERRUN;
    }
    if (!is_answered) (void)tt_evaluate_adapted(model, work, answer);
    return TT_READY;
}

#endif
