/* Learnt filters: strided layers that take a stream's frames as they arrive. runtime/FEATURES.md specifies them. */
#ifndef TT_FEATURES_FILTERS_H
#define TT_FEATURES_FILTERS_H

#include "../base/packed.h"
#include "../kernel/work.h"
#include "sources.h"

/* The bytes of a layer's header. */
enum { TT_TAPS, TT_STRIDE, TT_WIDTH, TT_SEGMENTS, TT_PER_PART, TT_SHIFT_OF_SUMS, TT_SPAN, TT_HEADER_LEN = 8 };
/* A layer's memory starts with the steps in its history and the outputs in its running segment. Then come that
 * history, each filter's running sum, and its sums in the closed segments, the oldest first. */
enum { TT_FILLED, TT_SUMMED, TT_COUNTS };

/* The top bit of the shift's byte marks a layer that first filters each input by itself. */
TT_INLINE bool tt_is_separable(const uint8_t *layer) { return tt_read_u8(layer + TT_SHIFT_OF_SUMS) >= 128; }

TT_INLINE unsigned tt_shift_of_sums(const uint8_t *layer) { return tt_read_u8(layer + TT_SHIFT_OF_SUMS) & 127u; }

/* The sums in a layer's closed segments. */
TT_INLINE size_t tt_closed(const uint8_t *layer)
{
    const size_t segments = tt_read_u8(layer + TT_SEGMENTS);
    return (segments - (segments != 0)) * tt_read_u8(layer + TT_WIDTH);
}

TT_INLINE size_t tt_layer_words(const uint8_t *layer, size_t columns)
{
    return TT_COUNTS + (columns + tt_closed(layer)) / 2 + tt_read_u8(layer + TT_WIDTH);
}

TT_INLINE const uint8_t *tt_next_layer(const uint8_t *layer, size_t inputs)
{
    const size_t columns = tt_read_u8(layer + TT_TAPS) * inputs, width = tt_read_u8(layer + TT_WIDTH);
    return layer + TT_HEADER_LEN + (tt_is_separable(layer) ? columns + width * (inputs + 4) : width * (columns + 4));
}

/* The four sums of a group of outputs. Each word of weights has its columns in the order 0, 2, 1, 3. */
TT_INLINE const uint8_t *tt_group_sums(const uint8_t *weights, const tt_i16 *x, const tt_i16 *end, int32_t sums[4])
{
#if TT_DSP
    uint32_t a = 0, b = 0, c = 0, d = 0, low, high, first, second;
#define TT_TWO_ROWS(one, other) \
    "ldrd %[first], %[second], [%[weights]], #8\n\t" \
    "sxtb16 lr, %[first]\n\tsxtb16 %[first], %[first], ror #8\n\t" \
    "smlad %[" one "], %[low], lr, %[" one "]\n\tsmlad %[" one "], %[high], %[first], %[" one "]\n\t" \
    "sxtb16 lr, %[second]\n\tsxtb16 %[second], %[second], ror #8\n\t" \
    "smlad %[" other "], %[low], lr, %[" other "]\n\tsmlad %[" other "], %[high], %[second], %[" other "]\n\t"
    __asm__("1:\tldrd %[low], %[high], [%[x]], #8\n\t" TT_TWO_ROWS("a", "b") TT_TWO_ROWS("c", "d") "cmp %[x], %[end]\n\tbne 1b"
            : [a] "+r"(a), [b] "+r"(b), [c] "+r"(c), [d] "+r"(d), [x] "+r"(x), [weights] "+r"(weights),
              [low] "=&r"(low), [high] "=&r"(high), [first] "=&r"(first), [second] "=&r"(second)
            : [end] "r"(end) : "lr", "cc", "memory");
    sums[0] = (int32_t)a, sums[1] = (int32_t)b, sums[2] = (int32_t)c, sums[3] = (int32_t)d;
#elif TT_THUMB
    /* The sums stay in the high registers, which leaves the low ones for the products. */
    register int32_t a __asm__("r8") = 0, b __asm__("r9") = 0, c __asm__("r10") = 0, d __asm__("r12") = 0;
    uint32_t input, product;
#define TT_TERM(sum, at) \
    "ldrb %[product], [%[weights], #" at "]\n\tsxtb %[product], %[product]\n\tmuls %[product], %[input], %[product]\n\tadd %[" sum "], %[product]\n\t"
#define TT_COLUMN(column, at) "ldrh %[input], [%[x], #2 * " column "]\n\tsxth %[input], %[input]\n\t" \
    TT_TERM("a", at) TT_TERM("b", at " + 4") TT_TERM("c", at " + 8") TT_TERM("d", at " + 12")
    __asm__(".syntax unified\n1:\t" TT_COLUMN("0", "0") TT_COLUMN("1", "2") TT_COLUMN("2", "1") TT_COLUMN("3", "3")
            "adds %[weights], #16\n\tadds %[x], #8\n\tcmp %[x], %[end]\n\tbne 1b"
            : [a] "+r"(a), [b] "+r"(b), [c] "+r"(c), [d] "+r"(d), [x] "+l"(x), [weights] "+l"(weights),
              [input] "=&l"(input), [product] "=&l"(product)
            : [end] "l"(end) : "cc", "memory");
    sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
#else
    int32_t a = 0, b = 0, c = 0, d = 0;
#define TT_ROW(at) ((int32_t)x[0] * tt_read_i8(weights + (at)) + (int32_t)x[2] * tt_read_i8(weights + (at) + 1) \
    + (int32_t)x[1] * tt_read_i8(weights + (at) + 2) + (int32_t)x[3] * tt_read_i8(weights + (at) + 3))
    for (; x != end; x += 4, weights += 16) a += TT_ROW(0), b += TT_ROW(4), c += TT_ROW(8), d += TT_ROW(12);
    sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
#endif
    return weights;
}

/* An output, from its products and its word: a bias whose low byte is also the shift. */
TT_INLINE void tt_respond(int32_t sum, const uint8_t *word, tt_i16 *output, tt_u32 *running)
{
#if TT_DSP || TT_THUMB
    const uint32_t bias = *(const tt_u32 *)(const void *)word;
#else
    const uint32_t bias = tt_read_u32(word);
#endif
    int32_t value = (sum + (int32_t)bias) >> (bias & 31u);
    if ((uint32_t)value >> 15 != 0) value = value < 0 ? 0 : 32767;
    *output = (int16_t)value;
    *running += (uint32_t)value;
}

/* Moves `count` values toward their start, `by` so many places. Volatile, so that no compiler calls `memmove`. */
TT_INLINE void tt_slide(tt_u32 *values, size_t count, size_t by)
{
    if (by % 2 == 0) {
        for (volatile tt_u32 *to = values; to + by / 2 < values + count / 2; to++) *to = to[by / 2];
    } else {
        for (volatile tt_i16 *to = (tt_i16 *)values; to + by < (tt_i16 *)values + count; to++) *to = to[by];
    }
}

/* Makes the running segment the newest closed one, and drops the oldest. */
TT_APART void tt_close(const uint8_t *layer, tt_u32 *running)
{
    const size_t width = tt_read_u8(layer + TT_WIDTH), count = tt_closed(layer);
    if (count > 0) tt_slide(running + width, count, width);
    for (size_t output = 0; output < width; output++) {
        if (count > 0) ((tt_i16 *)(running + width))[count - width + output] = (int16_t)(running[output] >> tt_shift_of_sums(layer));
        running[output] = 0;
    }
}

/* Replaces each of the oldest step's `inputs` with its weighted sum over the steps, cut to 16 bits. */
TT_APART void tt_filter_each(const uint8_t *weights, tt_i16 *history, size_t inputs, size_t columns)
{
    for (size_t input = 0; input < inputs; input++) {
        int32_t sum = 0;
        for (size_t at = input; at < columns; at += inputs) sum += (int32_t)history[at] * tt_read_i8(weights + at);
        history[input] = (int16_t)(sum >> 8);
    }
}

/* Writes outputs up to the `last` for the terms from `history` to `end`, and adds them to their `running` sums. Returns
 * the end of their weights. */
TT_APART const uint8_t *tt_sum_terms(const uint8_t *weights, const tt_i16 *history, const tt_i16 *end, tt_i16 *outputs, const tt_i16 *last,
                                     tt_u32 *running)
{
    do {
        int32_t sums[4];
        weights = tt_group_sums(weights, history, end, sums);
        tt_respond(sums[0], weights, outputs, running);
        tt_respond(sums[1], weights + 4, outputs + 1, running + 1);
        tt_respond(sums[2], weights + 8, outputs + 2, running + 2);
        tt_respond(sums[3], weights + 12, outputs + 3, running + 3);
        weights += 16, outputs += 4, running += 4;
    } while (outputs != last);
    return weights;
}

/* The same for the first `count` outputs of a layer. It may spoil the oldest step of the history. */
TT_INLINE const uint8_t *tt_fire(const uint8_t *layer, size_t inputs, tt_i16 *history, tt_i16 *outputs, size_t count, tt_u32 *running)
{
    const uint8_t *weights = layer + TT_HEADER_LEN;
    size_t terms = tt_read_u8(layer + TT_TAPS) * inputs;
    if (TT_HAS_SEPARABLE && tt_is_separable(layer)) {
        tt_filter_each(weights, history, inputs, terms);
        weights += terms;
        terms = inputs;
    }
    return tt_sum_terms(weights, history, history + terms, outputs, outputs + count, running);
}

/* Runs the first layer, which has all its inputs, and each later one that then has. */
TT_APART void tt_advance(const tt_model *model, tt_u32 *state)
{
    const uint8_t *layer = TT(layers);
    size_t inputs = TT(kept_channels) + TT(magnitude_count);
    do {
        const unsigned taps = tt_read_u8(layer + TT_TAPS), stride = tt_read_u8(layer + TT_STRIDE);
        const size_t columns = taps * inputs, by = stride * inputs;
        tt_u32 *const history = state + TT_COUNTS;
        if (state[TT_SUMMED] == tt_read_u16(layer + TT_SPAN)) state[TT_SUMMED] = 0, tt_close(layer, history + columns / 2);
        state[TT_SUMMED]++;
        state[TT_FILLED] = taps - stride;
        state += tt_layer_words(layer, columns);
        const size_t width = tt_read_u8(layer + TT_WIDTH);
        layer = tt_fire(layer, inputs, (tt_i16 *)history, (tt_i16 *)(state + TT_COUNTS) + (size_t)state[TT_FILLED] * width, width, history + columns / 2);
        inputs = width;
        tt_slide(history, columns, by);
    } while (layer != TT(layers_end) && ++state[TT_FILLED] == tt_read_u8(layer + TT_TAPS));
}

/* The first word of the filters' memory counts the frames until a ring keeps one. */
TT_INLINE void tt_start_filters(const tt_model *model, tt_u32 *memory)
{
    for (size_t word = 1; word < TT(filter_words); word++) ((volatile tt_u32 *)memory)[word] = 0;
    memory[0] = TT(phase);
}

/* Where the next frame's channels go. After them, call `tt_feed`. */
TT_INLINE tt_i16 *tt_next_frame(const tt_model *model, tt_u32 *memory)
{
    return (tt_i16 *)(memory + 1 + TT_COUNTS) + (size_t)memory[1 + TT_FILLED] * (TT(kept_channels) + TT(magnitude_count));
}

TT_INLINE void tt_feed(const tt_model *model, tt_u32 *memory, tt_i16 *frame)
{
    for (size_t at = 0; at != TT(magnitude_count); at++) {
        const tt_i16 *const axes = frame + tt_read_u8(TT(magnitudes) + at);
        frame[TT(kept_channels) + at] = tt_norm(axes[0], axes[1], axes[2]);
    }
    if (++memory[1 + TT_FILLED] == tt_read_u8(TT(layers) + TT_TAPS)) tt_advance(model, memory + 1);
}

/* Writes the features of the window that has just ended. */
TT_APART void tt_pool(const tt_model *model, const tt_u32 *memory, volatile tt_i16 *features)
{
    size_t inputs = TT(kept_channels) + TT(magnitude_count), pool = 0;
    memory++;
    for (const uint8_t *layer = TT(layers); layer != TT(layers_end);) {
        const size_t columns = tt_read_u8(layer + TT_TAPS) * inputs, width = tt_read_u8(layer + TT_WIDTH);
        const size_t part_len = tt_read_u8(layer + TT_PER_PART) * width, count = tt_closed(layer);
        const tt_u32 *const running = memory + TT_COUNTS + columns / 2;
        const tt_i16 *const closed = (const tt_i16 *)(running + width);
        for (size_t start = 0; start <= count && tt_read_u8(layer + TT_SEGMENTS) != 0; start += part_len) {
            /* The last part ends with the segment that is still running. */
            const bool is_last = count - start < part_len;
            for (size_t output = 0; output < width; output++, pool++) {
                if (pool / 8 + 1 <= TT(pool_mask_len) && (tt_read_u8(TT(pool_mask) + pool / 8) >> pool % 8 & 1) == 0) continue;
                uint32_t sum = is_last ? running[output] >> tt_shift_of_sums(layer) : 0;
                for (size_t at = start + output; at < (is_last ? count : start + part_len); at += width) sum += (uint16_t)closed[at];
                *features++ = (int16_t)tt_root(sum << 6);
            }
        }
        memory += tt_layer_words(layer, columns);
        layer = tt_next_layer(layer, inputs);
        inputs = width;
    }
}

/* Takes a frame of a stream, after which so many are `left` until a window ends. The stream starts with the
 * features, and then has the memory at the next whole word. True if its ring should keep the frame. */
TT_INLINE bool tt_take_frame(const tt_model *model, volatile int16_t *stream, const volatile int16_t *frame, size_t left)
{
    const uintptr_t start = (uintptr_t)(stream + TT(pooled));
    tt_u32 *const memory = (tt_u32 *)(start + (start & 2));
    if (left >= TT(frames)) return false;
    if (left == TT(frames) - 1) tt_start_filters(model, memory);
    tt_i16 *const next = tt_next_frame(model, memory);
    for (size_t place = 0; place < TT(kept_channels); place++) next[place] = frame[place];
    tt_feed(model, memory, next);
    if (left == 0) tt_pool(model, memory, stream);
    if (TT(thinning) == 1) return true;
    const bool is_kept = memory[0] == 0;
    memory[0] = (is_kept ? TT(thinning) : memory[0]) - 1u;
    return is_kept;
}

/* The features of a window that a function gives. Each lies where scaling those before it cannot reach. */
static inline const volatile tt_i16 *tt_filter_timed(const tt_model *model, const tt_window *window, int32_t *work)
{
    tt_u32 *const memory = (tt_u32 *)(work + TT_SCRATCH_AT(TT));
    tt_i16 *const features = (tt_i16 *)memory - TT(pooled);
    tt_start_filters(model, memory);
    for (size_t time = 0; time < TT(frames); time++) {
        tt_i16 *const next = tt_next_frame(model, memory);
        for (size_t place = 0; place < TT(kept_channels); place++) next[place] = (int16_t)window->sample(model, window->readings, time, place);
        tt_feed(model, memory, next);
    }
    tt_pool(model, memory, features);
    return features;
}

#endif
