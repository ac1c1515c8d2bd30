/* Where a talk with `tinytwin verify` has got to. It starts as all zeros, and its fields are private. */
#ifndef TT_VERIFY_LINK_H
#define TT_VERIFY_LINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t len; /* the bytes of the request so far */
    uint32_t crc; /* of those */
    uint32_t samples; /* taken since the last fresh start */
    bool escaped;
} tt_link;

#endif
