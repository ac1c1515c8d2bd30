/* Two slots of flash, of which one holds the latest bytes while the next are written to the other. */
#ifndef TT_UPDATE_PAIR_H
#define TT_UPDATE_PAIR_H

#include "../tinytwin_update.h"
#include "seal.h"

typedef struct {
    uint32_t start;
    bool is_sealed;
    tt_seal seal; /* all zeros if it is not */
} tt_slot;

static inline uint32_t tt_slot_size(const tinytwin_flash *flash) { return flash->size / 2; }

/* The last unit is the seal's. */
static inline uint32_t tt_capacity(const tinytwin_flash *flash) { return tt_slot_size(flash) - flash->unit_size; }

static inline tinytwin_update_error tt_check_flash(const tinytwin_flash *flash)
{
    const uint32_t sector = flash->sector_size;
    const bool holds = flash->unit_size >= TT_SEAL_LEN && sector > 0 && sector % flash->unit_size == 0 && flash->start % sector == 0
        && flash->size > 0 && flash->size % 2 == 0 && tt_slot_size(flash) % sector == 0 && flash->size <= UINT32_MAX - flash->start;
    return !holds ? TINYTWIN_UPDATE_GEOMETRY : TT_NEEDS_GUARD && !flash->guard ? TINYTWIN_UPDATE_UNGUARDED : TINYTWIN_UPDATE_OK;
}

/* Null if a unit is torn, on flash that can tell. */
static inline const uint8_t *tt_view(const tinytwin_flash *flash, uint32_t start, uint32_t len)
{
    const uint8_t *const bytes = (const uint8_t *)flash->view(flash->context, start, len);
    for (uint32_t at = 0; bytes && flash->guard && at < len; at += flash->unit_size) {
        if (!flash->guard(bytes + at, len - at < flash->unit_size ? len - at : flash->unit_size)) return NULL;
    }
    return bytes;
}

static inline void tt_look(const tinytwin_flash *flash, uint32_t start, tt_slot *slot)
{
    const uint8_t *const unit = tt_view(flash, start + tt_capacity(flash), flash->unit_size);
    slot->start = start;
    slot->is_sealed = unit && tt_read_seal(unit + flash->unit_size - TT_SEAL_LEN, &slot->seal) && slot->seal.len <= tt_slot_size(flash) - TT_SEAL_LEN;
    if (!slot->is_sealed) slot->seal.sequence = slot->seal.len = slot->seal.checksum = 0;
}

/* Fills `both`, and returns which is the newer. */
static inline int tt_look_at_both(const tinytwin_flash *flash, tt_slot *both)
{
    tt_look(flash, flash->start, &both[0]);
    tt_look(flash, flash->start + tt_slot_size(flash), &both[1]);
    return both[1].is_sealed && (!both[0].is_sealed || tt_is_after(&both[1].seal, &both[0].seal));
}

/* Volatile, because firmware without a C library has no `memset` for a compiler to call. */
static inline void tt_blank_unit(const tinytwin_flash *flash)
{
    for (uint32_t at = 0; at < flash->unit_size; at++) ((volatile uint8_t *)flash->unit)[at] = 0xFF;
}

static inline bool tt_program(const tinytwin_flash *flash, uint32_t at) { return flash->write(flash->context, at, (const uint8_t *)flash->unit, flash->unit_size); }

/* Erases the sector with the seal of the slot at `start`. */
static inline bool tt_unseal(const tinytwin_flash *flash, uint32_t start) { return flash->erase(flash->context, start + tt_slot_size(flash) - flash->sector_size); }

/* Takes byte `next` of `len`, and erases each sector as it is reached. */
static inline bool tt_put_in_slot(const tinytwin_flash *flash, uint32_t start, uint32_t next, uint32_t len, uint8_t octet)
{
    const uint32_t place = next % flash->unit_size, at = next - place;
    if (place == 0) tt_blank_unit(flash);
    ((uint8_t *)flash->unit)[place] = octet;
    if (next + 1 < len && place + 1 < flash->unit_size) return true;
    /* Unsealing erased the last sector. */
    const bool is_fresh = at % flash->sector_size == 0 && at + flash->sector_size < tt_slot_size(flash);
    return (!is_fresh || flash->erase(flash->context, start + at)) && tt_program(flash, start + at);
}

static inline bool tt_seal_slot(const tinytwin_flash *flash, uint32_t start, const tt_seal *seal)
{
    tt_slot slot;
    tt_blank_unit(flash);
    tt_write_seal((uint8_t *)flash->unit + flash->unit_size - TT_SEAL_LEN, seal);
    if (!tt_program(flash, start + tt_capacity(flash))) return false;
    tt_look(flash, start, &slot);
    return slot.is_sealed && slot.seal.sequence == seal->sequence && slot.seal.len == seal->len && slot.seal.checksum == seal->checksum;
}

#endif
