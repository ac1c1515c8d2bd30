/* What an anomaly model says beside its score. */
#ifndef TT_HEAD_CAUSE_H
#define TT_HEAD_CAUSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What is most out of line in an input. */
typedef struct {
    size_t channel; /* its place among the readings of a row or of a sample, from 0 */
    int measure; /* what was measured of it: one of the MEASURE constants */
    bool is_high; /* whether that is higher than in the nearest normal pattern, and not lower */
    uint16_t from, to; /* a band's ends, in 65536ths of the sample rate */
} tt_cause;

/* It is on while `in_a_row` scores or more have been above `threshold`, which may be moved at any time. */
typedef struct {
    uint32_t threshold;
    uint16_t in_a_row;
    uint16_t run; /* those so far: set it to 0 to start afresh */
} tt_alarm;

#endif
