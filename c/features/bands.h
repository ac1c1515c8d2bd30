/* The front end for sound: each frame of samples becomes its level, and the logarithm of the power in some bands
 * against that. runtime/FORMAT.md specifies the arithmetic. */
#ifndef TT_FEATURES_BANDS_H
#define TT_FEATURES_BANDS_H

#include "signal.h"

enum { TT_FRAME = 256, TT_MOST_CHANNELS = 32 };

/* 32767 cos(2 pi n / 256). A quarter turn on, that is minus the sine. */
static const int16_t tt_cosines[TT_FRAME] TT_FLASH = {
    32767, 32757, 32728, 32678, 32609, 32521, 32412, 32285, 32137, 31971, 31785, 31580, 31356, 31113, 30852, 30571,
    30273, 29956, 29621, 29268, 28898, 28510, 28105, 27683, 27245, 26790, 26319, 25832, 25329, 24811, 24279, 23731,
    23170, 22594, 22005, 21403, 20787, 20159, 19519, 18868, 18204, 17530, 16846, 16151, 15446, 14732, 14010, 13279,
    12539, 11793, 11039, 10278, 9512, 8739, 7962, 7179, 6393, 5602, 4808, 4011, 3212, 2410, 1608, 804,
    0, -804, -1608, -2410, -3212, -4011, -4808, -5602, -6393, -7179, -7962, -8739, -9512, -10278, -11039, -11793,
    -12539, -13279, -14010, -14732, -15446, -16151, -16846, -17530, -18204, -18868, -19519, -20159, -20787, -21403, -22005, -22594,
    -23170, -23731, -24279, -24811, -25329, -25832, -26319, -26790, -27245, -27683, -28105, -28510, -28898, -29268, -29621, -29956,
    -30273, -30571, -30852, -31113, -31356, -31580, -31785, -31971, -32137, -32285, -32412, -32521, -32609, -32678, -32728, -32757,
    -32767, -32757, -32728, -32678, -32609, -32521, -32412, -32285, -32137, -31971, -31785, -31580, -31356, -31113, -30852, -30571,
    -30273, -29956, -29621, -29268, -28898, -28510, -28105, -27683, -27245, -26790, -26319, -25832, -25329, -24811, -24279, -23731,
    -23170, -22594, -22005, -21403, -20787, -20159, -19519, -18868, -18204, -17530, -16846, -16151, -15446, -14732, -14010, -13279,
    -12539, -11793, -11039, -10278, -9512, -8739, -7962, -7179, -6393, -5602, -4808, -4011, -3212, -2410, -1608, -804,
    0, 804, 1608, 2410, 3212, 4011, 4808, 5602, 6393, 7179, 7962, 8739, 9512, 10278, 11039, 11793,
    12539, 13279, 14010, 14732, 15446, 16151, 16846, 17530, 18204, 18868, 19519, 20159, 20787, 21403, 22005, 22594,
    23170, 23731, 24279, 24811, 25329, 25832, 26319, 26790, 27245, 27683, 28105, 28510, 28898, 29268, 29621, 29956,
    30273, 30571, 30852, 31113, 31356, 31580, 31785, 31971, 32137, 32285, 32412, 32521, 32609, 32678, 32728, 32757,
};

TT_INLINE int32_t tt_cosine(size_t at) { return (int16_t)TT_READ(word, tt_cosines + at); }

/* A complex number of two 16-bit parts. Sums are halved, a product is in steps of 2^15, and all are rounded down. */
#if TT_DSP
typedef uint32_t tt_complex;

TT_INLINE tt_complex tt_twiddle(size_t at) { return tt_lows((uint32_t)tt_cosine(at), (uint32_t)tt_cosine(at + 64)); }
TT_INLINE tt_complex tt_point_at(const tt_i16 *at) { return tt_load_word(at); }
TT_INLINE void tt_put_point(tt_i16 *at, tt_complex point) { ((tt_unaligned *)at)->value = point; }
TT_INLINE tt_complex tt_half_sum(tt_complex a, tt_complex b) { return tt_mids(a, b); }
TT_INLINE tt_complex tt_half_gap(tt_complex a, tt_complex b) { return TT_PACKED("shsub16 %0, %1, %2", a, b); }
TT_INLINE tt_complex tt_minus_i(tt_complex a, tt_complex b) { return TT_PACKED("shsax %0, %1, %2", a, b); }
TT_INLINE tt_complex tt_plus_i(tt_complex a, tt_complex b) { return TT_PACKED("shasx %0, %1, %2", a, b); }

TT_INLINE tt_complex tt_turned(tt_complex a, tt_complex b)
{
    const uint32_t re = TT_PACKED("smusd %0, %1, %2", a, b), im = TT_PACKED("smuadx %0, %1, %2", a, b) << 1;
    return TT_PACKED("pkhtb %0, %1, %2, asr #15", im, re);
}
#else
typedef struct {
    int32_t re, im;
} tt_complex;

TT_INLINE tt_complex tt_parts_of(int32_t re, int32_t im)
{
    const tt_complex point = {re, im};
    return point;
}

TT_INLINE tt_complex tt_twiddle(size_t at) { return tt_parts_of(tt_cosine(at), tt_cosine(at + 64)); }
TT_INLINE tt_complex tt_point_at(const tt_i16 *at) { return tt_parts_of(at[0], at[1]); }
TT_INLINE void tt_put_point(tt_i16 *at, tt_complex point) { at[0] = (int16_t)point.re, at[1] = (int16_t)point.im; }
TT_INLINE tt_complex tt_half_sum(tt_complex a, tt_complex b) { return tt_parts_of((a.re + b.re) >> 1, (a.im + b.im) >> 1); }
TT_INLINE tt_complex tt_half_gap(tt_complex a, tt_complex b) { return tt_parts_of((a.re - b.re) >> 1, (a.im - b.im) >> 1); }
TT_INLINE tt_complex tt_minus_i(tt_complex a, tt_complex b) { return tt_parts_of((a.re + b.im) >> 1, (a.im - b.re) >> 1); }
TT_INLINE tt_complex tt_plus_i(tt_complex a, tt_complex b) { return tt_parts_of((a.re - b.im) >> 1, (a.im + b.re) >> 1); }
TT_INLINE tt_complex tt_turned(tt_complex a, tt_complex b) { return tt_parts_of((a.re * b.re - a.im * b.im) >> 15, (a.re * b.im + a.im * b.re) >> 15); }
#endif

/* The samples in pairs, as 128 points. Three stages of radix 4 and one of radix 2 leave them in bit-reversed order. */
TT_APART void tt_transform_frame(tt_i16 *x)
{
    tt_i16 *const end = x + TT_FRAME;
    for (size_t span = 64, step = 1; span > 1; span /= 4, step *= 4) {
        for (size_t first = 0; first < span; first += 2) {
            const tt_complex once = tt_twiddle(first * step), twice = tt_twiddle(2 * first * step), thrice = tt_twiddle(3 * first * step);
            for (size_t start = first; start < TT_FRAME; start += 4 * span) {
                tt_i16 *const at = x + start;
                const tt_complex a = tt_point_at(at), c = tt_point_at(at + 2 * span), even = tt_half_sum(a, c), even_gap = tt_half_gap(a, c);
                const tt_complex b = tt_point_at(at + span), d = tt_point_at(at + 3 * span), odd = tt_half_sum(b, d), odd_gap = tt_half_gap(b, d);
                tt_put_point(at, tt_half_sum(even, odd));
                tt_put_point(at + span, tt_turned(tt_half_gap(even, odd), twice));
                tt_put_point(at + 2 * span, tt_turned(tt_minus_i(even_gap, odd_gap), once));
                tt_put_point(at + 3 * span, tt_turned(tt_plus_i(even_gap, odd_gap), thrice));
            }
        }
    }
    for (; x != end; x += 4) {
        const tt_complex a = tt_point_at(x), b = tt_point_at(x + 2);
        tt_put_point(x, tt_half_sum(a, b));
        tt_put_point(x + 2, tt_half_gap(a, b));
    }
}

/* Centres the samples, raises them as far as they stay within 2^14 of zero, and applies Hann's window. Returns that gain. */
TT_INLINE int tt_taper(tt_i16 *x)
{
    const int32_t most = tt_maximum(x, TT_FRAME), centre = (most + tt_minimum(x, TT_FRAME)) >> 1;
    int gain = 0;
    while (gain < 12 && (most - centre) << gain < 8192) gain++;
    for (size_t at = 0; at < TT_FRAME; at += 2) {
        x[at] = (int16_t)((x[at] - centre) * (32767 - tt_cosine(at)) >> (16 - gain));
        x[at + 1] = (int16_t)((x[at + 1] - centre) * (32767 - tt_cosine(at + 1)) >> (16 - gain));
    }
    return gain;
}

/* The power in a bin of the real samples, from that point and its mirror image. */
TT_INLINE uint32_t tt_real_power(const tt_i16 *a, const tt_i16 *b, size_t bin)
{
    const int32_t gap_re = (int32_t)a[0] - b[0], gap_im = (int32_t)a[1] + b[1], cosine = tt_cosine(bin), minus_sine = tt_cosine(bin + 64);
    const uint32_t re = (uint32_t)((int32_t)a[0] + b[0] + ((gap_im * cosine + gap_re * minus_sine) >> 15));
    const uint32_t im = (uint32_t)((int32_t)a[1] - b[1] + ((gap_im * minus_sine - gap_re * cosine) >> 15));
    return re * re + im * im;
}

/* Fills `channels` from a frame of 15-bit samples, which it leaves as their spectrum. */
TT_APART void tt_measure_bands(const tt_model *model, tt_i16 *x, int16_t *channels)
{
    const int32_t floor = (7 - 2 * (int32_t)tt_taper(x)) * 1024;
    size_t bin = 1, place = 0;
    uint32_t total = 0;
    tt_transform_frame(x);
    /* The bins below the first edge take the level's place, until that is known. */
    for (size_t channel = 0; channel < TT(band_channels); channel++) {
        uint32_t power = 0;
        for (const size_t edge = tt_read_u8(TT(band_edges) + channel); bin < edge; bin++) {
            /* In 7 bits, 128 - bin is the complement of bin - 1. */
            const tt_i16 *const mirror = x + (254 - place);
#if TT_DSP
            __asm__("rbit %0, %1\n\tlsr %0, %0, #24" : "=r"(place) : "r"(bin));
#else
            size_t bit = 128;
            for (; place & bit; bit /= 2) place ^= bit;
            place |= bit;
#endif
            power += tt_real_power(x + place, mirror, bin);
        }
        const int32_t level = tt_log(power) + floor;
        channels[channel] = (int16_t)(level > 0 ? level >> 2 : 0);
        if (channel > 0) total += (uint16_t)channels[channel];
    }
    channels[0] = (int16_t)tt_quotient(total, (uint32_t)TT(band_channels) - 1u);
    for (size_t channel = 1; channel < TT(band_channels); channel++) channels[channel] = (int16_t)(channels[channel] - channels[0]);
}

#endif
