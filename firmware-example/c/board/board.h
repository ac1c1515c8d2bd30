/* A UART at 115,200 baud and a free-running counter. To port the firmware, add a file like m0.c and a memory map. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

void board_start(void);
uint8_t uart_read(void); /* sleeps until a byte arrives */
void uart_write(uint8_t octet);
uint32_t board_ticks(void);

#endif
