/* From reset to `main`. Interrupts stay masked: one that is pending ends a `wfi`, and no handler runs. */
#include "board.h"

extern uint32_t _data_load[], _data_start[], _data_end[], _bss_end[], _stack_start[];
int main(void);

__attribute__((used)) void reset(void)
{
    const uint32_t *from = _data_load;
    for (volatile uint32_t *to = _data_start; to < _bss_end; to++) *to = to < _data_end ? *from++ : 0;
#if defined(__arm__)
    __asm__ volatile("cpsid i");
#endif
    board_start();
    main();
    for (;;) __asm__ volatile("wfi");
}

#if defined(__arm__)
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void);
} vectors = {_stack_start, reset};
#else
__asm__(".pushsection .vectors, \"ax\"\n\tla sp, _stack_start\n\ttail reset\n\t.popsection");
#endif
