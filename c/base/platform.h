/* What differs between compilers and cores. Define TINYTWIN_PORTABLE to do without the tuned loops. */
#ifndef TT_BASE_PLATFORM_H
#define TT_BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#if __STDC_HOSTED__ || !defined(__GNUC__)
#include <string.h>
#endif

typedef char tt_needs_arithmetic_right_shifts[(INT32_C(-3) >> 1) == -2 ? 1 : -1];
typedef char tt_needs_32_bit_floats[sizeof(float) == sizeof(uint32_t) ? 1 : -1];

/* TT_DSP is a Cortex-M4, M7 or M33, and TT_THUMB any other Cortex-M. */
#if defined(TINYTWIN_PORTABLE) || !defined(__GNUC__) || !defined(__ARMEL__) || __ARM_ARCH_PROFILE + 0 != 'M'
#define TT_DSP 0
#define TT_THUMB 0
#elif defined(__ARM_FEATURE_DSP) && defined(__ARM_FEATURE_UNALIGNED)
#define TT_DSP 1
#define TT_THUMB 0
#else
#define TT_DSP 0
#define TT_THUMB 1
#endif

/* TT_INLINE fits a function to its caller's constants. Without optimisation, that would only repeat its code. */
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define TT_INLINE static inline __attribute__((always_inline))
#else
#define TT_INLINE static inline
#endif

/* TT_APART gives a function the registers to itself. */
#if defined(__GNUC__)
#define TT_APART static __attribute__((noinline, unused))
#define TT_ALIASED __attribute__((may_alias))
#define TT_ALIGNED __attribute__((aligned(4)))
#define TT_LIKELY(condition) __builtin_expect(condition, 1)
#define TT_COPY __builtin_memcpy
#else
#define TT_APART static inline
#define TT_ALIASED
#define TT_ALIGNED
#define TT_LIKELY(condition) (condition)
#define TT_COPY memcpy
#endif

/* The work buffer holds one type after another. */
typedef int16_t TT_ALIASED tt_i16;
typedef uint32_t TT_ALIASED tt_u32;
typedef float TT_ALIASED tt_f32;

/* Every read of a model or a table goes through these, because an AVR's flash is another address space. */
#if defined(__AVR__)
#include <avr/pgmspace.h>
#define TT_FLASH PROGMEM
#define TT_READ(size, place) pgm_read_##size(place)
#else
#define TT_FLASH
#define TT_READ(size, place) (*(place))
#endif

TT_INLINE unsigned tt_read_u8(const uint8_t *at) { return TT_READ(byte, at); }

TT_INLINE int tt_read_i8(const uint8_t *at) { return (int8_t)TT_READ(byte, at); }

TT_INLINE unsigned tt_read_u16(const uint8_t *at) { return tt_read_u8(at) | tt_read_u8(at + 1) << 8; }

TT_INLINE int tt_read_i16(const uint8_t *at) { return (int16_t)tt_read_u16(at); }

TT_INLINE uint32_t tt_read_u32(const uint8_t *at) { return tt_read_u16(at) | (uint32_t)tt_read_u16(at + 2) << 16; }

/* Runs `step` `count` times. It finds its element at `k`, and `advance` moves pointers on by `k` elements.
 * A Cortex-M does the steps in runs of four; with a constant count, only the runs that it needs remain. */
#define TT_STEP(at, statement) { const size_t k = (at); statement; }
#if TT_DSP || TT_THUMB
#define TT_REPEAT(count, step, advance) do { \
    size_t runs = (count) / 4; \
    if (runs) do { TT_STEP(0, step) TT_STEP(1, step) TT_STEP(2, step) TT_STEP(3, step) TT_STEP(4, advance) } while (--runs); \
    if ((count) & 2) { TT_STEP(0, step) TT_STEP(1, step) TT_STEP(2, advance) } \
    if ((count) & 1) { TT_STEP(0, step) TT_STEP(1, advance) } \
} while (0)
#else
#define TT_REPEAT(count, step, advance) do { \
    for (size_t runs = (count); runs > 0; runs--) { TT_STEP(0, step) TT_STEP(1, advance) } \
} while (0)
#endif

#endif
