#!/usr/bin/env python3
"""Accuracy per byte of plain `tinytwin train --budget`, and what each stage adds.

    benches/accuracy.py DATA_FOLDER [table] [ablation] [checks]

DATA_FOLDER holds NAME/train.csv and NAME/test.csv, each with a header and the label
last. The test rows are only ever scored. Each figure is followed by its limit, in
brackets, as a check against regressions: the exit status is 1 if one is beyond it.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import random
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness

# The columns, as a budget and the share of training labels that are flipped.
CELLS = [("1KB", 0.0), ("4KB", 0.0), ("4KB", 0.2), ("16KB", 0.0)]
FLOORS: dict[str, list[float]] = {
    "pendigits": [96.5, 97.3, 96.5, 97.5],
    "satimage": [88.5, 90.2, 88.8, 90.5],
    "segment": [96.3, 97.0, 95.0, 97.0],
    "letter": [87.0, 94.0, 91.5, 96.7],
    "shuttle": [99.8, 99.85, 99.7, 99.85],
    "ijcnn1": [95.5, 96.0, 94.5, 96.0],
    "skin": [99.85, 99.9, 99.8, 99.9],
    "usps": [89.0, 91.0, 89.0, 93.5],
    "watch-imu": [79.0, 79.5, 76.5, 79.5],
    "myo-emg": [75.5, 76.5, 75.5, 76.0],
}

UNREFINED = "--refine off --projection 0 --pivots"
STAGES = {
    "the paper, no truncation": "--preset paper --tau inf",
    "the paper": "--preset paper",
    "+ integers, folding, scaling": f"{UNREFINED} greedy --robust off --tau 1",
    "+ label-aware pivots": f"{UNREFINED} guided --robust off --tau 1",
    "... with no truncation": f"{UNREFINED} guided --robust off --tau inf",
    "+ suspect rows trimmed": f"{UNREFINED} guided --robust on",
    "+ refinement, unbounded loss": "--projection 0 --robust off",
    "+ bounded loss": "--projection 0",
    "+ projection (the default)": "",
}


@dataclass(frozen=True)
class Job:
    """One model to train and score."""

    name: str
    budget: str
    flipped: float = 0.0
    seed: int = 0
    flags: str = ""


class Bench:
    """Runs jobs on the data sets in a folder."""

    def __init__(self, binary: Path, data: Path, seeds: int) -> None:
        self.binary, self.data, self.seeds = binary, data, seeds
        self.missed = 0

    def score(self, job: Job) -> dict[str, Any]:
        """The test figures of one model."""
        train, test = self.file(job.name, "train"), self.file(job.name, "test")
        inputs = [self.binary, train, test]
        return harness.remembered(job, inputs, lambda: self.measure(job, train))

    def measure(self, job: Job, train: Path) -> dict[str, Any]:
        """Trains on one thread, and scores the test rows."""
        with tempfile.TemporaryDirectory() as scratch:
            model = Path(scratch, "model")
            if job.flipped:
                clean, train = train, Path(scratch, "train.csv")
                harness.flip_labels(clean, train, job.flipped, job.seed)
            flags = ["--budget", job.budget, "--seed", str(job.seed), "--threads", "1"]
            harness.train(self.binary, train, model, *flags, *job.flags.split())
            return harness.evaluate(self.binary, model, self.file(job.name, "test"))

    def file(self, name: str, part: str) -> Path:
        return self.data / name / f"{part}.csv"

    def means(self, jobs: list[Job], figure: str, seeds: int) -> list[float]:
        """Each job's figure in percent, as a mean over the seeds."""
        runs = [
            Job(job.name, job.budget, job.flipped, seed, job.flags)
            for job in jobs
            for seed in range(seeds)
        ]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            values = [100 * result[figure] for result in pool.map(self.score, runs)]
        starts = range(0, len(values), seeds)
        return [statistics.mean(values[start : start + seeds]) for start in starts]

    def judged(self, value: float, limit: float, at_most: bool = False) -> str:
        met = value <= limit if at_most else value >= limit
        self.missed += not met
        return f"{value:.2f} ({limit}{'' if met else ', MISSED'})"

    def table(self, names: list[str]) -> None:
        print(f"Test accuracy in %, mean of {self.seeds} seeds (limit)\n")
        print("| Set | 1 KB | 4 KB | 4 KB, 20% flipped | 16 KB |")
        print("| --- | --- | --- | --- | --- |")
        for name in names:
            jobs = [Job(name, *cell) for cell in CELLS]
            means = self.means(jobs, "accuracy", self.seeds)
            texts = map(self.judged, means, FLOORS[name])
            print(f"| {name} | {' | '.join(texts)} |", flush=True)

    def ablation(self, names: list[str]) -> None:
        print("\nTest accuracy in % at 2 KB, one seed: clean / 20% flipped\n")
        print(f"| Stage | {' | '.join(names)} |\n|{' --- |' * (len(names) + 1)}")
        for stage, flags in STAGES.items():
            jobs = [Job(n, "2KB", f, flags=flags) for n in names for f in (0.0, 0.2)]
            means = self.means(jobs, "accuracy", 1)
            pairs = zip(means[::2], means[1::2], strict=True)
            texts = [f"{clean:.1f} / {noisy:.1f}" for clean, noisy in pairs]
            print(f"| {stage} | {' | '.join(texts)} |", flush=True)

    def checks(self) -> None:
        print("\nAt 4 KB, in %, with one seed, unless stated (limit)\n")
        print("| Check | Figure |\n| --- | --- |")

        def row(check: str, figure: str) -> None:
            print(f"| {check} | {figure} |", flush=True)

        precision, recall = self.audit("pendigits", 0.2)
        row("pendigits, 20% flipped: audit's precision", self.judged(precision, 95))
        row("the same: audit's recall", self.judged(recall, 95))
        [kept] = self.means([Job("pendigits", "4KB", 0.4)], "accuracy", self.seeds)
        check = f"pendigits, 40% flipped: accuracy, mean of {self.seeds} seeds"
        row(check, self.judged(kept, 95.5))
        weighted = Job("shuttle", "4KB", flags="--class-weight balanced")
        jobs = [Job("shuttle", "4KB"), weighted]
        plain, balanced = self.means(jobs, "balanced_accuracy", 1)
        row("shuttle: balanced accuracy", f"{plain:.2f}")
        row("the same with `--class-weight balanced`", self.judged(balanced, 90))
        jobs = [Job("pendigits", "4KB"), Job("satimage", "4KB")]
        for job, error in zip(jobs, self.means(jobs, "calibration_error", 1)):
            row(f"{job.name}: calibration error", self.judged(error, 3, at_most=True))
        for job in jobs:
            held, caught, false = self.rejection(job.name)
            check = f"{job.name} without class {held}, `--false-reject 5%`"
            row(check, f"{caught:.1f} of that class unknown, {false:.1f} of the rest")
        for share, limit in ((0.0, 2.5), (0.1, 2.9)):
            rmse = self.regression("airfoil", share)
            check = f"airfoil, {share:.0%} of targets moved by ±5 deviations: RMSE, dB"
            row(check, self.judged(rmse, limit, at_most=True))

    def audit(self, name: str, share: float) -> tuple[float, float]:
        """The precision and recall with which flipped rows are found."""
        with tempfile.TemporaryDirectory() as scratch:
            noisy = Path(scratch, "train.csv")
            flipped = harness.flip_labels(self.file(name, "train"), noisy, share, 0)
            report = json.loads(harness.run(self.binary, "audit", noisy, "--json"))
        found = {suspect["line"] for suspect in report["suspects"]}
        hits = 100 * len(found & flipped)
        return hits / len(found), hits / len(flipped)

    def rejection(self, name: str) -> tuple[str, float, float]:
        """The first class, and how much of it and of the others is called unknown
        by a model that never saw it."""
        header, *rows = read(self.file(name, "train"))
        held = min(row[-1] for row in rows)
        with tempfile.TemporaryDirectory() as scratch:
            train, model = Path(scratch, "train.csv"), Path(scratch, "model")
            write(train, [header, *(row for row in rows if row[-1] != held)])
            flags = ["--budget", "4KB", "--false-reject", "5%"]
            harness.train(self.binary, train, model, *flags)
            test = self.file(name, "test")
            answers = harness.run(self.binary, "predict", model, test, "--reject")
        pairs = list(zip(read(test)[1:], answers.splitlines(), strict=True))
        new = [answer == "unknown" for row, answer in pairs if row[-1] == held]
        old = [answer == "unknown" for row, answer in pairs if row[-1] != held]
        return held, 100 * statistics.mean(new), 100 * statistics.mean(old)

    def regression(self, name: str, share: float) -> float:
        """Test RMSE when `share` of the training targets are outliers."""
        header, *rows = read(self.file(name, "train"))
        deviation = statistics.pstdev(float(row[-1]) for row in rows)
        generator = random.Random(0)
        for row in generator.sample(rows, round(share * len(rows))):
            row[-1] = str(float(row[-1]) + generator.choice((-5, 5)) * deviation)
        with tempfile.TemporaryDirectory() as scratch:
            train = Path(scratch, "train.csv")
            write(train, [header, *rows])
            job = Job(name, "4KB", flags="--task regression")
            return float(self.measure(job, train)["rmse"])


def read(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def write(path: Path, rows: list[list[str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help="table, ablation, checks (all)")
    parser.add_argument("--sets", nargs="+", choices=FLOORS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--binary", help="use this binary, and build none")
    args = parser.parse_args()
    parts = args.parts or ["table", "ablation", "checks"]
    if not set(parts) <= {"table", "ablation", "checks"}:
        parser.error("the parts are table, ablation and checks")

    bench = Bench(harness.binary(args.binary), args.data, args.seeds)
    if "table" in parts:
        bench.table(args.sets or list(FLOORS))
    if "ablation" in parts:
        bench.ablation(args.sets or ["pendigits", "satimage", "letter"])
    if "checks" in parts:
        bench.checks()
    sys.exit(1 if bench.missed else 0)


if __name__ == "__main__":
    main()
