/* The numbers that a model file gives to its choices. */
#ifndef TT_FORMAT_CHOICES_H
#define TT_FORMAT_CHOICES_H

#include "../model.h"

enum { TT_TWIN, TT_FOLDED, TT_REGRESSION };
enum { TT_DIAGONAL, TT_PROJECTION, TT_SHIFT };
enum { TT_GAUSSIAN, TT_LINEAR, TT_POLYNOMIAL };
#if TT_HAS_WINDOW
enum { TT_CHANNEL = 0xFC, TT_MAGNITUDE, TT_SUM, TT_DIFFERENCE };
enum {
    TT_MEAN, TT_DEVIATION, TT_RMS, TT_MINIMUM, TT_MAXIMUM, TT_CHANGE, TT_CROSSINGS, TT_SEGMENT,
    TT_CENTROID, TT_BAND, TT_CORRELATION, TT_SHARE, TT_EXCESS
};

static inline unsigned tt_argument_bytes(unsigned kind) { return kind == TT_CENTROID ? 0 : kind == TT_BAND || kind >= TT_SHARE ? 4 : 1; }

#endif

#endif
