#!/usr/bin/env python3
"""How well `tinytwin train --task events` finds events, as a Markdown table.

    benches/events.py DATA_FOLDER

Each set is a folder with train/, test/ and a meta.json that gives the background, the
sample rate and the window and hop that its makers suggest. The test recordings are
only ever scored.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import harness

SETS = ["events-hapt", "events-gestures"]
VARIANTS = {
    "": "",
    ", filters alone": "--front filters",
    ", window given": "--window {window} --hop {hop}",
}
COLUMNS = {
    "Window": ".0f",
    "F1, %": ".1f",
    "Precision, %": ".1f",
    "Recall, %": ".1f",
    "False alarms an hour": ".1f",
    "Delay, s": ".1f",
    "Bytes": ",.0f",
    "Flash in C": ",.0f",
    "RAM in C": ",.0f",
    "M4F instructions, worst hop": ",.0f",
    "Mean hop": ",.0f",
    "Idle hop": ",.0f",
}


def measure(binary: Path, folder: Path, more: str, seed: int) -> list[float]:
    """One model's figures, in the order of the columns."""
    meta = json.loads((folder / "meta.json").read_text())
    flags = f"--task events --background {meta['background']} --budget 4KB"
    flags += f" {more.format(**meta)}"
    flags += f" --seed {seed} --threads 1"
    with tempfile.TemporaryDirectory() as scratch:
        model, rate = Path(scratch, "model"), meta["rate_hz"]
        harness.train(binary, folder / "train", model, *flags.split())
        test = (model, folder / "test", "--rate", rate, "--json")
        score = json.loads(harness.run(binary, "eval", *test))
        about = harness.inspect(binary, model)
    cost = about["estimates"]["m4f"]
    return [
        about["window"]["length"],
        *(100 * score[key] for key in ("f1", "precision", "recall")),
        score["false_alarms_per_hour"],
        score["delay_samples"] / rate,
        about["bytes"],
        *harness.footprint(about),
        *(cost[f"instructions{kind}"] for kind in ("", "_mean", "_idle")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--binary", help="use this binary, and build none")
    args = parser.parse_args()
    binary = harness.binary(args.binary)

    print(f"At 4 KB; mean of {args.seeds} seeds\n")
    print(f"| Set | {' | '.join(COLUMNS)} |\n|{' --- |' * (len(COLUMNS) + 1)}")
    cases = [(name, variant) for name in args.sets for variant in VARIANTS]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = [
            pool.map(
                partial(measure, binary, args.data / name, VARIANTS[variant]),
                range(args.seeds),
            )
            for name, variant in cases
        ]
        for (name, variant), seeds in zip(cases, runs):
            means = map(statistics.mean, zip(*seeds))
            cells = " | ".join(map(format, means, COLUMNS.values()))
            print(f"| {name}{variant} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
