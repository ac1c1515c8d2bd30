/* The twin of the loops in `taps.h`, which includes it, for a core on which a compiler runs out of registers. */
#ifndef TT_FEATURES_TAPS_THUMB_H
#define TT_FEATURES_TAPS_THUMB_H

/* r0 to r3 the run under each tap, r4 the position in bytes, r12 the threshold, lr the sum. `term` makes what
 * to add from r6, which is the threshold less the filter's output. */
#define TT_POSITIONS(term, finish) __asm__( \
    ".syntax unified\n\t" \
    "push {r4-r7, lr}\n\t" \
    "ldm r0, {r0-r5}\n\t" \
    "mov r12, r5\n\tmovs r5, #0\n\tmov lr, r5\n\tsubs r4, #1\n\tlsls r4, r4, #1\n\t" \
    "1: ldrsh r5, [r0, r4]\n\tldrsh r6, [r1, r4]\n\tadds r5, r5, r6\n\tasrs r5, r5, #1\n\t" \
    "ldrsh r6, [r2, r4]\n\tldrsh r7, [r3, r4]\n\tadds r6, r6, r7\n\tasrs r6, r6, #1\n\t" \
    "add r6, r12\n\tsubs r6, r6, r5\n\t" term "add lr, r6\n\t" \
    "subs r4, #2\n\tbpl 1b\n\t" \
    "mov r0, lr\n\t" finish "pop {r4-r7, pc}")

TT_APART __attribute__((naked)) uint32_t tt_count_above(__attribute__((unused)) const tt_filter *filter)
{
    TT_POSITIONS("lsrs r6, r6, #31\n\t", "");
}

TT_APART __attribute__((naked)) uint32_t tt_sum_above(__attribute__((unused)) const tt_filter *filter)
{
    TT_POSITIONS("asrs r7, r6, #31\n\tands r6, r7\n\t", "negs r0, r0\n\t");
}

#endif
