/* Reading flash that corrects errors. It faults at a word whose write or erase was cut off. */
#ifndef TT_UPDATE_GUARDS_H
#define TT_UPDATE_GUARDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For flash that never faults on a read. */
static inline bool tinytwin_guard_needless(const void *bytes, size_t len)
{
    (void)bytes, (void)len;
    return true;
}

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define TT_NEEDS_GUARD 1
#define TT_REGISTER(address) (*(volatile uint32_t *)(address))

/* Returns once any fault of those reads has been taken. */
static inline void tt_touch(const void *bytes, size_t len)
{
    __asm__ volatile("dsb\n\tisb" ::: "memory");
    for (size_t at = 0; at < len; at++) (void)((const volatile uint8_t *)bytes)[at];
    __asm__ volatile("dsb\n\tisb" ::: "memory");
}

/* For flash that raises a bus fault, as an STM32H7's does. The core is told to ignore those, with interrupts off, for each read
 * of a unit. It needs a Cortex-M3 or above, in privileged mode. */
#if __ARM_ARCH_ISA_THUMB == 2
static inline bool tinytwin_guard_bus_fault(const void *bytes, size_t len)
{
    volatile uint32_t *const ccr = &TT_REGISTER(0xE000ED14), *const cfsr = &TT_REGISTER(0xE000ED28);
    const uint32_t bfhfnmign = 1u << 8, bus_faults = 0xFF00u;
    uint32_t mask;
    __asm__ volatile("mrs %0, faultmask\n\tcpsid f" : "=r"(mask)::"memory");
    const uint32_t control = *ccr;
    *cfsr = bus_faults;
    *ccr = control | bfhfnmign;
    tt_touch(bytes, len);
    const uint32_t faults = *cfsr & bus_faults;
    *cfsr = faults;
    *ccr = control;
    __asm__ volatile("dsb\n\tisb\n\tmsr faultmask, %0" ::"r"(mask) : "memory");
    return faults == 0;
}
#endif

#ifdef __cplusplus
#define TT_HANDLER extern "C" void
#else
#define TT_HANDLER void
#endif

/* Defines the guard `name` for flash that raises the non-maskable interrupt, as most STM32s' does, and `NMI_Handler` with it.
 * The top bit of the flash's ECC register, at `address`, is set by such a fault and cleared by writing a one. Any other
 * interrupt of that kind stops the core, as the default handler does. */
#define TINYTWIN_NMI_GUARD(name, address) \
    static volatile bool tt_is_watching, tt_is_torn; \
    TT_HANDLER NMI_Handler(void); \
    TT_HANDLER NMI_Handler(void) \
    { \
        while (!tt_is_watching || !(TT_REGISTER(address) >> 31)) {} \
        TT_REGISTER(address) = TT_REGISTER(address); \
        tt_is_torn = true; \
    } \
    static bool name(const void *bytes, size_t len) \
    { \
        tt_is_torn = false; \
        tt_is_watching = true; \
        tt_touch(bytes, len); \
        tt_is_watching = false; \
        return !tt_is_torn; \
    }
#else
#define TT_NEEDS_GUARD 0
#endif

#endif
