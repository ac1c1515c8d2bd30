/* Replaces a model or a learner's block in flash, so that a power cut leaves the old one or the new one. For models, compile
 * update/slots.c with tinytwin.c, and update/updater.c to answer `tinytwin send`. For blocks, compile update/store.c alone.
 * docs/flashing.md has an example, and runtime/PROTOCOL.md the layout. */
#ifndef TINYTWIN_UPDATE_H
#define TINYTWIN_UPDATE_H

#include "tinytwin.h"
#include "update/guards.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Why a model did not take over. The one that is running is unharmed. The numbers go on the wire. */
typedef enum {
    TINYTWIN_UPDATE_OK,
    TINYTWIN_UPDATE_GEOMETRY, /* the sizes or the alignment are not as `tinytwin_flash` asks */
    TINYTWIN_UPDATE_EMPTY, /* no slot holds a finished update */
    TINYTWIN_UPDATE_OUT_OF_ORDER, /* the steps are load, begin, write for exactly the bytes announced, and finish */
    TINYTWIN_UPDATE_FLASH, /* a callback failed, or the flash did not keep the seal */
    TINYTWIN_UPDATE_DAMAGED, /* the bytes in the slot are not a whole model */
    TINYTWIN_UPDATE_UNSUPPORTED, /* it needs a later release, or code that a TINYTWIN_WITHOUT_... macro left out */
    TINYTWIN_UPDATE_SELF_TEST,
    TINYTWIN_UPDATE_OTHER_KIND, /* it takes rows where the firmware has a stream of samples, or the reverse */
    TINYTWIN_UPDATE_DECLINED, /* by `accepts` */
    /* These also set `needed` and `got`. */
    TINYTWIN_UPDATE_OTHER_INPUTS,
    TINYTWIN_UPDATE_SLOT_TOO_SMALL,
    TINYTWIN_UPDATE_WORK_TOO_SMALL,
    TINYTWIN_UPDATE_STREAM_TOO_SMALL,
    TINYTWIN_UPDATE_TOO_MANY_CLASSES,
    TINYTWIN_UPDATE_UNGUARDED = 16 /* on a Cortex-M, `tinytwin_flash` has no `guard` */
} tinytwin_update_error;

/* The flash under the two slots. Offsets are the driver's own, and a callback returns false or null if it fails. */
typedef struct {
    bool (*erase)(void *context, uint32_t offset); /* one sector */
    bool (*write)(void *context, uint32_t offset, const uint8_t *bytes, size_t len); /* one unit */
    /* The bytes as they are now, at a multiple of 4: in place, or a copy. They must last until the next view of the
     * same slot. */
    const void *(*view)(void *context, uint32_t offset, size_t len);
    void *context;
    uint32_t start, size; /* of both slots together; each is whole sectors */
    uint32_t sector_size;
    void *unit; /* a buffer for one write, aligned as the driver needs */
    uint32_t unit_size; /* at least 16, a multiple of the flash's write size, and a divisor of `sector_size` */
    /* Whether bytes from `view` can be read without a fault: one of update/guards.h. A Cortex-M must have one. */
    bool (*guard)(const void *bytes, size_t len);
} tinytwin_flash;

/* Saves bytes of any length beside the last ones, in two slots of their own, and returns once they have been read back. */
tinytwin_update_error tinytwin_store_save(const tinytwin_flash *flash, const void *bytes, size_t len);

/* A view of the bytes that were last saved in full. If there are none it is null, and `*len` is 0. */
const void *tinytwin_store_load(const tinytwin_flash *flash, size_t *len);

/* The inputs and the buffers that the firmware has. A model that needs others is refused. */
typedef struct {
    int32_t *work; /* checking a model overwrites it */
    size_t work_len;
    size_t readings; /* in a row, or in a sample */
    size_t stream_len; /* the room of its stream; 0 if it gives rows */
    size_t classes; /* the most that it has room for; 0 for any number */
    bool (*accepts)(const tinytwin_model *model); /* a test of its own, or null */
    const tinytwin_model *built_in; /* or null; `tinytwin send` holds the first update to its classes */
} tinytwin_fit;

typedef enum { TT_SLOTS_UNLOADED, TT_SLOTS_IDLE, TT_SLOTS_RECEIVING, TT_SLOTS_SEALED } tt_slots_state;

typedef struct {
    uint32_t needed, got; /* the model's figure and the firmware's, after some errors; the other fields are private */
    const tinytwin_flash *flash;
    const tinytwin_fit *fit;
    uint32_t spare, sequence; /* the start of the slot that the next update goes to, and its number */
    uint32_t running, sealed; /* checksums */
    uint32_t names; /* the digest of the classes that the firmware now answers with, or 0 */
    uint32_t received, len;
    tt_slots_state state;
} tinytwin_slots;

/* `flash` and `fit` must outlive the slots. */
tinytwin_update_error tinytwin_slots_start(tinytwin_slots *slots, const tinytwin_flash *flash, const tinytwin_fit *fit);

/* Loads the newest model that passes every check, or else says why the newest does not and leaves `model` unusable.
 * Call it at boot, and again after an update. Updates never touch the slot of the model that it last gave. */
tinytwin_update_error tinytwin_slots_load(tinytwin_slots *slots, tinytwin_model *model);

/* The checksum of the model that the next load is due to give; 0 if there is none. */
uint32_t tinytwin_slots_checksum(const tinytwin_slots *slots);

/* Starts an update of `len` bytes, in place of any other since the last load. It erases one sector. */
tinytwin_update_error tinytwin_slots_begin(tinytwin_slots *slots, size_t len);

/* Takes the next piece, of any length, and erases each sector as it is reached. After an error, begin again. */
tinytwin_update_error tinytwin_slots_write(tinytwin_slots *slots, const void *piece, size_t len);

/* Checks the model as the flash holds it, runs its self-test, and only then seals the slot. */
tinytwin_update_error tinytwin_slots_finish(tinytwin_slots *slots);

/* What it takes to answer `tinytwin send`. The fields are private. */
typedef struct {
    tinytwin_slots *slots;
    uint32_t *request;
    size_t room, len;
    tt_link link;
} tinytwin_updater;

typedef enum {
    TINYTWIN_HEARD_NOTHING,
    TINYTWIN_HEARD_UPDATE, /* a new model is sealed in its slot: load it, or restart */
    TINYTWIN_HEARD_OTHER /* a request that is not part of an update */
} tinytwin_heard;

/* `request` needs room for three words more than a piece of the model. False if `room` is below 4. */
bool tinytwin_updater_start(tinytwin_updater *updater, tinytwin_slots *slots, uint32_t *request, size_t room);

/* Takes each byte that the serial port receives, and gives `transmit` each byte of the replies. */
tinytwin_heard tinytwin_updater_receive(tinytwin_updater *updater, uint8_t received, void (*transmit)(uint8_t octet));

/* Right after TINYTWIN_HEARD_OTHER, gives `receive` each byte of that request, as `tinytwin_verify` takes them. */
void tinytwin_updater_pass_on(const tinytwin_updater *updater, void (*receive)(uint8_t octet));

#ifdef __cplusplus
}
#endif

#endif
