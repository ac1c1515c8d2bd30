/* The burst that may become an event, and what it holds of each class. These start as all zeros, and their
 * fields are private. */
#ifndef TT_HEAD_BURST_H
#define TT_HEAD_BURST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint16_t hops, resting;
    uint16_t threshold; /* 0 for the model's own */
    bool answered;
} tt_burst;

typedef struct {
    uint32_t evidence;
    uint16_t smooth;
} tt_tally;

#endif
