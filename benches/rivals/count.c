/* Runs a peer's `classify` on every row, on QEMU's mps2-an386, and writes out how many it got right
 * and the most SysTick ticks that one took. `rows.h` gives `reading`, `rows` and `labels`. */
#include <stdint.h>

#include "rows.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define TICKS REGISTER(0xE000E018)

int classify(const reading *row);

static void semihost(int operation, const void *argument)
{
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

static void say(uint32_t value)
{
    for (int shift = 28; shift >= 0; shift -= 4) semihost(3, &"0123456789abcdef"[value >> shift & 15]);
    semihost(3, " ");
}

void _start(void)
{
    uint32_t right = 0, most = 0;
    REGISTER(0xE000ED88) = 0xF << 20; /* the FPU */
    REGISTER(0xE000E014) = 0xFFFFFF;
    REGISTER(0xE000E010) = 5;
    while (TICKS == 0) {}
    for (unsigned row = 0; row < sizeof labels; row++) {
        const uint32_t start = TICKS;
        const int answer = classify(rows[row]);
        const uint32_t ticks = (start - TICKS) & 0xFFFFFF;
        right += answer == labels[row];
        if (ticks > most) most = ticks;
    }
    say(right);
    say(most);
    semihost(0x18, (const void *)0x20026);
}

__attribute__((section(".vectors"), used)) const struct {
    uint32_t stack;
    void (*reset)(void);
} vectors = {0x20400000, _start};
