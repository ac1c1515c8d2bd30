/* Two slots: a model runs from one while the next is written to the other. */
#include "fit.h"
#include "pair.h"

/* The first 63 bytes of each class's name and a zero, in a CRC-32 whose lowest bit is then set. 0 for no model. */
static uint32_t tt_names_digest(const tinytwin_model *model)
{
    uint32_t crc = UINT32_C(0xFFFFFFFF);
    if (!model) return 0;
    for (int class_index = 0; class_index < tinytwin_classes(model); class_index++) {
        char name[64];
        const char *letter = tinytwin_class_name(model, class_index, name, sizeof name);
        do crc = tt_crc(crc, (uint8_t)*letter);
        while (*letter++);
    }
    return ~crc | 1;
}

static tinytwin_update_error tt_check(tinytwin_slots *slots, uint32_t start, uint32_t len, tinytwin_model *model)
{
    const void *const bytes = tt_view(slots->flash, start, len);
    return bytes ? tt_load_fitting(slots, bytes, len, model) : TINYTWIN_UPDATE_FLASH;
}

static tinytwin_update_error tt_load_slot(tinytwin_slots *slots, const tt_slot *slot, tinytwin_model *model)
{
    if (!slot->is_sealed) return TINYTWIN_UPDATE_EMPTY;
    const tinytwin_update_error error = tt_check(slots, slot->start, slot->seal.len, model);
    return !error && tinytwin_checksum(model) != slot->seal.checksum ? TINYTWIN_UPDATE_DAMAGED : error;
}

/* Ends the update, so that a step which fails cannot be carried on from. */
static bool tt_take_update(tinytwin_slots *slots)
{
    if (slots->state != TT_SLOTS_RECEIVING) return false;
    slots->state = TT_SLOTS_IDLE;
    return true;
}

tinytwin_update_error tinytwin_slots_start(tinytwin_slots *slots, const tinytwin_flash *flash, const tinytwin_fit *fit)
{
    const tinytwin_update_error error = tt_check_flash(flash);
    slots->flash = error ? NULL : flash;
    slots->fit = fit;
    slots->needed = slots->got = slots->running = slots->names = 0;
    slots->state = TT_SLOTS_UNLOADED;
    return error;
}

tinytwin_update_error tinytwin_slots_load(tinytwin_slots *slots, tinytwin_model *model)
{
    const tinytwin_flash *const flash = slots->flash;
    if (!flash) return TINYTWIN_UPDATE_GEOMETRY;
    tt_slot both[2];
    int kept = tt_look_at_both(flash, both);

    tinytwin_update_error error = tt_load_slot(slots, &both[kept], model);
    const uint32_t needed = slots->needed, got = slots->got;
    if (error == TINYTWIN_UPDATE_EMPTY) {
        kept = !kept;
    } else if (error && !tt_load_slot(slots, &both[!kept], model)) {
        kept = !kept;
        error = TINYTWIN_UPDATE_OK;
    }
    slots->spare = both[!kept].start;
    slots->sequence = both[kept].seal.sequence + 1;
    slots->names = tt_names_digest(error ? slots->fit->built_in : model);
    slots->running = error ? 0 : both[kept].seal.checksum;
    slots->state = TT_SLOTS_IDLE;
    return tt_misfit(slots, error, needed, got);
}

uint32_t tinytwin_slots_checksum(const tinytwin_slots *slots) { return slots->state == TT_SLOTS_SEALED ? slots->sealed : slots->running; }

tinytwin_update_error tinytwin_slots_begin(tinytwin_slots *slots, size_t len)
{
    const tinytwin_flash *const flash = slots->flash;
    if (slots->state == TT_SLOTS_UNLOADED) return TINYTWIN_UPDATE_OUT_OF_ORDER;
    if (len > tt_capacity(flash)) return tt_misfit(slots, TINYTWIN_UPDATE_SLOT_TOO_SMALL, len, tt_capacity(flash));
    slots->state = TT_SLOTS_IDLE;
    if (!tt_unseal(flash, slots->spare)) return TINYTWIN_UPDATE_FLASH;
    slots->received = 0;
    slots->len = (uint32_t)len;
    slots->state = TT_SLOTS_RECEIVING;
    return TINYTWIN_UPDATE_OK;
}

tinytwin_update_error tinytwin_slots_write(tinytwin_slots *slots, const void *piece, size_t len)
{
    const tinytwin_flash *const flash = slots->flash;
    if (!tt_take_update(slots) || len > slots->len - slots->received) return TINYTWIN_UPDATE_OUT_OF_ORDER;
    for (size_t next = 0; next < len; next++) {
        if (!tt_put_in_slot(flash, slots->spare, slots->received++, slots->len, ((const uint8_t *)piece)[next])) return TINYTWIN_UPDATE_FLASH;
    }
    slots->state = TT_SLOTS_RECEIVING;
    return TINYTWIN_UPDATE_OK;
}

tinytwin_update_error tinytwin_slots_finish(tinytwin_slots *slots)
{
    const tinytwin_flash *const flash = slots->flash;
    if (!tt_take_update(slots) || slots->received != slots->len) return TINYTWIN_UPDATE_OUT_OF_ORDER;
    tinytwin_model model;
    const tinytwin_update_error error = tt_check(slots, slots->spare, slots->len, &model);
    if (error) return error;

    const tt_seal seal = {slots->sequence, slots->len, tinytwin_checksum(&model)};
    if (!tt_seal_slot(flash, slots->spare, &seal)) return TINYTWIN_UPDATE_FLASH;
    slots->sealed = seal.checksum;
    slots->state = TT_SLOTS_SEALED;
    return TINYTWIN_UPDATE_OK;
}
