/* Prints each event in the samples of `rows.h`: through a stream, and then through an inbox.
 * `events.rs` is its mirror. */
#include "platform.h"
#include "m.h"
#include "rows.h"

static m_stream stream;
static m_inbox inbox;
static m_events events;

int main(void)
{
    send('<');
    for (int pass = 0; pass < 2; pass++) {
        m_events_reset(&events);
        for (uint32_t row = 0; row < sizeof rows / sizeof rows[0]; row++) {
            int32_t sample[M_CHANNELS];
            m_result result;
            m_event event;
            for (int channel = 0; channel < M_CHANNELS; channel++) sample[channel] = (int32_t)load(rows[row][channel]);
            if (pass == 1) m_inbox_push_i32(&inbox, sample);
            const int status = pass == 0 ? m_push_i32(&stream, sample, &result) : m_inbox_poll(&inbox, &result);
            if (status == M_READY && m_events_push(&events, &result, &event)) {
                say(row);
                say((uint32_t)event.class_index);
                say(event.confidence);
            }
        }
        send(';');
    }
    send('>');
    send('\n');
    return 0;
}
