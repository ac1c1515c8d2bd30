/* Two slots: a model runs from one while the next is written to the other. */
#include "fit.h"
#include "seal.h"

typedef struct {
    uint32_t start;
    bool is_sealed;
    tt_seal seal;
} tt_slot;

static uint32_t tt_slot_size(const tinytwin_flash *flash) { return flash->size / 2; }

/* The last unit is the seal's. */
static uint32_t tt_capacity(const tinytwin_flash *flash) { return tt_slot_size(flash) - flash->unit_size; }

/* A torn write may be unreadable, on flash that corrects errors. */
static void tt_look(const tinytwin_flash *flash, uint32_t start, tt_slot *slot)
{
    const uint8_t *const unit = (const uint8_t *)flash->view(flash->context, start + tt_capacity(flash), flash->unit_size);
    slot->start = start;
    slot->seal.sequence = slot->seal.len = slot->seal.checksum = 0;
    slot->is_sealed = unit && tt_read_seal(unit + flash->unit_size - TT_SEAL_LEN, &slot->seal) && slot->seal.len <= tt_slot_size(flash) - TT_SEAL_LEN;
}

static tinytwin_update_error tt_check(tinytwin_slots *slots, uint32_t start, uint32_t len, tinytwin_model *model)
{
    const void *const bytes = slots->flash->view(slots->flash->context, start, len);
    return bytes ? tt_load_fitting(slots, bytes, len, model) : TINYTWIN_UPDATE_FLASH;
}

static tinytwin_update_error tt_load_slot(tinytwin_slots *slots, const tt_slot *slot, tinytwin_model *model)
{
    if (!slot->is_sealed) return TINYTWIN_UPDATE_EMPTY;
    const tinytwin_update_error error = tt_check(slots, slot->start, slot->seal.len, model);
    return !error && tinytwin_checksum(model) != slot->seal.checksum ? TINYTWIN_UPDATE_DAMAGED : error;
}

/* Volatile, because firmware without a C library has no `memset` for a compiler to call. */
static void tt_blank_unit(const tinytwin_flash *flash)
{
    for (uint32_t at = 0; at < flash->unit_size; at++) ((volatile uint8_t *)flash->unit)[at] = 0xFF;
}

static bool tt_program(const tinytwin_flash *flash, uint32_t at) { return flash->write(flash->context, at, flash->unit, flash->unit_size); }

/* Ends the update, so that a step which fails cannot be carried on from. */
static bool tt_take_update(tinytwin_slots *slots)
{
    if (slots->state != TT_SLOTS_RECEIVING) return false;
    slots->state = TT_SLOTS_IDLE;
    return true;
}

tinytwin_update_error tinytwin_slots_start(tinytwin_slots *slots, const tinytwin_flash *flash, const tinytwin_fit *fit)
{
    const uint32_t sector = flash->sector_size;
    const bool holds = flash->unit_size >= TT_SEAL_LEN && sector > 0 && sector % flash->unit_size == 0 && flash->start % sector == 0
        && flash->size > 0 && flash->size % 2 == 0 && tt_slot_size(flash) % sector == 0 && flash->size <= UINT32_MAX - flash->start;
    slots->flash = holds ? flash : NULL;
    slots->fit = fit;
    slots->needed = slots->got = slots->running = 0;
    slots->state = TT_SLOTS_UNLOADED;
    return holds ? TINYTWIN_UPDATE_OK : TINYTWIN_UPDATE_GEOMETRY;
}

tinytwin_update_error tinytwin_slots_load(tinytwin_slots *slots, tinytwin_model *model)
{
    const tinytwin_flash *const flash = slots->flash;
    if (!flash) return TINYTWIN_UPDATE_GEOMETRY;
    tt_slot both[2];
    tt_look(flash, flash->start, &both[0]);
    tt_look(flash, flash->start + tt_slot_size(flash), &both[1]);
    int kept = both[1].is_sealed && (!both[0].is_sealed || tt_is_after(&both[1].seal, &both[0].seal));

    tinytwin_update_error error = tt_load_slot(slots, &both[kept], model);
    const uint32_t needed = slots->needed, got = slots->got;
    if (error == TINYTWIN_UPDATE_EMPTY) {
        kept = !kept;
    } else if (error && !tt_load_slot(slots, &both[!kept], model)) {
        kept = !kept;
        error = TINYTWIN_UPDATE_OK;
    }
    slots->spare = both[!kept].start;
    slots->sequence = (both[kept].is_sealed ? both[kept].seal.sequence : 0) + 1;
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
    if (!flash->erase(flash->context, slots->spare + tt_slot_size(flash) - flash->sector_size)) return TINYTWIN_UPDATE_FLASH;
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
        const uint32_t place = slots->received % flash->unit_size, at = slots->received - place;
        if (place == 0) tt_blank_unit(flash);
        flash->unit[place] = ((const uint8_t *)piece)[next];
        if (++slots->received < slots->len && place + 1 < flash->unit_size) continue;
        /* The last sector was erased at the beginning. */
        const bool is_fresh = at % flash->sector_size == 0 && at + flash->sector_size < tt_slot_size(flash);
        if (is_fresh && !flash->erase(flash->context, slots->spare + at)) return TINYTWIN_UPDATE_FLASH;
        if (!tt_program(flash, slots->spare + at)) return TINYTWIN_UPDATE_FLASH;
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
    tt_blank_unit(flash);
    tt_write_seal(flash->unit + flash->unit_size - TT_SEAL_LEN, &seal);
    if (!tt_program(flash, slots->spare + tt_capacity(flash))) return TINYTWIN_UPDATE_FLASH;
    tt_slot slot;
    tt_look(flash, slots->spare, &slot);
    const bool is_kept = slot.is_sealed && slot.seal.sequence == seal.sequence && slot.seal.len == seal.len && slot.seal.checksum == seal.checksum;
    if (!is_kept) return TINYTWIN_UPDATE_FLASH;
    slots->sealed = seal.checksum;
    slots->state = TT_SLOTS_SEALED;
    return TINYTWIN_UPDATE_OK;
}
