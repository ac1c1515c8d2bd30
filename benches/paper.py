#!/usr/bin/env python3
"""The experiments of Zhou et al. (2023), beside the published figures.

    benches/paper.py DATA_FOLDER [check] [lines] [tables] [outliers] [tau]

DATA_FOLDER holds NAME/train.csv and NAME/test.csv, each with a header and the label
last. The test rows are only ever scored. Results are kept, so a rerun does only what is
missing; delete the --cache file after changing the trainer or the data.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path
from statistics import mean, pstdev
from typing import Any

import harness
from reproduction import plot, published
from reproduction.published import METHODS, TABLES
from reproduction.runs import CROSSING_LINES, Run, Runner, crossing_lines

PARTS = ["check", "lines", "tables", "outliers", "tau"]
DEFAULT = "default"
NAMES = {**METHODS, DEFAULT: "tinytwin's default"}
COLOURS = dict(zip(NAMES, plot.COLOURS, strict=True))

# Repeats by the number of training rows, as (at most this many rows, repeats).
SPARSE_REPEATS = {
    "sr-lsptsvm": [(10_000, 10), (10**9, 2)],
    "sr-lssvm": [(10_000, 10), (10**9, 1)],
}
FULL_REPEATS = [(600, 10), (2500, 2), (10_000, 1)]
DEFAULT_REPEATS = [(10**9, 1)]
# Beyond the first number of rows, the methods of full rank get the second as their rank.
MAX_FULL_ROWS, CAPPED_RANK = 2500, 1500
DRAWS, DEFAULT_DRAWS = 20, 5
TAU_REPEATS = 3


def table(header: list[str], rows: Iterable[list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def average(results: list[dict[str, Any]], figure: str = "accuracy") -> float:
    return mean(result[figure] for result in results)


class Bench:
    """The experiments. Each prints Markdown, and some draw a picture."""

    def __init__(self, runner: Runner, pictures: Path, with_default: bool) -> None:
        self.runner, self.pictures = runner, pictures
        self.methods = list(NAMES if with_default else METHODS)

    def results(
        self,
        name: str,
        method: str,
        flipped: float,
        tau: float | None = None,
        redealt: int = 0,
    ) -> list[dict[str, Any]]:
        """Every repeat, which is none where the paper ran out of memory. With `redealt`,
        that many new splits."""
        rows = self.runner.rows(name, "train")
        if method == DEFAULT:
            flags, limits = "", DEFAULT_REPEATS
        elif method.startswith("sr-"):
            flags = f"--method {method} --rank {rows // 20}"
            limits = SPARSE_REPEATS[method]
        else:
            rank = rows if rows <= MAX_FULL_ROWS else CAPPED_RANK
            flags, limits = f"--method {method} --rank {rank}", FULL_REPEATS
        flags += "" if tau in (None, 1) else f" --tau {tau}"
        repeats = redealt or next((count for most, count in limits if rows <= most), 0)
        repeats = repeats if tau is None else min(repeats, TAU_REPEATS)
        runs = (Run(name, flags, flipped, seed, redealt > 0) for seed in range(repeats))
        return [self.runner.result(run) for run in runs]

    def check(self) -> None:
        print(
            "SR-LSPTSVM, test accuracy in %. A miss is over 1 point and over 2 rows.\n"
        )
        header = ["Set", "Flipped", "Majority", "Published", "Here", "Difference"]
        table([*header, "On new splits"], (self.checked(*case) for case in TABLES))

    def checked(self, name: str, flipped: float) -> list[str]:
        theirs = TABLES[name, flipped]["sr-lsptsvm"].accuracy
        results = self.results(name, "sr-lsptsvm", flipped)
        spread = pstdev(result["accuracy"] for result in results)
        gap = average(results) - theirs
        cells = [name, f"{flipped:.0%}", f"{average(results, 'majority'):.2f}"]
        cells += [f"{theirs:.2f}", f"{average(results):.2f} ± {spread:.2f}"]
        if -gap <= max(1, 200 / self.runner.rows(name, "test")):
            return [*cells, f"{gap:+.2f}", ""]
        # New splits show how much of a miss is the luck of the split.
        splits = 50 if self.runner.rows(name, "train") < 1000 else 1
        others = self.results(name, "sr-lsptsvm", flipped, redealt=splits)
        reached = sum(round(other["accuracy"], 2) >= theirs for other in others)
        luck = f"{average(others):.2f}; {reached} of {splits} reach theirs"
        return [*cells, f"**{gap:+.2f}, missed**", luck]

    def tables(self) -> None:
        header = ["Set", "Flipped", *(NAMES[method] for method in self.methods)]
        for figure, title in [
            ("accuracy", "Test accuracy in %"),
            ("rank", "Basis vectors"),
            ("seconds", "Processor seconds"),
        ]:
            print(f"{title} (published)\n")
            extra = ["Majority"] if figure == "accuracy" else []
            table(header + extra, (self.row(figure, *case) for case in TABLES))

    def row(self, figure: str, name: str, flipped: float) -> list[str]:
        cells, style = [name, f"{flipped:.0%}"], ".0f" if figure == "rank" else ".2f"
        for method in self.methods:
            # Table 2 has no SR-LSSVM.
            is_listed = method == DEFAULT or method in TABLES[name, flipped]
            results = self.results(name, method, flipped) if is_listed else []
            # Only the first repeat is timed without its search.
            results = results[:1] if figure == "seconds" else results
            cell = format(average(results, figure), style) if results else "–"
            if theirs := TABLES[name, flipped].get(method):
                cell += f" ({getattr(theirs, figure):{style}})"
            cells.append(cell)
        if figure == "accuracy":
            majority = average(self.results(name, "sr-lsptsvm", flipped), "majority")
            cells.append(f"{majority:.2f}")
        return cells

    def lines(self) -> None:
        print("Crossing lines, test accuracy in % (published)\n")
        rows, panels = [], []
        for method in self.methods:
            if method not in (*published.CROSSING_LINES, DEFAULT):
                continue
            flags = "" if method == DEFAULT else f"--method {method} --kernel linear"
            seeds = range(DEFAULT_DRAWS if method == DEFAULT else DRAWS)
            cells, pair = [NAMES[method]], []
            for index, flipped in enumerate((0.0, 0.1)):
                runs = (Run(CROSSING_LINES, flags, flipped, s) for s in seeds)
                results = [self.runner.result(run) for run in runs]
                cells.append(f"{average(results):.2f}")
                if method != DEFAULT:
                    cells[-1] += f" ({published.CROSSING_LINES[method][index]})"
                    pair.append(boundaries(NAMES[method], flipped, results[0]))
            rank, majority = average(results, "rank"), average(results, "majority")
            rows.append([*cells, f"{rank:.0f}", f"{majority:.0f}"])
            # With a linear kernel R-LSPTSVM is SR-LSPTSVM, so one picture serves.
            panels += [pair] if pair and method != "r-lsptsvm" else []
        table(["Method", "Clean", "10% flipped", "Basis vectors", "Majority"], rows)
        legend = dict(zip(("class 1", "class 2"), plot.COLOURS, strict=False))
        grid = [list(row) for row in zip(*panels, strict=True)]
        plot.save(self.pictures / "lines.svg", grid, {**legend, "boundary": "#000"})

    def outliers(self) -> None:
        name, shares = "satimage-1v6", [0.0, 0.05, 0.1, 0.15, 0.2]
        series = {
            method: [average(self.results(name, method, share)) for share in shares]
            for method in self.methods
        }
        title = self.titled(name)
        print(f"{title}: test accuracy in % by the share flipped\n")
        table(
            ["Method", *(f"{share:.0%}" for share in shares)],
            ([NAMES[m], *(f"{v:.2f}" for v in line)] for m, line in series.items()),
        )
        lines = {COLOURS[method]: line for method, line in series.items()}
        percents = [100 * share for share in shares]
        panel = plot.chart(title, "labels flipped, %", percents, lines, (420, 260))
        legend = {NAMES[method]: COLOURS[method] for method in series}
        plot.save(self.pictures / "outliers.svg", [[panel]], legend)

    def tau(self) -> None:
        taus = [0.9, 1.0, 1.1, 1.2, 1.3, 1.4]
        cases = [
            (m, share) for m in ("r-lsptsvm", "sr-lsptsvm") for share in (0.0, 0.1)
        ]
        labels = [f"{NAMES[method]}, {share:.0%}" for method, share in cases]
        rows, panels = [], []
        for name in ("haberman", "breast", "satimage-1v6"):
            lines = [
                [average(self.results(name, *case, tau)) for tau in taus]
                for case in cases
            ]
            for label, line in zip(labels, lines, strict=True):
                rows.append([self.titled(name), label, *(f"{v:.2f}" for v in line)])
            series = dict(zip(plot.COLOURS, lines, strict=False))
            panels.append(plot.chart(self.titled(name), "τ", taus, series, (200, 200)))
        print("Test accuracy in % by τ\n")
        table(["Set", "Method, flipped", *map(str, taus)], rows)
        legend = dict(zip(labels, plot.COLOURS, strict=False))
        plot.save(self.pictures / "tau.svg", [panels], legend)

    def titled(self, name: str) -> str:
        majority = average(self.results(name, "sr-lsptsvm", 0.0), "majority")
        return f"{name} (majority {majority:.1f}%)"


def boundaries(name: str, flipped: float, result: dict[str, Any]) -> plot.Panel:
    """The first draw's training rows, and the two lines on which |d₁| = |d₂|."""
    title = f"{name}, {flipped:.0%} flipped"
    score = f"{result['accuracy']:.1f}% of test rows right"
    panel = plot.Panel(title, (score, ""), [-1, 0, 1], [-1, 0, 1], (190, 190))
    points = crossing_lines(200, flipped, "train 0")
    for label in (0, 1):
        members = [(x, y) for x, y, given in points if given == label]
        panel.dots(members, plot.COLOURS[label], 4)
    for sign in (1, -1):
        c, at_x, at_y = (d1 + sign * d2 for d1, d2 in result["planes"])
        a, b = at_x - c, at_y - c
        # Where a x + b y + c = 0 meets the frame.
        ends: list[plot.Point] = [(x, -(c + a * x) / b) for x in (-1, 1) if b]
        ends += [(-(c + b * y) / a, y) for y in (-1, 1) if a]
        panel.line([end for end in ends if max(map(abs, end)) <= 1], "#000", 1.2)
    return panel


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"{', '.join(PARTS)} (all)")
    parser.add_argument("--binary", help="use this binary, and build none")
    parser.add_argument(
        "--cache", type=Path, default=harness.ROOT / "target/paper.jsonl"
    )
    parser.add_argument("--pictures", type=Path, default=harness.ROOT / "benches/papers")
    parser.add_argument("--no-default", action="store_true", help="only the paper's")
    args = parser.parse_args()
    if not set(args.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    files = (args.data / n / f for n, _ in TABLES for f in ("train.csv", "test.csv"))
    if missing := next((file for file in files if not file.is_file()), None):
        parser.error(f"{missing} is missing")

    runner = Runner(harness.binary(args.binary), args.data, args.cache)
    bench = Bench(runner, args.pictures, not args.no_default)
    for part in args.parts or PARTS:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
