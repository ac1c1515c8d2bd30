"""Training time and peak memory. A peer's time leaves out Python's start and its imports."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import tempfile
import timeit
from dataclasses import dataclass
from pathlib import Path

import harness
import numpy as np
import pandas as pd
import threadpoolctl

from rivals.table import load

RANK, GAMMA = 1750, 0.0625
FIXED = f"--preset paper --gamma {GAMMA}".split()
# Of the settings tried, these do best on the last fifth of ijcnn1's training rows.
PAPER = [*FIXED, "--c1", "550", "--c3", "0.03", "--rank", str(RANK)]
DEFAULT = ["--budget", "4KB"]
# A child's peak memory starts from its parent's, so a small program starts each command.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
if done.returncode:
    sys.exit(done.stderr or done.returncode)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True, order=True)
class Cost:
    """What one command took. The memory is that of its largest process."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def measure(command: list[object], threads: int, repeats: int = 1) -> Cost:
    """The quickest of some runs."""
    limits = {"OPENBLAS_NUM_THREADS": str(threads), "OMP_NUM_THREADS": str(threads)}

    def once() -> Cost:
        seconds, peak = subprocess.check_output(
            [sys.executable, "-S", "-c", TIMER, *map(str, command)],
            cwd=Path(__file__).parent.parent,
            env=os.environ | limits,
        ).split()
        return Cost(
            float(seconds), int(peak) / 2 ** (20 if sys.platform == "darwin" else 10)
        )

    return min(once() for _ in range(repeats))


def train(
    binary: Path,
    data: Path,
    model: Path,
    flags: list[str],
    threads: int,
    repeats: int = 1,
) -> Cost:
    command: list[object] = [binary, "train", data, "-o", model, "--threads", threads]
    return measure([*command, *flags], threads, repeats)


def gemm_rate(threads: int) -> float:
    """The operations a second of NumPy's f32 matrix product, at best."""
    size = 3072
    square = np.random.default_rng(0).normal(size=(size, size)).astype(np.float32)
    other = square.copy()
    with threadpoolctl.threadpool_limits(threads):
        seconds = timeit.repeat(lambda: square @ other, number=1, repeat=5)
    return 2 * size**3 / min(seconds)


def heading(threads: int) -> None:
    kernels = {pool.get("architecture") for pool in threadpoolctl.threadpool_info()}
    blas = ", ".join(sorted(filter(None, kernels)))
    print(f"\nTraining on {threads} threads; the peers' BLAS kernel is {blas}\n")
    print("| Work | tinytwin | Test accuracy | Peer | Test accuracy | Times faster |")
    print("|" + " --- |" * 6)


def race(
    title: str, binary: Path, data: Path, kind: str, threads: int, repeats: int
) -> Cost:
    """Prints the quickest runs of tinytwin and of a peer, and returns tinytwin's."""
    rows, test = data / "train.csv", data / "test.csv"
    flags = PAPER if kind == "nystroem" else DEFAULT
    with tempfile.TemporaryDirectory() as scratch:
        model, pickled = Path(scratch, "model"), Path(scratch, "peer")
        peer: list[object] = [sys.executable, "-m", "rivals.kernel_peer", kind]
        peer += [threads, rows, pickled, RANK, GAMMA]

        def peers_cost() -> Cost:
            megabytes = measure(peer, threads).megabytes
            return Cost(pickle.loads(pickled.read_bytes())[1], megabytes)

        # Taking turns lets both meet the same load on a shared machine.
        turns = [
            (train(binary, rows, model, flags, threads), peers_cost())
            for _ in range(repeats)
        ]
        accuracy = harness.evaluate(binary, model, test)["accuracy"]
        rival = pickle.loads(pickled.read_bytes())[0].score(*load(test))
    ours, theirs = min(turn[0] for turn in turns), min(turn[1] for turn in turns)
    ratio = theirs.seconds / ours.seconds
    cells = f"{ours} | {accuracy:.2%} | {theirs} | {rival:.2%} | {ratio:.1f}"
    print(f"| {title} | {cells} |", flush=True)
    return ours


def against_nystroem(binary: Path, data: Path, threads: int) -> None:
    heading(threads)
    title = f"ijcnn1, `--preset paper` at rank {RANK}; Nystroem + ridge in f32"
    cost = race(title, binary, data / "ijcnn1", "nystroem", threads, 5)
    # The factor and its Gram matrix each need m r² operations; nothing else is counted.
    rate = 2 * len(load(data / "ijcnn1" / "train.csv")[1]) * RANK**2 / cost.seconds
    best = gemm_rate(threads)
    share = f"{rate / best:.0%} of f32 GEMM's {best / 1e9:.0f}"
    print(f"\nThe fit does {rate / 1e9:.0f} GFLOP/s, which is {share}.")


def against_svc(binary: Path, data: Path, threads: int) -> None:
    heading(threads)
    for name in ("letter", "ijcnn1"):
        title = f"{name}, default at 4 KB; grid-searched SVC"
        race(title, binary, data / name, "svc", threads, 1)


def write_clusters(path: Path, count: int) -> None:
    """Rows of 20 features, in 5 classes of 8 overlapping clusters each."""
    generator = np.random.default_rng(0)
    centres = generator.normal(size=(40, 20))
    block = 50_000
    with path.open("w", encoding="utf-8") as file:
        file.write(",".join(f"x{column}" for column in range(20)) + ",label\n")
        for _ in range(count // block):
            cluster = generator.integers(len(centres), size=block)
            frame = pd.DataFrame(
                (centres[cluster] + generator.normal(size=(block, 20))).round(3)
            )
            frame["label"] = np.array(list("abcde"))[cluster % 5]
            frame.to_csv(file, header=False, index=False)


def more_rows(binary: Path, threads: int) -> None:
    print(f"\nMade-up rows of 20 features and 5 classes, on {threads} threads\n")
    print(
        "| Rows | Default | Against the row above | `--preset paper`, rank 64 | The same |"
    )
    print("|" + " --- |" * 5)
    small = [*FIXED, "--c3", "0.0003", "--rank", "64", "--max-memory", "12GB"]
    with tempfile.TemporaryDirectory() as scratch:
        rows, model = Path(scratch, "rows.csv"), Path(scratch, "model")
        before: list[Cost] = []
        for count in (50_000, 500_000, 5_000_000):
            write_clusters(rows, count)
            # The scatter is a sum and the loss a mean, so the same problem has c₁ ∝ rows.
            paper = [*small, "--c1", str(count // 20)]
            costs = [
                train(binary, rows, model, flags, threads, 2) for flags in ([], paper)
            ]
            growth = [
                f"{new.seconds / old.seconds:.1f}× time, {new.megabytes / old.megabytes:.1f}× memory"
                for old, new in zip(before, costs)
            ] or ["", ""]
            cells = " | ".join(f"{cost} | {text}" for cost, text in zip(costs, growth))
            print(f"| {count:,} | {cells} |", flush=True)
            before = costs


def two_threads(binary: Path, data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model")
        print("\n| Work | One thread | Two threads | Times faster |\n|" + " --- |" * 4)
        for title, name, flags in [
            (f"ijcnn1, `--preset paper` at rank {RANK}", "ijcnn1", PAPER),
            ("letter, default at 4 KB", "letter", DEFAULT),
            ("ijcnn1, default at 4 KB", "ijcnn1", DEFAULT),
        ]:
            rows = data / name / "train.csv"
            # Taking turns lets both meet the same load on a shared machine.
            times = [train(binary, rows, model, flags, n).seconds for n in (1, 2) * 5]
            one, two = min(times[::2]), min(times[1::2])
            print(
                f"| {title} | {one:.1f} s | {two:.1f} s | {one / two:.2f} |", flush=True
            )
