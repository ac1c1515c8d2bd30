/* A model that is loaded at run time. The other files reach it only through TT(field), and an exported
 * header replaces this file with one in which each field is a constant. */
#ifndef TT_MODEL_H
#define TT_MODEL_H

#include "base/platform.h"
#include "format/fields.h"

/* Each of these macros spares the firmware the code for one kind of model, which is then refused. */
#ifdef TINYTWIN_WITHOUT_INT
#define TT_HAS_INT 0
#else
#define TT_HAS_INT 1
#endif
#ifdef TINYTWIN_WITHOUT_F32
#define TT_HAS_F32 0
#else
#define TT_HAS_F32 1
#endif
#ifdef TINYTWIN_WITHOUT_WINDOW
#define TT_HAS_WINDOW 0
#else
#define TT_HAS_WINDOW 1
#endif
#if defined(TINYTWIN_WITHOUT_FILTERS) || defined(TINYTWIN_WITHOUT_WINDOW)
#define TT_HAS_FILTERS 0
#else
#define TT_HAS_FILTERS 1
#endif
#if defined(TINYTWIN_WITHOUT_SOUND) || defined(TINYTWIN_WITHOUT_WINDOW)
#define TT_HAS_SOUND 0
#else
#define TT_HAS_SOUND 1
#endif
#if defined(TINYTWIN_WITHOUT_EVENTS) || defined(TINYTWIN_WITHOUT_WINDOW)
#define TT_HAS_EVENTS 0
#else
#define TT_HAS_EVENTS 1
#endif
#if defined(TINYTWIN_WITHOUT_ANOMALY) || defined(TINYTWIN_WITHOUT_INT)
#define TT_HAS_ANOMALY 0
#else
#define TT_HAS_ANOMALY 1
#endif
#if defined(TINYTWIN_WITHOUT_ADAPT) || defined(TINYTWIN_WITHOUT_INT)
#define TT_HAS_LEARNT 0
#else
#define TT_HAS_LEARNT 1
#endif
#if !TT_HAS_INT && !TT_HAS_F32
#error "TINYTWIN_WITHOUT_INT and TINYTWIN_WITHOUT_F32 together leave no model to run"
#endif

/* Only an export knows that it can do without these. */
#define TT_HAS_CLASSES 1
#define TT_HAS_VALUE 1
#define TT_HAS_EDGES 1
#define TT_HAS_LIMITS 1
#define TT_HAS_PROBES TT_HAS_WINDOW
#define TT_HAS_CATALOGUE TT_HAS_WINDOW
#define TT_HAS_SEPARABLE 1
#define TT_HAS_LIST 1
#define TT_HAS_LEVELS 1
#define TT_HAS_MAGNITUDES 1
#define TT_HAS_PAIRS 1
#define TT_HAS_STATISTICS 1
#define TT_HAS_MEAN 1
#define TT_HAS_DEVIATION 1
#define TT_HAS_RMS 1
#define TT_HAS_MINIMUM 1
#define TT_HAS_MAXIMUM 1
#define TT_HAS_CHANGE 1
#define TT_HAS_CROSSINGS 1
#define TT_HAS_SEGMENT 1
#define TT_HAS_CENTROID 1
#define TT_HAS_BAND 1
#define TT_HAS_CORRELATION 1
#define TT_HAS_SPECTRUM 1
#define TT_HAS_TAPS 1
#define TT_HAS_SHARE 1
#define TT_HAS_EXCESS 1

/* Only an export takes a sensor's counts. */
#define TT_HAS_GAINS 0

#define TT_MOST_DIMS 96
#define TT(field) (model->field)

#endif
