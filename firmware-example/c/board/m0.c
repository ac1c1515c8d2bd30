/* The BBC micro:bit v1: an nRF51822, whose UART reaches the USB serial port. */
#include "board.h"

enum { TX_PIN = 24, RX_PIN = 25, UART_INTERRUPT = 2 };
#define UART(offset) REGISTER(0x40002000u + (offset))
#define TIMER(offset) REGISTER(0x40008000u + (offset))
#define RX_READY UART(0x108)
#define TX_READY UART(0x11C)

void board_start(void)
{
    REGISTER(0x40000000) = 1; /* start the crystal */
    REGISTER(0x50000508) = 1u << TX_PIN; /* high */
    REGISTER(0x50000518) = 1u << TX_PIN; /* output */
    REGISTER(0x50000700 + 4 * RX_PIN) = 0; /* input, connected */
    UART(0x50C) = TX_PIN;
    UART(0x514) = RX_PIN;
    UART(0x524) = 0x01D7E000; /* 115,200 baud */
    UART(0x500) = 4; /* enable */
    REGISTER(0xE000E100) = 1u << UART_INTERRUPT; /* it may wake the core */
    UART(0x304) = 1u << 2; /* on RX_READY */
    UART(0x008) = 1; /* start sending */
    UART(0x000) = 1; /* and receiving */
    TIMER(0x508) = 3; /* 32 bits */
    TIMER(0x510) = 0; /* 16 MHz */
    TIMER(0x000) = 1;
}

uint8_t uart_read(void)
{
    for (;;) {
        REGISTER(0xE000E280) = 1u << UART_INTERRUPT; /* no longer pending */
        if (RX_READY) break;
        __asm__ volatile("wfi");
    }
    RX_READY = 0;
    return (uint8_t)UART(0x518);
}

void uart_write(uint8_t octet)
{
    TX_READY = 0;
    UART(0x51C) = octet;
    while (!TX_READY) {}
}

uint32_t board_ticks(void)
{
    TIMER(0x040) = 1; /* capture */
    return TIMER(0x540);
}
