/* A check, at boot, that this compiler and chip compute what the workstation did. */
#ifndef TT_SELF_TEST_H
#define TT_SELF_TEST_H

#include "run.h"

#if TT_HAS_WINDOW
/* Noise whose loudness changes from sample to sample, so that any threshold is crossed. */
static inline int tt_made_up(const tt_model *model, const void *readings, size_t time, size_t place)
{
    const uint32_t seed = tt_step((uint32_t)time << 8 | (uint32_t)place), hash = tt_step(seed * seed);
    (void)model, (void)readings;
    return ((int)(hash >> 17 ^ 16384u) - 16384) >> (hash >> 12 & 7u);
}

#endif
#if TT_HAS_SOUND
/* Mixes in the channels of a made-up frame of sound, and what each layer's first filters make of its spectrum. A whole
 * window would need the filters' memory a second time. */
TT_APART uint32_t tt_hear(const tt_model *model, tt_i16 *frame, uint32_t digest)
{
    tt_u32 words[TT_MOST_CHANNELS / 2];
    tt_i16 *const values = (tt_i16 *)words;
    for (size_t time = 0; time < TT_FRAME; time++) frame[time] = (int16_t)tt_made_up(model, NULL, time, 0);
    tt_measure_bands(model, frame, values);
    for (size_t at = 0; at < TT(band_channels); at++) digest = tt_mix(digest, (uint32_t)(int32_t)values[at]);
#if TT_HAS_FILTERS
    size_t inputs = TT(kept_channels) + TT(magnitude_count);
    for (const uint8_t *layer = TT(layers); layer != TT(layers_end);) {
        const size_t width = tt_read_u8(layer + TT_WIDTH);
        for (size_t at = 2; at < 6; at++) ((volatile tt_u32 *)words)[at] = 0;
        (void)tt_fire(layer, inputs, frame, values, 4, words + 2);
        for (size_t at = 0; at < 4; at++) digest = tt_mix(digest, (uint32_t)values[at]);
        layer = tt_next_layer(layer, inputs);
        inputs = width;
    }
#endif
    return digest;
}

#endif
/* The digest of the answers to four made-up inputs. */
TT_APART uint32_t tt_probes(const tt_model *model, int32_t *work)
{
    /* Volatile, so that the chip does the work rather than the compiler. */
    volatile uint32_t seed = 0;
    uint32_t state = seed, digest = 0;
    tt_answer answer;
    answer.outputs = work + TT_SUMS_AT(TT);
    answer.out_of_range = TT_IN_RANGE;
    for (int probe = 0; probe < 4; probe++) {
        for (size_t slot = 0; slot < TT(used); slot++) {
            state = tt_step(state);
            const int draw = (int)(state >> 22 ^ 512u) - 512;
#if TT_HAS_INT
            if (!TT(is_float)) ((tt_lane *)work)[slot] = (tt_lane)draw;
#endif
#if TT_HAS_F32
            if (TT(is_float)) ((tt_f32 *)work)[slot] = tt_rounded((float)draw / tt_rounded(3000.0f));
#endif
        }
        const uint32_t support = tt_evaluate_adapted(model, work, &answer);
        const size_t count = tt_output_count(model, tt_head_of(model, false));
        for (size_t at = 0; at < count; at++) digest = tt_mix(digest, (uint32_t)answer.outputs[at]);
        digest = tt_mix(tt_mix(digest, (uint32_t)answer.class_index), support);
        digest = tt_mix(digest, (uint32_t)tt_fix_float(state >> 9 | UINT32_C(1) << 30, 20, 30, INT32_C(1) << 30));
    }
    return digest;
}

TT_INLINE bool tt_self_test(const tt_model *model, int32_t *work)
{
    uint32_t digest = tt_probes(model, work);
#if TT_HAS_SOUND
    if (TT(frame) != 0) digest = tt_hear(model, (tt_i16 *)work, digest);
#endif
#if TT_HAS_WINDOW
    if (TT(is_listed) && (TT(frame) == 0 || TT(pooled) == 0)) {
        tt_window noise;
        tt_timed_window(&noise, tt_made_up, NULL);
        tt_features(model, &noise, work, &digest);
    }
#endif
    return ((digest ^ digest >> 16) & 0xFFFFu) == TT(self_test);
}

#endif
