#!/usr/bin/env python3
"""What `tinytwin adapt` does for a new person, as a Markdown table.

    benches/adaptation.py FOLDER...

Each test person shows the first window of their first recording of each class, and
their other recordings are scored before and after.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shutil
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import harness
import recordings
from recordings import PERSON, Recordings

COLUMNS = [
    "No examples",
    "One of each class",
    "A third of the classes",
    "One of them mislabelled",
]


def class_of(file: Path) -> str:
    return file.name.partition(".")[0]


def person(
    binary: Path, model: Path, files: list[Path], window: int, seed: int
) -> list[tuple[float, int]]:
    """The right answers and all answers for one person's files, by column."""
    firsts = {class_of(file): file for file in reversed(files)}
    generator, names = random.Random(f"{files[0].name} {seed}"), sorted(firsts)
    mistaken, label = generator.sample(names, 2)
    sessions = [
        {name: name for name in names},
        {name: name for name in generator.sample(names, len(names) // 3)},
        {name: label if name == mistaken else name for name in names},
    ]
    with tempfile.TemporaryDirectory() as scratch:
        rest, models = Path(scratch, "rest"), [model]
        rest.mkdir()
        for file in set(files) - set(firsts.values()):
            shutil.copy(file, rest)
        for turn, labels in enumerate(sessions):
            shown = Path(scratch, f"shown-{turn}")
            shown.mkdir()
            for name, label in labels.items():
                lines = firsts[name].read_text().splitlines()[: 1 + window]
                (shown / f"{label}.{name}.csv").write_text("\n".join(lines))
            models.append(Path(scratch, f"{turn}.model"))
            harness.run(binary, "adapt", model, shown, "-o", models[-1])
        scores = [harness.evaluate(binary, each, rest) for each in models]
    return [(score["accuracy"] * score["rows"], score["rows"]) for score in scores]


def measure(binary: Path, data: Recordings, seed: int) -> list[float]:
    """The accuracies by column, and the gain that training printed."""
    flags = f"--window {data.window} --hop {data.hop} --budget 4KB --seed {seed}"
    flags += " --threads 1 --json"
    people: dict[str, list[Path]] = {}
    for file in data.files("test"):
        people.setdefault(re.findall(PERSON, file.name)[0], []).append(file)
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model")
        said = harness.train(binary, data.folder / "train", model, *flags.split())
        each = [person(binary, model, f, data.window, seed) for f in people.values()]
    sums = [[sum(part) for part in zip(*column)] for column in zip(*each)]
    gain = json.loads(said)["learner"]
    expected = gain["accuracy_after"] - gain["accuracy_before"] if gain else 0.0
    return [100 * right / rows for right, rows in sums] + [100 * expected]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--sets", nargs="+", default=recordings.OF_PEOPLE)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--binary", help="use this binary, and build none")
    args = parser.parse_args()
    binary = harness.binary(args.binary)

    print(f"Accuracy in % at 4 KB; mean of {args.seeds} seeds\n")
    print(f"| Set | {' | '.join(COLUMNS)} | Gain that `train` printed |")
    print(f"|{' --- |' * (len(COLUMNS) + 2)}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = [
            pool.map(
                partial(measure, binary, recordings.find(name, args.data)),
                range(args.seeds),
            )
            for name in args.sets
        ]
        for name, seeds in zip(args.sets, runs):
            *means, gain = map(statistics.mean, zip(*seeds))
            cells = " | ".join(f"{mean:.1f}" for mean in means)
            print(f"| {name} | {cells} | {gain:+.1f} |", flush=True)


if __name__ == "__main__":
    main()
