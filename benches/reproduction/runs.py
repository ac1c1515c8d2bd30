"""Training and scoring one model, at most once."""

from __future__ import annotations

import json
import random
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import harness

from reproduction.published import TABLES

CROSSING_LINES = "crossing-lines"


@dataclass(frozen=True)
class Run:
    """One model. The seed draws the flipped rows, the folds and any new split."""

    name: str
    flags: str
    flipped: float
    seed: int
    # Deal all rows out again, into files of the same sizes.
    redealt: bool = False

    def is_timed(self) -> bool:
        """Whether this is the first repeat of a cell of the paper's tables."""
        is_plain = bool(self.flags) and "--tau" not in self.flags and not self.redealt
        return is_plain and self.seed == 0 and (self.name, self.flipped) in TABLES


def crossing_lines(rows: int, flipped: float, seed: str) -> list[tuple[float, ...]]:
    """Rows of x, y and class near y = ±0.9 x. Both classes lose as many labels."""
    generator = random.Random(seed)
    points: list[tuple[float, ...]] = []
    for row in range(rows):
        x = generator.uniform(-1, 1)
        y = (0.9, -0.9)[row % 2] * x + generator.uniform(-0.03, 0.03)
        points.append((round(x, 5), round(y, 5), (row + (row < flipped * rows)) % 2))
    return points


def write_points(path: Path, points: list[tuple[float, ...]]) -> None:
    lines = ["x,y,label", *(",".join(map(str, point)) for point in points)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


class Runner:
    """Keeps every result in a file of JSON lines, and runs only what is not there."""

    def __init__(self, binary: Path, data: Path, cache: Path) -> None:
        self.binary, self.data, self.cache = binary, data, cache
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.touch()
        entries = map(json.loads, cache.read_text(encoding="utf-8").splitlines())
        self.results = {Run(**entry["run"]): entry["result"] for entry in entries}

    def rows(self, name: str, part: str) -> int:
        return len(self.lines(name, part)) - 1

    def lines(self, name: str, part: str) -> list[str]:
        path = self.data / name / f"{part}.csv"
        return path.read_text(encoding="utf-8").splitlines()

    def result(self, run: Run) -> dict[str, Any]:
        if run not in self.results:
            print(run, file=sys.stderr, flush=True)
            with tempfile.TemporaryDirectory() as scratch:
                self.results[run] = self.measure(run, Path(scratch))
            entry = {"run": asdict(run), "result": self.results[run]}
            with self.cache.open("a", encoding="utf-8") as file:
                print(json.dumps(entry), file=file)
        return dict(self.results[run])

    def files(self, run: Run, scratch: Path) -> tuple[Path, Path]:
        """The training and test files. Only training labels are flipped."""
        train, test = scratch / "train.csv", scratch / "test.csv"
        if run.name == CROSSING_LINES:
            write_points(train, crossing_lines(200, run.flipped, f"train {run.seed}"))
            write_points(test, crossing_lines(600, 0, f"test {run.seed}"))
            return train, test
        header, *rows = self.lines(run.name, "train")
        size = len(rows)
        rows += self.lines(run.name, "test")[1:]
        if run.redealt:
            random.Random(run.seed).shuffle(rows)
        for path, part in ((train, rows[:size]), (test, rows[size:])):
            path.write_text("\n".join([header, *part, ""]), encoding="utf-8")
        harness.flip_labels(train, train, run.flipped, run.seed)
        return train, test

    def measure(self, run: Run, scratch: Path) -> dict[str, Any]:
        (train, test), model = self.files(run, scratch), scratch / "model"

        def timed(flags: str) -> tuple[str, float]:
            start = harness.cpu_seconds()
            arguments = ["--verbose", "--seed", str(run.seed), *flags.split()]
            summary = harness.train(self.binary, train, model, *arguments)
            return summary, harness.cpu_seconds() - start

        summary, seconds = timed(run.flags)
        scores = harness.evaluate(self.binary, model, test)
        shape = harness.inspect(self.binary, model)
        chosen = summary.split("Chose ", 1)[1].splitlines()[0]
        result = {
            "accuracy": 100 * scores["accuracy"],
            "majority": 100 * scores["majority_rate"],
            "rank": shape["rank"],
            "bytes": shape["bytes"],
            "seconds": seconds,
            "chosen": chosen,
        }
        if run.name == CROSSING_LINES:
            # With a linear kernel, d₁ and d₂ at three points give both planes.
            write_points(test, [(0, 0, 0), (1, 0, 0), (0, 1, 0)])
            raw = harness.run(self.binary, "predict", "--raw", model, test).split()
            result["planes"] = [[float(d) for d in line.split(",")] for line in raw]
        elif run.is_timed():
            # The paper's times leave out the search.
            result["seconds"] = timed(f"{chosen} --threads 1")[1]
        return result
