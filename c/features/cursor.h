/* Where a ring of samples has got to. These start as all zeros, and their fields are private. */
#ifndef TT_FEATURES_CURSOR_H
#define TT_FEATURES_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A frame of the ring holds the mean of a block of samples. */
typedef struct {
    size_t at; /* the frame that the next sample goes to */
    uint16_t wait; /* samples to read until a window ends, or 0 before the first */
    uint8_t gap; /* samples to skip before the next that is read */
    bool begun; /* whether that frame already holds a sample */
    uint8_t heard; /* the samples in a frame of sound so far, which wraps when that is full */
} tt_cursor;

/* The place in a ring that an interrupt handler fills, and what the main loop has seen of it. */
typedef struct {
    tt_cursor cursor;
    uint32_t seen; /* `windows` at the last one that was answered or lost */
    volatile uint32_t windows; /* twice those that have ended, and odd while the next two change */
    volatile uint32_t frames_at_end;
    volatile size_t end;
    volatile uint32_t frames; /* those begun */
} tt_inbox;

#endif
