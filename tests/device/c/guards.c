/* Prints 1 for each thing that the guards get right on a Cortex-M4. A word of RAM stands in for the ECC register. */
#include "board/board.h"
#include "tinytwin_update.h"

static volatile uint32_t ecc;
static bool is_torn;

/* No emulated flash raises the interrupt, so this does. */
static void touch(const void *bytes, size_t len)
{
    if (is_torn) ecc = 1u << 31, REGISTER(0xE000ED04) = 1u << 31;
    tt_touch(bytes, len);
}
#define tt_touch touch

TINYTWIN_NMI_GUARD(guard, &ecc)

int main(void)
{
    static void (*const vectors[32])(void) __attribute__((aligned(256))) = {[2] = NMI_Handler};
    static const tinytwin_flash unguarded = {.size = 128, .sector_size = 64, .unit_size = 16};
    REGISTER(0xE000ED08) = (uint32_t)vectors;
    for (int round = 0; round < 3; round++) {
        is_torn = round == 1;
        uart_write('0' + (guard("word", 4) != is_torn));
    }
    uart_write('0' + tinytwin_guard_bus_fault("word", 4));
    uart_write('0' + (tinytwin_store_save(&unguarded, "word", 4) == TINYTWIN_UPDATE_UNGUARDED));
    uart_write('\n');
}
