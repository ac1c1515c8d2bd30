/* Reading postcard's wire format. After a failure every field reads as zero, so one check at the end is enough. */
#ifndef TT_FORMAT_READER_H
#define TT_FORMAT_READER_H

#include "../base/platform.h"

typedef struct {
    const uint8_t *at;
    size_t len;
} tt_span;

typedef struct {
    tt_span rest;
    bool failed;
} tt_reader;

/* Empty if there are not so many. */
static inline tt_span tt_next_span(tt_reader *reader, size_t len)
{
    if (len > reader->rest.len) reader->failed = true;
    const tt_span span = {reader->rest.at, reader->failed ? 0 : len};
    reader->rest.at += span.len;
    reader->rest.len -= span.len;
    return span;
}

/* A little-endian number of up to four bytes. */
static inline uint32_t tt_next_fixed(tt_reader *reader, size_t bytes)
{
    tt_span span = tt_next_span(reader, bytes);
    uint32_t value = 0;
    while (span.len > 0) value = value << 8 | span.at[--span.len];
    return value;
}

static inline unsigned tt_next_byte(tt_reader *reader) { return (unsigned)tt_next_fixed(reader, 1); }

static inline uint32_t tt_next_varint(tt_reader *reader)
{
    uint32_t value = 0;
    for (int shift = 0;; shift += 7) {
        const uint32_t octet = tt_next_byte(reader);
        if (shift == 28 && octet > 15) reader->failed = true;
        if (reader->failed) return 0;
        value |= (octet & 127u) << shift;
        if (octet < 128) return value;
    }
}

/* The number of one of `count` cases. */
static inline unsigned tt_next_choice(tt_reader *reader, unsigned count)
{
    const uint32_t choice = tt_next_varint(reader);
    if (choice >= count) reader->failed = true;
    return reader->failed ? 0 : (unsigned)choice;
}

static inline tt_span tt_next_bytes(tt_reader *reader) { return tt_next_span(reader, tt_next_varint(reader)); }

#endif
