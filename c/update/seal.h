/* The last 16 bytes of a slot. They are erased first and written last, so a slot that has them is whole. */
#ifndef TT_UPDATE_SEAL_H
#define TT_UPDATE_SEAL_H

#include "../base/numbers.h"

enum { TT_SEAL_LEN = 16 };

typedef struct {
    uint32_t sequence; /* one more than the other slot's, when it was written */
    uint32_t len, checksum; /* a model's own checksum, or else the bytes' CRC-32 */
} tt_seal;

static inline uint32_t tt_crc_of(const uint8_t *bytes, size_t len)
{
    uint32_t crc = UINT32_C(0xFFFFFFFF);
    for (size_t at = 0; at < len; at++) crc = tt_crc(crc, bytes[at]);
    return ~crc;
}

static inline void tt_write_u32(uint8_t *bytes, uint32_t value)
{
    for (int at = 0; at < 4; at++, value >>= 8) bytes[at] = (uint8_t)value;
}

static inline void tt_write_seal(uint8_t *bytes, const tt_seal *seal)
{
    tt_write_u32(bytes, seal->sequence);
    tt_write_u32(bytes + 4, seal->len);
    tt_write_u32(bytes + 8, seal->checksum);
    tt_write_u32(bytes + 12, tt_crc_of(bytes, TT_SEAL_LEN - 4));
}

/* False for one that is torn, or all ones or all zeros. */
static inline bool tt_read_seal(const uint8_t *bytes, tt_seal *seal)
{
    seal->sequence = tt_read_u32(bytes);
    seal->len = tt_read_u32(bytes + 4);
    seal->checksum = tt_read_u32(bytes + 8);
    return tt_read_u32(bytes + 12) == tt_crc_of(bytes, TT_SEAL_LEN - 4);
}

/* Sequence numbers may wrap. */
static inline bool tt_is_after(const tt_seal *seal, const tt_seal *other) { return seal->sequence - other->sequence - 1 < UINT32_C(0x7FFFFFFF); }

#endif
