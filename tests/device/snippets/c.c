/* The C of the manual, with a board around it. Each #ifdef is one program. See ../snippets.rs. */
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof array / sizeof array[0])

/* What the display has shown: how often, and last. */
int shown, shown_class;
const char *shown_name;

#ifdef PREDICT
/* A reader would keep the snippet's own #include outside the function. */
#include "pump.h"

int main(void)
{
    // Snippet: docs/c.md 1
    assert(state == pump_class_name(pump_predict(readings)) && *state);
}
#endif

#ifdef CONFIDENCE
#include "pump.h"
#define stop_motor() return true

static bool stops(const int16_t *adc_counts)
{
    // Snippet: docs/c.md 2
    return false;
}

int main(void)
{
    const int16_t blocked[] = {9, 91, 1013}, running[] = {2, 49, 1013}, strange[] = {900, 9000, 0};
    assert(stops(blocked) && !stops(running) && !stops(strange));
}
#endif

#if defined(STREAM) || defined(BLOCKS) || defined(INBOX) || defined(LEARNER) || defined(EVENTS)
static const int16_t tuesday[][3] = {
#include "gestures.rows"
};
/* The first gesture is a lift. A window of it ends here. */
#define LIFT 197
#endif

#ifdef STREAM
#include "motion.h"
#define show(class_index) (shown++, shown_class = class_index)

// Snippet: docs/c.md 3

int main(void)
{
    for (int at = 0; at <= LIFT; at++) on_sample(tuesday[at]);
    assert(shown == 1 + (LIFT + 1 - MOTION_WINDOW) / MOTION_HOP);
}
#endif

#ifdef BLOCKS
#include "motion.h"
#define show(class_index) (shown++, shown_class = class_index)

// Snippet: docs/c.md 4

int main(void)
{
    on_block(tuesday[0], 5);
    on_block(tuesday[5], LIFT + 1 - 5);
    assert(shown == 1 + (LIFT + 1 - MOTION_WINDOW) / MOTION_HOP);
}
#endif

#ifdef INBOX
#include "motion.h"
static int next, lost;
#define read_imu(imu) memcpy(imu, tuesday[next++], sizeof imu)
#define show(class_index) (shown++, shown_class = class_index)
#define warn(windows) (lost += (int)(windows))

// Snippet: docs/c.md 5

int main(void)
{
    while (next <= LIFT) imu_interrupt(), loop();
    assert(shown == 1 + (LIFT + 1 - MOTION_WINDOW) / MOTION_HOP && !lost);
    while (next <= 2 * LIFT) imu_interrupt();
    loop();
    assert(lost);
}
#endif

#ifdef ALARM
#include "fan.h"
static fan_cause reported;
#define report(where, what, high) (shown++, reported.channel = where, reported.measure = what, reported.is_high = high)

// Snippet: README.md 2

int main(void)
{
    static const int16_t friday[][FAN_CHANNELS] = {
#include "fan.rows"
    };
    for (size_t at = 0; at < LENGTH(friday); at++) on_sample(friday[at]);
    assert(shown && reported.channel == 0 && reported.measure == FAN_MEASURE_BAND && reported.is_high);
}
#endif

#ifdef LEARNER
#define show(class_index, confidence) (shown = class_index, assert(confidence > 0))

// Snippet: docs/c.md 6

int main(void)
{
    /* The lift is shown as a new class, and is then taken for that. */
    const int lessons[] = {MOTION_CLASSES, MOTION_CLASSES, -1};
    for (size_t at = 0; at < LENGTH(lessons); at++) {
        motion_result result;
        motion_run_i16(tuesday[LIFT + 1 - MOTION_WINDOW], &result);
        on_result(&result, lessons[at]);
    }
    assert(shown == MOTION_CLASSES);
}
#endif

#ifdef EVENTS
#define show(name, confidence) (shown++, shown_name = name, assert(confidence > 0))

// Snippet: README.md 1

int main(void)
{
    for (int at = 0; at <= LIFT; at++) on_sample(tuesday[at]);
    assert(shown == 1 && !strcmp(shown_name, "lift"));
}
#endif

#ifdef VERIFIER
#include "pump.h"

/* A greeting with a wrong checksum, which still gets a reply. */
static uint8_t uart_read(void)
{
    static const uint8_t request[] = {0xC0, 1, 0, 0, 0, 0, 0, 0, 0, 0xC0};
    static size_t next;
    if (next == LENGTH(request)) exit(!shown);
    return request[next++];
}

static void uart_write(uint8_t octet) { shown += octet == 0xC0; }

int main(void)
{
    // Snippet: docs/device.md 1
}
#endif

#if defined(LOADER) || defined(SLOTS)
static const union {
    uint8_t bytes[1024];
    uint32_t alignment;
} iris = {{
#include "iris.bytes"
}};
#endif

#ifdef LOADER
// Snippet: docs/c.md 7

int main(void)
{
    const float setosa[] = {5.1f, 3.5f, 1.4f, 0.2f};
    assert(start(iris.bytes, 8) && !start(iris.bytes, sizeof iris));
    assert(classify(setosa, 4) == 0 && classify(setosa, 3) == TINYTWIN_INVALID);
}
#endif

#ifdef SLOTS
// Snippet: docs/flashing.md 1

static uint32_t chip[0x40000 / 4];

bool erase_sector(void *context, uint32_t offset)
{
    (void)context;
    return memset((uint8_t *)chip + offset, 0xFF, 4096);
}

bool write_unit(void *context, uint32_t offset, const uint8_t *bytes, size_t len)
{
    (void)context;
    assert((uintptr_t)bytes % 8 == 0 && sizeof *unit == 8);
    return memcpy((uint8_t *)chip + offset, bytes, len);
}

const void *view(void *context, uint32_t offset, size_t len)
{
    (void)context, (void)len;
    return (uint8_t *)chip + offset;
}

int main(void)
{
    const uint32_t len = iris.bytes[4] + 256u * iris.bytes[5];
    assert(!boot());
    assert(!tinytwin_slots_begin(&slots, len) && !tinytwin_slots_write(&slots, iris.bytes, len));
    assert(!tinytwin_slots_finish(&slots) && boot());
}
#endif
