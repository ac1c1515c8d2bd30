"""Two classes with a fifth of the labels wrong, where every wrong label backs one rival."""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import harness
from accuracy import read, write

from rivals.per_byte import contest

SETS = ["banana", "ijcnn1", "letter", "satimage"]
CELL = (4, 0.2)
MERGED = harness.ROOT / "target" / "two-classes"


def merge(data: Path, name: str) -> None:
    """Copies a set, with the first half of its sorted classes as one and the rest as another."""
    (MERGED / name).mkdir(parents=True, exist_ok=True)
    classes = sorted({row[-1] for row in read(data / name / "train.csv")[1:]})
    first = classes[: len(classes) // 2]
    for part in ("train.csv", "test.csv"):
        header, *rows = read(data / name / part)
        merged = [[*row[:-1], "a" if row[-1] in first else "b"] for row in rows]
        write(MERGED / name / part, [header, *merged])


def table(binary: Path, data: Path, threads: int) -> None:
    print("\nTest accuracy in % at 4 KB, two classes, 20% flipped, one seed\n")
    print("| Set | tinytwin | MLP | Forest |\n| --- | --- | --- | --- |")
    for name in SETS:
        merge(data, name)
    with ProcessPoolExecutor(threads) as pool:
        results = pool.map(partial(contest, binary, MERGED, cell=CELL), SETS)
        for name, scores in zip(SETS, results):
            print(f"| {name} | {' | '.join(f'{s:.1f}' for s in scores)} |", flush=True)
