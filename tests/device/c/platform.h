/* Output, constant input and start-up for each machine that the headers are run on. */
#include <stdint.h>

#if defined(__AVR__)
#include <avr/io.h>
#include <avr/pgmspace.h>
#define STORED PROGMEM
#define load(element) pgm_read_dword(&(element))

static void send(char c)
{
    UCSR0B = 1 << TXEN0;
    while (!(UCSR0A & 1 << UDRE0)) {}
    UDR0 = (uint8_t)c;
}

#else
#define STORED
#define load(element) (element)

#if defined(__arm__) && !defined(__linux__)
/* The MPS2 board, whose memory starts out as zeros and is all writable. */
#define REGISTER(address) (*(volatile uint32_t *)(address))

int main(void);

void _start(void)
{
    REGISTER(0xE000ED88) = 0xF << 20; /* the FPU */
    REGISTER(0x40004010) = 16;
    REGISTER(0x40004008) = 1;
    main();
    for (;;) __asm__("wfi");
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t stack;
    void (*reset)(void);
} vectors = {0x20400000, _start};

static void send(char c)
{
    while (REGISTER(0x40004004) & 1) {}
    REGISTER(0x40004000) = (uint8_t)c;
}

#elif defined(__riscv) && !defined(__linux__)
/* QEMU's `virt` machine, which starts at the program's first byte. Its compiler has no C library. */
#include <stddef.h>

__asm__(".pushsection .text.unlikely, \"ax\"\n.global _start\n_start: li sp, 0x80800000\ncall main\n1: wfi\nj 1b\n.popsection");

void *memcpy(void *to, const void *from, size_t size)
{
    while (size-- > 0) ((volatile char *)to)[size] = ((const char *)from)[size];
    return to;
}

void *memset(void *to, int value, size_t size)
{
    while (size-- > 0) ((volatile char *)to)[size] = (char)value;
    return to;
}

static void send(char c)
{
    while (!(*(volatile uint8_t *)0x10000005 & 32)) {}
    *(volatile uint8_t *)0x10000000 = (uint8_t)c;
}

#else
#include <stdio.h>

static void send(char c) { putchar(c); }
#endif
#endif

static void put(uint32_t value)
{
    if (value >> 4) put(value >> 4);
    send("0123456789abcdef"[value & 15]);
}

static void say(uint32_t value)
{
    put(value);
    send(' ');
}
