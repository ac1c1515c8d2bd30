#if defined(__AVR__)
@if beyond_avr
#error "this model is too large for an AVR's pointers; train it with a smaller --budget"
@end
#include <avr/pgmspace.h>
#define MODEL_TT_FLASH PROGMEM
#define MODEL_TT_READ(type, size, element) ((type)pgm_read_##size(&(element)))
#else
#define MODEL_TT_FLASH
#define MODEL_TT_READ(type, size, element) ((type)(element))
#endif

typedef char model_tt_needs_arithmetic_right_shifts[(INT32_C(-3) >> 1) == -2 ? 1 : -1];
typedef char model_tt_needs_32_bit_floats[sizeof(float) == sizeof(uint32_t) ? 1 : -1];

#define MODEL_TT_USED $used$
#define MODEL_TT_DIMS $dims$
#define MODEL_TT_RANK $rank$

/* Not inlined, so that a function has the registers to itself and holds its arrays only while it runs. */
#if defined(__GNUC__)
#define MODEL_TT_APART static __attribute__((noinline, unused))
#else
#define MODEL_TT_APART static inline
#endif

@if window
enum {
$kind_constants$
};

@end
$tables$

@if masked
/* The first input, from this one on, that the model uses. */
static inline size_t model_tt_next_used(size_t input)
{
    while ((MODEL_TT_READ(uint32_t, byte, model_tt_mask[input / 8]) >> (input % 8) & 1u) == 0) input++;
    return input;
}
@end
