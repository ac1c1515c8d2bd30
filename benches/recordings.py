"""The raw-signal sets: where each is, and how it is cut into windows."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

NAMES = [
    "hapt",
    "watch-raw",
    "cwru",
    "utd-mhad",
    "myo",
    "ucr-gunpoint",
    "ucr-ecg200",
    "ucr-motestrain",
    "ucr-pebblez2",
    "ucr-sony1",
    "ucr-acsf1",
    "uea-racketsports",
    "uea-ering",
]
# These are tested on other people, whom the files' names give.
OF_PEOPLE = ["hapt", "watch-raw", "utd-mhad", "myo"]
PERSON = r"\.([ps]\d+)-"
# The other sets say this in their meta.json.
FRAMING = {"watch-raw": {"window": 100, "hop": 50}}


@dataclass(frozen=True)
class Recordings:
    """A folder with train/ and test/, whose files are named CLASS.RECORDING.csv."""

    folder: Path
    window: int
    hop: int

    def files(self, part: str) -> list[Path]:
        return sorted((self.folder / part).glob("*.csv"))

    def task(self, *settings: object) -> tuple[object, ...]:
        """What names a measurement on this set, wherever the set is kept."""
        files = self.files("train") + self.files("test")
        return [file.name for file in files], self.window, self.hop, *settings

    def inputs(self, *programs: Path) -> list[Path]:
        """The files on which a measurement by `programs` depends."""
        return [*programs, *self.files("train"), *self.files("test")]


def find(name: str, parents: list[Path]) -> Recordings:
    """The set of this name in the first of `parents` that has it."""
    for parent in parents:
        folder = parent.resolve() / name
        if folder.is_dir():
            meta = FRAMING.get(name) or json.loads((folder / "meta.json").read_text())
            return Recordings(folder, meta["window"], meta["hop"])
    raise SystemExit(f"none of the folders holds {name}")
