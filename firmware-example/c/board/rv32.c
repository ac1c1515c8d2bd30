/* QEMU's `virt` machine: a 16550 UART behind a platform-level interrupt controller. */
#include "board.h"

enum { RX_READY = 1, TX_EMPTY = 1 << 5, UART_INTERRUPT = 10 };
#define UART(offset) (*(volatile uint8_t *)(0x10000000u + (offset)))
#define DATA UART(0)
#define STATUS UART(5)
#define CLAIM REGISTER(0x0C200004)
#define WITH_CSRS(instruction) ".option push\n\t.option arch, +zicsr\n\t" instruction "\n\t.option pop"

void board_start(void)
{
    REGISTER(0x0C000000 + 4 * UART_INTERRUPT) = 1; /* its priority */
    REGISTER(0x0C002000) = 1u << UART_INTERRUPT;
    UART(1) = RX_READY; /* interrupt on this */
    __asm__ volatile(WITH_CSRS("csrs mie, %0") : : "r"(1u << 11)); /* which may wake the core */
}

uint8_t uart_read(void)
{
    for (;;) {
        const uint32_t claimed = CLAIM;
        CLAIM = claimed;
        if (STATUS & RX_READY) return DATA;
        __asm__ volatile("wfi");
    }
}

void uart_write(uint8_t octet)
{
    while (!(STATUS & TX_EMPTY)) {}
    DATA = octet;
}

uint32_t board_ticks(void)
{
    uint32_t instructions;
    __asm__ volatile(WITH_CSRS("csrr %0, minstret") : "=r"(instructions));
    return instructions;
}
