"""What the benchmarks share: building and running the binary, and spoiling labels."""

from __future__ import annotations

import csv
import hashlib
import json
import random
import resource
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def binary(path: str | None) -> Path:
    """The binary at `path`, or else a fresh release build."""
    if path is not None:
        return Path(path).resolve()
    command = ["cargo", "build", "--release", "--bin", "tinytwin"]
    command += ["--message-format", "json-render-diagnostics"]
    build = subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True
    )
    messages = map(json.loads, build.stdout.splitlines())
    return next(Path(m["executable"]) for m in messages if m.get("executable"))


def run(binary: Path, *arguments: object) -> str:
    """The command's standard output. A failure raises with what it said."""
    command = [str(part) for part in (binary, *arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{result.stderr}")
    return result.stdout


def train(binary: Path, data: Path, model: Path, *flags: object) -> str:
    """Writes `model`, and returns the summary that training printed."""
    return run(binary, "train", data, "-o", model, *flags)


def evaluate(binary: Path, model: Path, data: Path) -> dict[str, Any]:
    """The figures of `eval --json`."""
    return dict(json.loads(run(binary, "eval", model, data, "--json")))


def inspect(binary: Path, model: Path) -> dict[str, Any]:
    """The figures of `inspect --json`."""
    return dict(json.loads(run(binary, "inspect", model, "--json")))


def footprint(about: dict[str, Any]) -> list[float]:
    """The total flash and the RAM of a model's C header on a Cortex-M4F, from `inspect`."""
    return [about["c_estimates"]["m4f"][key] for key in ("flash_bytes", "ram_bytes")]


def remembered(
    task: object, inputs: list[Path], measure: Callable[[], dict[str, Any]]
) -> dict[str, Any]:
    """The figures of `measure`, kept under target/ until the task or an input changes."""
    key = hashlib.sha256(repr(task).encode())
    for path in inputs:
        key.update(path.read_bytes())
    kept = ROOT / "target" / "figures" / f"{key.hexdigest()}.json"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(measure()))
    return dict(json.loads(kept.read_text()))


def cpu_seconds() -> float:
    """The processor time, over all threads, of every command that has finished."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def flip_labels(source: Path, destination: Path, share: float, seed: int) -> set[int]:
    """Copies a CSV file, with `share` of its rows moved to a random other class.

    The file has a header, and the label comes last. Returns the line numbers of
    the rows that moved; the header is line 1.
    """
    with source.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    classes = sorted({row[-1] for row in rows})
    generator = random.Random(seed)
    moved = generator.sample(range(len(rows)), round(share * len(rows)))
    for index in moved:
        row = rows[index]
        row[-1] = generator.choice([name for name in classes if name != row[-1]])
    with destination.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
    return {index + 2 for index in moved}
