#!/usr/bin/env python3
"""How well `tinytwin train --task anomaly` tells faults from normal data, beside peers.

    benches/anomalies.py DATA_FOLDER

A set is a folder with a meta.json, and train.csv and test.csv or train/ and test/.
Training data is all normal. Test data is labelled "normal" or otherwise, and is only
ever scored.
"""

from __future__ import annotations

import argparse
import json
import random
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

import environment
import harness

TABLES = [
    f"oneclass-{name}"
    for name in ("mammography", "pendigits", "satellite", "satimage2", "shuttle")
]
RECORDINGS = ["anomaly-hapt", "anomaly-cwru", "anomaly-skab"]
# Normal examples for each anomaly that is slipped in among them.
NORMAL_PER_FAULT = 19
STRETCHES = 3


def measure(
    binary: Path, train: Path, test: Path, flags: Sequence[object]
) -> list[float]:
    """AUC, detection and false alarms in percent, bytes, flash, RAM and instructions."""
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model")
        harness.train(binary, train, model, "--task", "anomaly", *flags)
        score = harness.evaluate(binary, model, test)
        about = harness.inspect(binary, model)
    shares = (100 * score[key] for key in ("auc", "detection_rate", "false_alarm_rate"))
    instructions = about["estimates"]["m4f"]["instructions"]
    return [*shares, about["bytes"], *harness.footprint(about), instructions]


def spoil(folder: Path, scratch: Path, seed: int) -> list[Path]:
    """Training data: clean, and with 5% of anomalies. Then test data without those.

    Up to half of the anomalies move. Where those are too few, the normal rows are cut.
    A table gets them in three stretches, and again scattered. Recordings move whole.
    """
    generator = random.Random(seed)
    names = ["clean", "stretches", "scattered", "test"]
    if (folder / "train").is_dir():
        normal = sorted((folder / "train").iterdir())
        rest = sorted((folder / "test").iterdir())
        faults = [file for file in rest if not file.name.startswith("normal")]
        generator.shuffle(faults)
        room = sum(file.stat().st_size for file in normal) / NORMAL_PER_FAULT
        count = round(room / statistics.mean(f.stat().st_size for f in faults))
        moved = faults[: max(1, count)]
        parts = [normal, normal + moved, normal + moved, [file for file in rest if file not in moved]]
        for name, files in zip(names, parts):
            (scratch / name).mkdir()
            for file in files:
                # In training, a fault that is named as one would be left out.
                is_hidden = name != "test" and file in moved
                link = f"normal.{file.name}" if is_hidden else file.name
                (scratch / name / link).symlink_to(file.resolve())
        return [scratch / name for name in names]

    header, *rows = (folder / "train.csv").read_text().splitlines()
    labelled, *tests = (folder / "test.csv").read_text().splitlines()
    places = [at for at, row in enumerate(tests) if not row.endswith(",normal")]
    count = min(len(places) // 2, len(rows) // NORMAL_PER_FAULT)
    taken = set(generator.sample(places, count))
    rows = generator.sample(rows, count * NORMAL_PER_FAULT)
    mixed, strays = rows.copy(), [tests[at].rpartition(",")[0] for at in sorted(taken)]
    for stretch in range(STRETCHES):
        start = generator.randrange(len(mixed))
        mixed[start:start] = strays[stretch::STRETCHES]
    scattered = generator.sample(mixed, len(mixed))
    kept = [row for at, row in enumerate(tests) if at not in taken]
    for name, lines in zip(names, [[header, *rows], [header, *mixed], [header, *scattered], [labelled, *kept]]):
        (scratch / name).write_text("\n".join(lines))
    return [scratch / name for name in names]


def ours(binary: Path, folder: Path, budget: str, seed: int) -> list[float]:
    """The figures of `measure`, and the AUC that 5% of anomalies in training cost."""
    meta = json.loads((folder / "meta.json").read_text())
    flags: list[object] = ["--budget", budget, "--seed", seed]
    suffix = ".csv"
    if meta["window"] > 1:
        flags += ["--window", meta["window"], "--hop", meta["hop"]]
        suffix = ""
    figures = measure(binary, folder / f"train{suffix}", folder / f"test{suffix}", flags)
    with tempfile.TemporaryDirectory() as scratch:
        *trains, test = spoil(folder, Path(scratch), seed)
        clean, *spoilt = (measure(binary, train, test, flags)[0] for train in trains)
    return [*figures, *(clean - auc for auc in spoilt)]


def table(
    columns: dict[str, str], rows: dict[str, list[float]], caption: str
) -> None:
    """Prints the rows, with the mean of the tables after those."""
    print(f"\n{caption}\n\n| Set | {' | '.join(columns)} |")
    print(f"|{' --- |' * (len(columns) + 1)}")
    lines = [(name, row) for name, row in rows.items() if name in TABLES]
    if lines:
        means = map(statistics.mean, zip(*(row for _, row in lines)))
        lines.append(("**Mean of those**", list(means)))
    lines += [(name, row) for name, row in rows.items() if name not in TABLES]
    for name, row in lines:
        print(f"| {name} | {' | '.join(map(format, row, columns.values()))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=TABLES + RECORDINGS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--budget", default="4KB")
    parser.add_argument("--peers", action="store_true", help="measure the peers too")
    parser.add_argument("--binary", help="use this binary, and build none")
    args = parser.parse_args()
    if args.peers:
        environment.enter("peers", harness.ROOT / "benches/rivals/requirements.txt")
    binary = harness.binary(args.binary)

    rows = {}
    for name in args.sets:
        seeds = (ours(binary, args.data / name, args.budget, s) for s in range(args.seeds))
        rows[name] = list(map(statistics.mean, zip(*seeds)))
    shares = dict.fromkeys(["AUC, %", "Detected, %", "False alarms, %"], ".1f")
    costs = dict.fromkeys(["Bytes", "Flash in C", "RAM in C", "M4F instructions"], ",.0f")
    columns = shares | costs | dict.fromkeys(["AUC lost to bad stretches", "To scattered rows"], ".1f")
    table(columns, rows, f"At {args.budget}; mean of {args.seeds} seeds")
    if args.peers:
        from rivals import detectors

        rows = {name: detectors.measure(args.data / name, args.seeds) for name in rows}
        table(detectors.COLUMNS, rows, "Peers")


if __name__ == "__main__":
    main()
