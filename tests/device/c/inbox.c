/* Fills an inbox while polling it: calmly for the first half of the samples, then ever faster. It
 * prints each answer's window and outputs, then the windows lost. `c_streams.rs` is its mirror. */
#include "platform.h"
#define M_INBOX_SLACK 5
#include "m.h"

static m_inbox inbox;
static uint16_t pushed;
static volatile bool finished;

static bool push(void)
{
    int16_t sample[M_CHANNELS];
    for (uint16_t channel = 0; channel < M_CHANNELS; channel++) {
        sample[channel] = (int16_t)((uint16_t)(pushed * (pushed + channel + 0u)) % 601);
    }
    finished = ++pushed == SAMPLES;
    return m_inbox_push_i16(&inbox, sample) == M_READY;
}

#if defined(__AVR__)
#include <avr/interrupt.h>

/* The timer counts in steps of 8 cycles. */
ISR(TIMER1_COMPA_vect)
{
    push();
    if (pushed > SAMPLES / 2 && OCR1A > 400) OCR1A = (uint16_t)(OCR1A - OCR1A / 128);
    if (finished) TIMSK1 = 0;
}

static void start(void)
{
    TCCR1B = 1 << WGM12 | 1 << CS11;
    OCR1A = 20000;
    TIMSK1 = 1 << OCIE1A;
    sei();
}

static void idle(void) {}

#else
static void start(void) {}

/* Lets a window end, and some more samples arrive. */
static void idle(void)
{
    static int turn;
    while (!finished && !push()) {}
    for (int late = pushed < SAMPLES / 2 ? M_INBOX_SLACK : turn++ % 23; late > 0 && !finished; late--) push();
}
#endif

int main(void)
{
    uint32_t answered = 0;
    send('<');
    start();
    for (;;) {
        const bool was_finished = finished;
        m_result result;
        const int status = m_inbox_poll(&inbox, &result);
        if (status == M_READY) {
            say(answered++ + inbox.lost);
            for (int k = 0; k < M_OUTPUTS; k++) say((uint32_t)result.outputs[k]);
            send(';');
        } else if (status == M_WAITING) {
            if (was_finished) break;
            idle();
        }
    }
    say(inbox.lost);
    send('>');
    send('\n');
    return 0;
}
