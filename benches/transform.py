#!/usr/bin/env python3
"""What a frame of sound costs, beside CMSIS-DSP's real transform, as a Markdown table.

    benches/transform.py CMSIS_DSP_FOLDER

The folder has Include/ and Source/, as the `cmsisdsp` source package on PyPI does.
Each row runs in a loop under QEMU, and cycles come from the table of cycles.py.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cycles import ARM, FIRMWARE, traced

# What CMSIS-DSP needs of CMSIS-Core, from the compiler's own intrinsics.
INTRINSICS = "qadd qsub qadd8 qadd16 qsub16 qasx qsax shadd16 shsub16 shasx shsax"
INTRINSICS += " smuad smuadx smusd smusdx smlad smladx smlsdx ssat clz"
CORE = """
#include <arm_acle.h>
#define __STATIC_FORCEINLINE static inline __attribute__((always_inline))
#define __STATIC_INLINE static inline
#define __ALIGNED(to) __attribute__((aligned(to)))
#define __PKHBT(a, b, by) (((uint32_t)(a) & 0xFFFF) | (uint32_t)(b) << (by))
#define __clz __builtin_clz
#ifndef __ARM_FEATURE_DSP
#define __ssat(x, bits) ((x) >= 1LL << (bits - 1) ? (1LL << (bits - 1)) - 1 : \\
    (x) < -(1LL << (bits - 1)) ? -(1LL << (bits - 1)) : (x))
#endif
#define memcpy __builtin_memcpy
""" + "".join(f"#define __{name.upper()} __{name}\n" for name in INTRINSICS.split())
SOURCES = "rfft_q15 cfft_q15 cfft_radix4_q15 bitreversal bitreversal2"
OURS = '#include "tinytwin.c"'
THEIRS = '#include "arm_const_structs.h"'
ROWS = {
    "CMSIS-DSP's `arm_rfft_q15`, the transform alone": (
        THEIRS,
        """static const arm_rfft_instance_q15 plan = {
            256, 0, 1, 32, realCoefAQ15, realCoefBQ15, &arm_cfft_sR_q15_len128};
        static q15_t y[512]; arm_rfft_q15(&plan, x, y);""",
    ),
    "Our transform, and the power in each bin": (
        OURS,
        """static volatile uint32_t power; tt_transform_frame(x);
        for (size_t bin = 1; bin < 128; bin++)
            power = tt_real_power(x + 2 * bin, x + 256 - 2 * bin, bin);""",
    ),
    "Our whole frame: gain, taper, transform, 19 bands and logarithms": (
        OURS,
        """static const uint8_t edges[20] = {2, 4, 6, 8, 10, 13, 16, 20, 24, 29, 34, 40,
            47, 54, 63, 72, 82, 94, 107, 121};
        static tt_model model = {.band_channels = 20, .band_edges = edges};
        static int16_t bands[20]; tt_measure_bands(&model, x, bands);""",
    ),
}
PROGRAM = """%s
static int16_t x[256] __attribute__((aligned(4)));
__attribute__((noipa)) void start(void) {}
__attribute__((noipa)) void stop(void) {}
int main(void) {
    for (uint32_t noise = 1;;) {
        for (int at = 0; at < 256; at++) x[at] = (int16_t)((noise = noise * 1664525u + 1) >> 20);
        start(); %s stop();
    }
}
"""


def cost(board: str, library: Path, include: str, statements: str) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "main.c").write_text(PROGRAM % (include, statements))
        (folder / "cmsis_compiler.h").write_text(CORE)
        options = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
        options += [f"-I{folder}", f"-I{FIRMWARE.parent}/c", f"-I{library}/Include"]
        if include == THEIRS:
            source = f"{library}/Source"
            options += ["-Ofast", "-fbuiltin", "-DARM_MATH_LOOPUNROLL"]
            options += [
                f"{source}/TransformFunctions/arm_{f}.c" for f in SOURCES.split()
            ]
            options += [f"{source}/BasicMathFunctions/arm_shift_q15.c"]
            options += [
                f"{source}/CommonTables/arm_{f}.c"
                for f in ("common_tables", "const_structs")
            ]
        trace = traced(board, folder, *options)
        symbols = subprocess.check_output([ARM + "nm", folder / "elf"], text=True)
    places = {
        n: int(at, 16) for at, n in re.findall(r"(\w+) T (start|stop)\n", symbols)
    }
    first, last = ([at for at, _ in trace].index(places[n]) for n in ("start", "stop"))
    return f"{last - first:,} | {sum(cycles for _, cycles in trace[first:last]):,}"


def main() -> None:
    print("| 256 samples | M4F instructions | Cycles | M0 instructions | Cycles |")
    print("| --- " * 5 + "|")
    for title, program in ROWS.items():
        costs = (cost(board, Path(sys.argv[1]), *program) for board in ("m4f", "m0"))
        print(f"| {title} |", " | ".join(costs), "|")


if __name__ == "__main__":
    main()
