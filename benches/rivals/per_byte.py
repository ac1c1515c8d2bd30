"""Accuracy at equal bytes, against an 8-bit MLP and emlearn's forest."""

from __future__ import annotations

import contextlib
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import harness
import numpy as np
from accuracy import FLOORS, Bench, Job
from threadpoolctl import threadpool_limits

from rivals import small_models
from rivals.table import load

CELLS = [(kilobytes, flipped) for flipped in (0.0, 0.2) for kilobytes in (1, 4, 16)]


def rivals(train: Path, test: Path, kilobytes: int, flipped: float) -> dict[str, float]:
    """Each peer's test accuracy."""
    # emlearn compiles its model in the current folder.
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.chdir(scratch),
        threadpool_limits(1),
    ):
        harness.flip_labels(train, Path("train.csv"), flipped, 0)
        (rows, names), (unseen, truth) = load(Path("train.csv")), load(test)
        classes, labels = np.unique(names, return_inverse=True)
        scores = {}
        for fit in (small_models.mlp, small_models.forest):
            peer = fit(rows, labels, 1024 * kilobytes)
            answers = np.asarray(peer.model.predict(peer.scale(unseen)), int)
            scores[fit.__name__] = float(np.mean(classes[answers] == truth))
    return scores


def contest(
    binary: Path, data: Path, name: str, cell: tuple[int, float]
) -> list[float]:
    """The test accuracy in % of tinytwin, the MLP and the forest, on the same rows."""
    ours = Bench(binary, data, 1).score(Job(name, f"{cell[0]}KB", cell[1]))
    train, test = data / name / "train.csv", data / name / "test.csv"
    recipe = [Path(small_models.__file__), Path(__file__).with_name("requirements.txt")]
    theirs = harness.remembered(
        cell, [*recipe, train, test], lambda: rivals(train, test, *cell)
    )
    return [100 * score for score in (ours["accuracy"], *theirs.values())]


def table(binary: Path, data: Path, names: list[str] | None, threads: int) -> None:
    print("\nTest accuracy in %, one seed: tinytwin / MLP / forest, the best in bold\n")
    titles = [f"{size} KB{', flipped' if flipped else ''}" for size, flipped in CELLS]
    print(f"| Set | {' | '.join(titles)} |\n|{' --- |' * (len(CELLS) + 1)}")
    with ProcessPoolExecutor(threads) as pool:
        for name in names or FLOORS:
            texts = []
            for scores in pool.map(partial(contest, binary, data, name), CELLS):
                digits = 2 if max(scores) > 99 else 1
                scores = [round(score, digits) for score in scores]
                marks = ["**" * (score == max(scores)) for score in scores]
                texts.append(
                    " / ".join(f"{m}{s:.{digits}f}{m}" for m, s in zip(marks, scores))
                )
            print(f"| {name} | {' | '.join(texts)} |", flush=True)
