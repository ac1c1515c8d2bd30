/* Prints the RAM that a self-test and a prediction take, with any stream on the stack. */
#include "platform.h"
#include "m.h"

#define PAINT 0xA5
/* Left alone below the frame of `main`. */
#define MARGIN 32

#ifdef M_WINDOW
__attribute__((noinline)) static bool run(void)
{
    m_stream stream;
    m_result result;
    int16_t sample[M_CHANNELS];
    uint16_t state = 1;
    memset(&stream, 0, sizeof stream);
    do {
        for (int channel = 0; channel < M_CHANNELS; channel++) {
            state = (uint16_t)(state * 25173u + 13849u);
            sample[channel] = (int16_t)(state >> 9);
        }
    } while (m_push_i16(&stream, sample, &result) != M_READY);
    return m_self_test();
}
#else
static float row[M_FEATURES];

__attribute__((noinline)) static bool run(void)
{
    m_result result;
    return m_run(row, &result) && m_self_test();
}
#endif

int main(void)
{
    volatile uint8_t *const top = (volatile uint8_t *)__builtin_frame_address(0);
    size_t depth = DEPTH;
    for (size_t below = MARGIN; below <= depth; below++) *(top - below) = PAINT;
    const bool passed = run();
    while (*(top - depth) == PAINT) depth--;
    send('<');
    say(passed);
    say((uint32_t)depth);
    send('>');
    send('\n');
    return 0;
}
