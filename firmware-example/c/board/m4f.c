/* The Arm MPS2 with the AN386 image: a Cortex-M4F with CMSDK peripherals. */
#include "board.h"

enum { TX = 1, RX = 2, RX_INTERRUPTS = 8, UART_INTERRUPT = 0 };
#define UART(offset) REGISTER(0x40004000u + (offset))
#define TIMER(offset) REGISTER(0x40000000u + (offset))
#define DATA UART(0)
#define STATE UART(4)

void board_start(void)
{
    REGISTER(0xE000ED88) = 0xFu << 20; /* the FPU */
    UART(0x10) = 25000000 / 115200;
    REGISTER(0xE000E100) = 1u << UART_INTERRUPT; /* it may wake the core */
    UART(0x08) = TX | RX | RX_INTERRUPTS;
    TIMER(0x08) = UINT32_MAX; /* it counts down from here, at 25 MHz */
    TIMER(0x00) = 1;
}

uint8_t uart_read(void)
{
    for (;;) {
        UART(0x0C) = RX; /* clear the interrupt */
        REGISTER(0xE000E280) = 1u << UART_INTERRUPT; /* no longer pending */
        if (STATE & RX) return (uint8_t)DATA;
        __asm__ volatile("wfi");
    }
}

void uart_write(uint8_t octet)
{
    while (STATE & TX) {}
    DATA = octet;
}

uint32_t board_ticks(void) { return ~TIMER(0x04); }
