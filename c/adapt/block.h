/* The examples that a learner holds, in the form that firmware stores them: "TL", their count, the model's checksum,
 * the examples and a CRC-32. The count is always up to date; `tt_seal` writes the rest. */
#ifndef TT_ADAPT_BLOCK_H
#define TT_ADAPT_BLOCK_H

#include "../base/fixed.h"
#include "rule.h"

enum { TT_BLOCK_HEADER = 8, TT_BLOCK_OVERHEAD = 12 };
typedef enum { TT_RESTORED, TT_CUT_SHORT, TT_BLANK, TT_NO_BLOCK, TT_OTHER_MODEL, TT_DAMAGED, TT_TOO_LARGE } tt_restoring;

static inline uint32_t tt_get_bytes(const uint8_t *at, int count)
{
    uint32_t value = 0;
    while (count > 0) value = value << 8 | at[--count];
    return value;
}

static inline void tt_set_bytes(uint8_t *at, int count, uint32_t value)
{
    for (; count > 0; count--, value >>= 8) *at++ = (uint8_t)value;
}

/* From the first byte on, so `to` may overlap the start of `from`. */
static inline void tt_move(uint8_t *to, const uint8_t *from, size_t len)
{
    while (len-- > 0) *to++ = *from++;
}

TT_INLINE tt_examples tt_held(const uint8_t *block)
{
    const tt_examples examples = {block + TT_BLOCK_HEADER, (size_t)tt_get_bytes(block + 2, 2), false};
    return examples;
}

static inline void tt_set_count(uint8_t *block, size_t count) { tt_set_bytes(block + 2, 2, (uint32_t)count); }

TT_INLINE uint8_t *tt_slot(const tt_model *model, uint8_t *block, size_t place)
{
    return block + TT_BLOCK_HEADER + place * tt_example_len(model);
}

/* The model's classes and those of the examples; 0 if it finds anomalies. */
static inline int tt_classes_with(const tt_model *model, const tt_examples *examples)
{
    const int classes = (int)tt_classes_of(model, examples);
    return TT(classes) == 0 || classes < TT(classes) ? TT(classes) : classes;
}

/* How far a class is from being the `winner`. It is 0 only if it is. */
static inline unsigned tt_deficit(const tt_model *model, tt_head head, const int32_t *outputs, int class_index)
{
#if TT_HAS_CLASSES
    const int winner = tt_best_guess(head, outputs);
    if (head.classes == 0 || class_index == winner) return 0;
    if (class_index >= head.classes) return TT_NEW_DEFICIT;
    const uint32_t steps = tt_lag(head, outputs, winner, class_index) / tt_sixteenth(model);
    return steps == 0 ? 1u : (unsigned)TT_MIN(steps, UINT32_C(65535));
#else
    (void)model, (void)head, (void)outputs, (void)class_index;
    return 0;
#endif
}

/* An example's use is its distance to the nearest later one of its class. A full block gives up the least useful. */
static inline void tt_learn(const tt_model *model, uint8_t *block, size_t capacity, const uint8_t *point, int class_index, unsigned deficit)
{
    const tt_examples examples = tt_held(block);
    uint32_t least = UINT32_C(0xFFFFFFFF);
    size_t chosen = examples.count;
    for (size_t place = 0; place < examples.count; place++) {
        uint8_t *const example = tt_slot(model, block, place);
        uint32_t use = tt_get_bytes(example + TT_USE_AT, 2);
        if (tt_get_bytes(example + TT_CLASS_AT, 2) == (uint32_t)class_index) {
            const uint32_t gap = tt_root(tt_example_distance(model, &examples, example, point));
            if (gap < use) use = gap;
            tt_set_bytes(example + TT_USE_AT, 2, use);
        }
        if (examples.count == capacity && use < least) least = use, chosen = place;
    }
    uint8_t *const example = tt_slot(model, block, chosen);
    tt_set_bytes(example + TT_CLASS_AT, 2, (uint32_t)class_index);
    tt_set_bytes(example + TT_DEFICIT_AT, 2, deficit);
    tt_set_bytes(example + TT_USE_AT, 2, 65535u);
    tt_move(example + TT_POINT_START, point, TT(dims));
    if (chosen == examples.count) tt_set_count(block, chosen + 1);
}

/* Drops the examples of one class, and keeps the order of the rest. */
static inline void tt_forget(const tt_model *model, uint8_t *block, int class_index)
{
    const size_t count = tt_held(block).count;
    size_t kept = 0;
    for (size_t place = 0; place < count; place++) {
        const uint8_t *const example = tt_slot(model, block, place);
        if (tt_get_bytes(example + TT_CLASS_AT, 2) == (uint32_t)class_index) continue;
        tt_move(tt_slot(model, block, kept++), example, tt_example_len(model));
    }
    tt_set_count(block, kept);
}

static inline uint32_t tt_checksum(const uint8_t *bytes, size_t len)
{
    uint32_t crc = UINT32_C(0xFFFFFFFF);
    while (len-- > 0) crc = tt_crc(crc, *bytes++);
    return ~crc;
}

/* Returns the block's length. */
static inline size_t tt_seal(const tt_model *model, uint8_t *block)
{
    const size_t covered = TT_BLOCK_HEADER + tt_held(block).count * tt_example_len(model);
    block[0] = 'T';
    block[1] = 'L';
    tt_set_bytes(block + 4, 4, TT(checksum));
    tt_set_bytes(block + covered, 4, tt_checksum(block, covered));
    return covered + 4;
}

/* Takes the examples of a `stored` block in place of its own, or fails and keeps those. */
static inline tt_restoring tt_restore(const tt_model *model, uint8_t *block, size_t capacity, int classes, const uint8_t *stored, size_t size)
{
    if (size < TT_BLOCK_HEADER) return TT_CUT_SHORT;
    if (stored[0] == stored[1] && (stored[0] == 0 || stored[0] == 0xFF)) return TT_BLANK;
    if (stored[0] != 'T' || stored[1] != 'L') return TT_NO_BLOCK;
    if (tt_get_bytes(stored + 4, 4) != TT(checksum)) return TT_OTHER_MODEL;
    const tt_examples examples = tt_held(stored);
    if (TT_BLOCK_OVERHEAD + (uint32_t)examples.count * (uint32_t)tt_example_len(model) > size) return TT_CUT_SHORT;
    const size_t covered = TT_BLOCK_HEADER + examples.count * tt_example_len(model);
    if (tt_checksum(stored, covered) != tt_get_bytes(stored + covered, 4)) return TT_DAMAGED;
    if (examples.count > capacity || tt_classes_of(model, &examples) > (uint32_t)classes) return TT_TOO_LARGE;
    tt_move(block, stored, covered);
    return TT_RESTORED;
}

#endif
