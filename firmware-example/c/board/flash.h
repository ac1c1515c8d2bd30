/* The three callbacks of a `tinytwin_flash`. Offsets are addresses, and writes are of whole words. */
#ifndef FLASH_H
#define FLASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FLASH_SECTOR 1024u

bool flash_erase(void *context, uint32_t address);
bool flash_write(void *context, uint32_t address, const uint8_t *bytes, size_t len);
const void *flash_view(void *context, uint32_t address, size_t len);

#endif
