"""Accuracy at equal bytes, against an 8-bit MLP and emlearn's forest."""

from __future__ import annotations

import contextlib
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import harness
import numpy as np
from accuracy import TARGETS, Bench, Job
from threadpoolctl import threadpool_limits

from rivals import small_models
from rivals.table import load

CELLS = [(kilobytes, flipped) for flipped in (0.0, 0.2) for kilobytes in (1, 4, 16)]


def contest(
    binary: Path, data: Path, name: str, cell: tuple[int, float]
) -> list[float]:
    """The test accuracy in % of tinytwin, the MLP and the forest, on the same rows."""
    kilobytes, flipped = cell
    ours = Bench(binary, data, 1).score(Job(name, f"{kilobytes}KB", flipped))[
        "accuracy"
    ]
    # emlearn compiles its model in the current folder.
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.chdir(scratch),
        threadpool_limits(1),
    ):
        harness.flip_labels(data / name / "train.csv", Path("train.csv"), flipped, 0)
        (rows, names), (test, truth) = (
            load(Path("train.csv")),
            load(data / name / "test.csv"),
        )
        classes, labels = np.unique(names, return_inverse=True)
        scores = [ours]
        for fit in (small_models.mlp, small_models.forest):
            peer = fit(rows, labels, 1024 * kilobytes)
            answers = np.asarray(peer.model.predict(peer.scale(test)), int)
            scores.append(np.mean(classes[answers] == truth))
    return [100 * float(score) for score in scores]


def table(binary: Path, data: Path, names: list[str] | None, threads: int) -> None:
    print("\nTest accuracy in %, one seed: tinytwin / MLP / forest, the best in bold\n")
    titles = [f"{size} KB{', flipped' if flipped else ''}" for size, flipped in CELLS]
    print(f"| Set | {' | '.join(titles)} |\n|{' --- |' * (len(CELLS) + 1)}")
    with ProcessPoolExecutor(threads) as pool:
        for name in names or TARGETS:
            texts = []
            for scores in pool.map(partial(contest, binary, data, name), CELLS):
                digits = 2 if max(scores) > 99 else 1
                scores = [round(score, digits) for score in scores]
                marks = ["**" * (score == max(scores)) for score in scores]
                texts.append(
                    " / ".join(f"{m}{s:.{digits}f}{m}" for m, s in zip(marks, scores))
                )
            print(f"| {name} | {' | '.join(texts)} |", flush=True)
