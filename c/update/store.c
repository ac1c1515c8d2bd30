/* Keeps bytes of any length, such as a learner's block, in two slots. */
#include "pair.h"

/* Null unless the slot's bytes are those that were sealed. */
static const uint8_t *tt_kept_bytes(const tinytwin_flash *flash, const tt_slot *slot)
{
    const uint8_t *const bytes = slot->is_sealed ? tt_view(flash, slot->start, slot->seal.len) : NULL;
    return bytes && tt_crc_of(bytes, slot->seal.len) == slot->seal.checksum ? bytes : NULL;
}

/* Fills `both`, and returns which is to be kept. */
static int tt_choose(const tinytwin_flash *flash, tt_slot *both)
{
    const int newer = tt_look_at_both(flash, both);
    return !tt_kept_bytes(flash, &both[newer]) && (!both[newer].is_sealed || tt_kept_bytes(flash, &both[!newer])) ? !newer : newer;
}

const void *tinytwin_store_load(const tinytwin_flash *flash, size_t *len)
{
    tt_slot both[2];
    const tt_slot *const kept = tt_check_flash(flash) ? NULL : &both[tt_choose(flash, both)];
    const uint8_t *const bytes = kept ? tt_kept_bytes(flash, kept) : NULL;
    *len = bytes ? kept->seal.len : 0;
    return bytes;
}

tinytwin_update_error tinytwin_store_save(const tinytwin_flash *flash, const void *bytes, size_t len)
{
    const tinytwin_update_error error = tt_check_flash(flash);
    if (error) return error;
    if (len > tt_capacity(flash)) return TINYTWIN_UPDATE_SLOT_TOO_SMALL;
    tt_slot both[2];
    const int kept = tt_choose(flash, both);
    const uint8_t *const octets = (const uint8_t *)bytes;
    const tt_slot spare = {both[!kept].start, true, {both[kept].seal.sequence + 1, (uint32_t)len, tt_crc_of(octets, len)}};
    bool is_well = tt_unseal(flash, spare.start);
    for (uint32_t at = 0; is_well && at < len; at++) is_well = tt_put_in_slot(flash, spare.start, at, spare.seal.len, octets[at]);
    return is_well && tt_kept_bytes(flash, &spare) && tt_seal_slot(flash, spare.start, &spare.seal) ? TINYTWIN_UPDATE_OK : TINYTWIN_UPDATE_FLASH;
}
