"""Instructions and flash under QEMU, against the C that emlearn generates."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import emlearn
import harness
import numpy as np

from rivals import small_models
from rivals.table import Array, load

CORES = {
    "m4f": "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
    "m0": "-mcpu=cortex-m0",
}
LINK = (
    "-Os -mthumb -ffunction-sections -fdata-sections -nostartfiles --specs=nano.specs"
    " --specs=nosys.specs -Wl,--gc-sections,-u,vectors,--section-start=.vectors=0,-Ttext=0x100"
)
QEMU = "qemu-system-arm -M mps2-an386 -nographic -icount shift=6 -semihosting -kernel program"
TICKS_PER_INSTRUCTION = 1.6


def shell(command: str) -> str:
    """What a command writes, with the cross tools installed and on the path."""
    setup = f'eval "$("{harness.ROOT}/scripts/setup" m4f c)"'
    return subprocess.check_output(
        f"{setup} && {command} 2>&1", shell=True, text=True, stdin=subprocess.DEVNULL
    )


def write_rows(rows: Array, labels: Array) -> None:
    kind = "int16_t" if rows.dtype == np.int16 else "float"
    cells = ",\n".join("{" + ",".join(map(str, row)) + "}" for row in rows)
    Path("rows.h").write_text(
        f"typedef {kind} reading;\n"
        f"static const reading rows[][{rows.shape[1]}] = {{{cells}}};\n"
        f"static const uint8_t labels[] = {{{','.join(map(str, labels))}}};\n"
    )


def link(source: str, core: str) -> int:
    """Builds the counting program around `source`, and returns its flash."""
    Path("peer.c").write_text(f'#include <stdint.h>\n#include "rows.h"\n{source}')
    count = Path(__file__).with_name("count.c")
    includes = f'-I. -I"{emlearn.includedir}" -DEML_LOG_ENABLE=0'
    shell(
        f'arm-none-eabi-gcc {CORES[core]} {LINK} {includes} "{count}" peer.c -lm -o program'
    )
    text, data = shell("arm-none-eabi-size program").splitlines()[1].split()[:2]
    return int(text) + int(data)


def peer_row(title: str, code: str, call: str, rows: Array, labels: Array) -> None:
    write_rows(rows, labels)
    entry = "int classify(const reading *row) {{ return {}; }}\n".format
    cells = []
    for core in CORES:
        empty = link(entry("0"), core)
        flash = link(f"{code}\n{entry(call)}", core) - empty
        right, ticks = (int(word, 16) for word in shell(QEMU).split())
        cells.append(f"{ticks / TICKS_PER_INSTRUCTION:,.0f} | {flash:,}")
    print(f"| {title} | {right / len(rows):.1%} | {' | '.join(cells)} |", flush=True)


def own_rows(binary: Path, data: Path, budget: int) -> None:
    model, test = Path("model").resolve(), data / "test.csv"
    harness.train(binary, data / "train.csv", model, "--budget", budget)
    accuracy = harness.evaluate(binary, model, test)["accuracy"]
    os.environ["TINYTWIN"] = str(binary)
    for kind, flags in (("f32", []), ("integer", ["--integer"])):
        cells = []
        for core in CORES:
            script = harness.ROOT / "firmware-example" / "run"
            cost = json.loads(harness.run(script, core, model, test, "--json", *flags))
            cells.append(f"{cost['instructions_max']:,} | {cost['flash_bytes']:,}")
        title = f"tinytwin, {budget} bytes, raw {kind} readings"
        print(f"| {title} | {accuracy:.1%} | {' | '.join(cells)} |", flush=True)


def table(binary: Path, data: Path) -> None:
    print(
        f"\n{data.name}: instructions for the worst test row, and bytes of code and model\n"
    )
    print("| Model | Accuracy | M4F instructions | Flash | M0 instructions | Flash |")
    print("|" + " --- |" * 6)
    (rows, names), (test, truth) = load(data / "train.csv"), load(data / "test.csv")
    classes, labels = np.unique(names, return_inverse=True)
    truth, features = np.searchsorted(classes, truth), rows.shape[1]
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for budget in (1024, 768):
            own_rows(binary, data, budget)
        peer = small_models.mlp(rows, labels, 1024)
        code = emlearn.convert(peer.model).save(name="peer")
        call = f"eml_net_predict(&peer, row, {features})"
        peer_row(
            "emlearn MLP, as many weights, scaled f32",
            code,
            call,
            peer.scale(test),
            truth,
        )
        for kilobytes, form in product((1, 16), ("loadable", "inline")):
            peer = small_models.forest(rows, labels, 1024 * kilobytes, form)
            code, call = peer.model.save(name="peer"), f"peer_predict(row, {features})"
            title = f"emlearn forest of {kilobytes} KB, {form}, scaled integers"
            peer_row(title, code, call, peer.scale(test), truth)
