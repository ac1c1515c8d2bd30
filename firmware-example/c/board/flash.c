/* The micro:bit's flash controller. The other boards have RAM in place of flash. */
#include "flash.h"

#include "board.h"

#if defined(__ARM_ARCH_6M__)
#define READY REGISTER(0x4001E400)
#define CONFIG REGISTER(0x4001E504)
#define ERASE_PAGE REGISTER(0x4001E508)
enum { READ_ONLY, WRITABLE, ERASABLE };

static void store(uint32_t mode, volatile uint32_t *place, uint32_t word)
{
    CONFIG = mode;
    while (!READY) {}
    *place = word;
    while (!READY) {}
    CONFIG = READ_ONLY;
}

static void erase_sector(uintptr_t address) { store(ERASABLE, &ERASE_PAGE, address); }
static void write_word(uintptr_t address, uint32_t word) { store(WRITABLE, &REGISTER(address), word); }
#else
static void erase_sector(uintptr_t address)
{
    for (size_t at = 0; at < FLASH_SECTOR; at += 4) REGISTER(address + at) = 0xFFFFFFFFu;
}

static void write_word(uintptr_t address, uint32_t word) { REGISTER(address) &= word; }
#endif

bool flash_erase(void *context, uint32_t address)
{
    (void)context;
    erase_sector(address);
    return true;
}

bool flash_write(void *context, uint32_t address, const uint8_t *bytes, size_t len)
{
    (void)context;
    for (size_t at = 0; at < len; at += 4) {
        write_word(address + at, bytes[at] | (uint32_t)bytes[at + 1] << 8 | (uint32_t)bytes[at + 2] << 16 | (uint32_t)bytes[at + 3] << 24);
    }
    return true;
}

const void *flash_view(void *context, uint32_t address, size_t len)
{
    (void)context, (void)len;
    return (const void *)(uintptr_t)address;
}
