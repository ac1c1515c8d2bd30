#!/usr/bin/env python3
"""The cycles that an instruction of a model takes on each core, as a Markdown table.

    benches/cycles.py TINYTWIN MODEL...

Each model's header predicts from noise under QEMU, and every instruction of the trace
gets its cycles from the table in benches/README.md. Nothing is timed.
"""

from __future__ import annotations

import itertools
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FIRMWARE = Path(__file__).resolve().parent.parent / "firmware-example"
TRACED = 600_000
PROGRAM = """
#include "model.h"
volatile int answer;
int main(void) {
    static int16_t readings[MODEL_FEATURES];
    static model_result result;
    for (uint32_t noise = 1;;) {
        for (int at = 0; at < MODEL_FEATURES; at++)
            readings[at] = (int16_t)((noise = noise * 1664525u + 1013904223u) >> 30);
#if defined(MODEL_HOP)
        static model_stream stream;
        for (int at = 0; at < MODEL_FEATURES; at += MODEL_CHANNELS)
            answer = model_push_i16(&stream, readings + at, &result);
#else
        answer = model_run_i16(readings, &result);
#endif
    }
}
"""


@dataclass(frozen=True)
class Core:
    tools: str
    flags: str
    emulator: str
    # Cycles besides the first, by the start of the mnemonic.
    extra: dict[str, int]
    taken_branch: int


ARM, RISCV = "arm-none-eabi-", "riscv64-unknown-elf-"
CORES = {
    "m0": Core(ARM, "-mcpu=cortex-m0", "arm -M microbit", {"ldr|str|bl$": 1}, 2),
    "m4f": Core(
        ARM,
        "-mcpu=cortex-m4",
        "arm -M mps2-an386",
        {"ldrd|strd": 2, "ldr|str|ml[as]$": 1, "[su]div": 11},
        2,
    ),
    "rv32": Core(
        RISCV,
        "-march=rv32imc -mabi=ilp32 -mcmodel=medany",
        "riscv32 -M virt -bios none",
        {"l[bhw]u?$": 1, "mulh": 4, "div|rem": 33},
        2,
    ),
}


def instructions(core: Core, elf: Path) -> dict[int, tuple[int, int]]:
    """Each instruction's length and cycles, by its address."""
    listing = subprocess.check_output([core.tools + "objdump", "-d", elf], text=True)
    found = {}
    for address, code, name, rest in re.findall(
        r"^ *(\w+):\t([\w ]+)\t(\w+)(.*)", listing, re.MULTILINE
    ):
        extra = next((n for start, n in core.extra.items() if re.match(start, name)), 0)
        if re.match("push|pop|ldm|stm", name):
            extra = rest[rest.index("{") :].count(",") + 1
        found[int(address, 16)] = (len(code.replace(" ", "")) // 2, 1 + extra)
    return found


def traced(board: str, folder: Path, *options: object) -> list[tuple[int, int]]:
    """The address and the cycles of each instruction that `folder`'s main.c runs."""
    core, elf, c = CORES[board], folder / "elf", FIRMWARE / "c"
    sources = [folder / "main.c", c / "board/start.c", c / f"board/{board}.c"]
    scripts = [f"-T{FIRMWARE}/memory/{board}.x", f"-T{c}/board/sections.x"]
    flags = f"{core.flags} -Os -ffreestanding -nostdlib".split()
    flags += map(str, options)
    subprocess.run(
        [core.tools + "gcc", *flags, *sources, *scripts, "-lgcc", "-o", elf], check=True
    )
    known = instructions(core, elf)
    tracing = "-display none -serial none -singlestep -d exec,nochain -kernel"
    command = [*f"qemu-system-{core.emulator} {tracing}".split(), str(elf)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as emulator:
        lines = itertools.islice(emulator.stderr or [], TRACED)
        trace = [int(line.split("/")[1], 16) for line in lines]
        emulator.kill()
    steps = [(at, to) for at, to in itertools.pairwise(trace) if at in known]
    return [
        (at, known[at][1] + core.taken_branch * (to != at + known[at][0]))
        for at, to in steps
    ]


def cycles(board: str, folder: Path) -> float:
    return statistics.mean(cycles for _, cycles in traced(board, folder))


def main() -> None:
    tinytwin, *models = sys.argv[1:]
    print("| Model |", " | ".join(CORES), "|\n| --- |" + " --- |" * len(CORES))
    for model in models:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "main.c").write_text(PROGRAM)
            export = [tinytwin, "export", model, "-o", str(folder / "model.h")]
            subprocess.run(export, check=True, capture_output=True)
            figures = (f"{cycles(board, folder):.2f}" for board in CORES)
            print(f"| {Path(model).stem} |", " | ".join(figures), "|")


if __name__ == "__main__":
    main()
