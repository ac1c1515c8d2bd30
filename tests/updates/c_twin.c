/* One device for each thread of the tests, as a shared library. The flash is theirs. */
#include <string.h>

#include "tinytwin_update.h"

typedef struct {
    size_t work, readings, stream, classes;
    bool declines;
} means;

static __thread tinytwin_flash flash;
static __thread tinytwin_fit fit;
static __thread tinytwin_slots slots;
static __thread tinytwin_updater updater;
static __thread int32_t work[1024];
static __thread uint8_t unit[256];
static __thread uint32_t request[3 + PIECE_LEN / 4];

static bool decline(const tinytwin_model *model) { return !model; }

/* The error and its two figures, as on the wire. */
typedef struct {
    uint32_t error, needed, got, checksum;
} verdict;

static verdict judged(tinytwin_update_error error) { return (verdict){error, slots.needed, slots.got, 0}; }

verdict twin_start(const tinytwin_flash *driver, const means *has)
{
    memset(&slots, 0xA5, sizeof slots);
    memset(&updater, 0xA5, sizeof updater);
    flash = *driver;
    flash.unit = unit;
    fit = (tinytwin_fit){work, has->work, has->readings, has->stream, has->classes, has->declines ? decline : NULL, NULL};
    tinytwin_updater_start(&updater, &slots, request, sizeof request / 4);
    return judged(tinytwin_slots_start(&slots, &flash, &fit));
}

verdict twin_load(void)
{
    tinytwin_model model;
    verdict result = judged(tinytwin_slots_load(&slots, &model));
    if (!result.error) result.checksum = tinytwin_checksum(&model);
    return result;
}

verdict twin_begin(size_t len) { return judged(tinytwin_slots_begin(&slots, len)); }
verdict twin_write(const uint8_t *piece, size_t len) { return judged(tinytwin_slots_write(&slots, piece, len)); }
verdict twin_finish(void) { return judged(tinytwin_slots_finish(&slots)); }
verdict twin_save(const uint8_t *bytes, size_t len) { return judged(tinytwin_store_save(&flash, bytes, len)); }
const void *twin_saved(size_t *len) { return tinytwin_store_load(&flash, len); }

uint32_t twin_receive(uint8_t octet, void (*transmit)(uint8_t octet))
{
    const tinytwin_heard heard = tinytwin_updater_receive(&updater, octet, transmit);
    if (heard == TINYTWIN_HEARD_OTHER) tinytwin_updater_pass_on(&updater, transmit);
    return heard;
}
