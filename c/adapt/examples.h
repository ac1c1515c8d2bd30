/* Examples, as bytes end to end. Each is its class, its deficit and its use, of two bytes each, and then its point. */
#ifndef TT_ADAPT_EXAMPLES_H
#define TT_ADAPT_EXAMPLES_H

#include "../head/scores.h"
#include "../kernel/int.h"

enum { TT_CLASS_AT = 0, TT_DEFICIT_AT = 2, TT_USE_AT = 4, TT_POINT_START = 6 };

typedef struct {
    const uint8_t *bytes;
    size_t count;
    bool in_model; /* which on an AVR is in another address space */
} tt_examples;

TT_INLINE size_t tt_example_len(const tt_model *model) { return TT(dims) + TT_POINT_START; }

TT_INLINE const uint8_t *tt_example(const tt_model *model, const tt_examples *examples, size_t place)
{
    return examples->bytes + place * tt_example_len(model);
}

TT_INLINE unsigned tt_example_u8(const tt_examples *examples, const uint8_t *at) { return examples->in_model ? tt_read_u8(at) : *at; }

static inline unsigned tt_example_u16(const tt_examples *examples, const uint8_t *at)
{
    return tt_example_u8(examples, at) | tt_example_u8(examples, at + 1) << 8;
}

/* Whether the work buffer holds the coordinates of an answer's input. */
TT_INLINE bool tt_has_point(const tt_answer *answer) { return !answer->idle && answer->class_index != TT_INVALID; }

/* Those coordinates as centred bytes, in steps of 32. */
TT_APART void tt_coarsen(const tt_model *model, const int32_t *work, uint8_t *point)
{
    const tt_lane *const fine = (const tt_lane *)(work + TT_POINT_AT(TT));
    for (size_t d = 0; d < TT(dims); d++) point[d] = (uint8_t)(((tt_element(fine, d) - 2048) >> 5) + 128);
}

TT_INLINE int tt_example_gap(const tt_examples *examples, const uint8_t *example, const uint8_t *point, size_t d)
{
    return (int)point[d] - (int)tt_example_u8(examples, example + TT_POINT_START + d);
}

TT_APART uint32_t tt_example_distance(const tt_model *model, const tt_examples *examples, const uint8_t *example, const uint8_t *point)
{
    uint32_t sum = 0;
    size_t d = 0;
    do {
        const int32_t gap = tt_example_gap(examples, example, point, d);
        sum += (uint32_t)(gap * gap);
    } while (++d < TT(dims));
    return sum;
}

/* One more than the highest class of any example. */
static inline uint32_t tt_classes_of(const tt_model *model, const tt_examples *examples)
{
    uint32_t classes = 0;
    for (size_t place = 0; place < examples->count; place++) {
        const uint32_t own = tt_example_u16(examples, tt_example(model, examples, place) + TT_CLASS_AT);
        if (own >= classes) classes = own + 1;
    }
    return classes;
}

#endif
