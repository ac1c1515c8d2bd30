/* Frames on a serial line, as runtime/PROTOCOL.md specifies them: words and their CRC-32, escaped as in SLIP. */
#ifndef TT_VERIFY_FRAMES_H
#define TT_VERIFY_FRAMES_H

#include "../base/numbers.h"
#include "link.h"

enum { TT_END = 0xC0, TT_ESCAPE = 0xDB, TT_ESCAPED_END, TT_ESCAPED_ESCAPE };

/* Takes a byte. At a frame's end it returns the number of its words, or 1 with a first word of 0 if it was
 * damaged or too long; and otherwise 0. `words` also needs room for the CRC. */
static inline size_t tt_receive(tt_link *link, uint32_t *words, size_t room, unsigned octet)
{
    const size_t len = link->len;
    const bool escaped = link->escaped;
    link->escaped = octet == TT_ESCAPE;
    if (link->escaped) return 0;
    if (octet == TT_END) {
        link->len = 0;
        /* A CRC that has taken in its own value always comes to this. */
        if (len >= 8 && len % 4 == 0 && len / 4 <= room && link->crc == UINT32_C(0xDEBB20E3)) return len / 4 - 1;
        words[0] = 0;
        return len > 0;
    }
    if (escaped && octet == TT_ESCAPED_END) octet = TT_END;
    if (escaped && octet == TT_ESCAPED_ESCAPE) octet = TT_ESCAPE;
    if (len / 4 < room) words[len / 4] = (len % 4 == 0 ? 0 : words[len / 4] >> 8) | (uint32_t)octet << 24;
    if (len <= 4 * room) link->len++;
    link->crc = tt_crc(len == 0 ? UINT32_C(0xFFFFFFFF) : link->crc, octet);
    return 0;
}

/* A frame on its way out. */
typedef struct {
    void (*transmit)(uint8_t octet);
    uint32_t crc;
} tt_frame;

static inline void tt_put_byte(tt_frame *frame, unsigned octet)
{
    frame->crc = tt_crc(frame->crc, octet);
    if (octet == TT_END || octet == TT_ESCAPE) {
        frame->transmit(TT_ESCAPE);
        octet = octet == TT_END ? TT_ESCAPED_END : TT_ESCAPED_ESCAPE;
    }
    frame->transmit((uint8_t)octet);
}

TT_APART void tt_put(tt_frame *frame, uint32_t value)
{
    for (int at = 0; at < 4; at++, value >>= 8) tt_put_byte(frame, (uint8_t)value);
}

static inline void tt_begin(tt_frame *frame, uint32_t kind)
{
    frame->transmit(TT_END);
    frame->crc = UINT32_C(0xFFFFFFFF);
    tt_put(frame, kind);
}

static inline void tt_finish(tt_frame *frame)
{
    tt_put(frame, ~frame->crc);
    frame->transmit(TT_END);
}

#endif
