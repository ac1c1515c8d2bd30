"""Recordings cut into the windows that tinytwin cuts, and folds of whole recordings."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from recordings import Recordings

Array = NDArray[Any]
PERSON = re.compile(r"\.([ps]\d+)-")


@dataclass(frozen=True)
class Windows:
    """Views of recordings that lie end to end in `samples`."""

    samples: Array
    length: int
    classes: int
    # The first channel of each three-axis group.
    triples: list[int]
    # For each recording: its file's name, its class, and its first and last sample.
    names: list[str]
    kinds: Array
    bounds: Array
    # For each window: its recording and its first sample.
    recording: Array
    start: Array

    def __len__(self) -> int:
        return len(self.start)

    @property
    def labels(self) -> Array:
        return self.kinds[self.recording]

    def values(self) -> Array:
        """Windows × samples × channels."""
        return self.samples.take(self.start[:, None] + np.arange(self.length), axis=0)

    def take(self, rows: Array) -> Windows:
        return replace(self, recording=self.recording[rows], start=self.start[rows])

    def folds(self, count: int) -> list[tuple[Windows, Windows]]:
        """Pairs to fit and to score. People stay whole, or else recordings do."""
        people = [match[1] for match in map(PERSON.search, self.names) if match]
        if len(people) == len(self.names):
            fold = np.unique(people, return_inverse=True)[1] % count
        else:
            # Names are sorted by class, so each class is dealt out evenly.
            fold = np.arange(len(self.names)) % count
            files = Counter(self.kinds)
            fold[[files[kind] == 1 for kind in self.kinds]] = -1
        held = [fold[self.recording] == index for index in range(count)]
        return [(self.take(~rows), self.take(rows)) for rows in held]


def load(data: Recordings, part: str) -> Windows:
    classes = sorted({file.name.split(".")[0] for file in data.files("train")})
    files = data.files(part)
    tables = [
        np.loadtxt(f, np.float32, delimiter=",", skiprows=1, ndmin=2) for f in files
    ]
    ends = np.cumsum([len(table) for table in tables])
    bounds = np.stack([np.r_[0, ends[:-1]], ends - 1], axis=1)
    starts = [np.arange(a, z - data.window + 2, data.hop) for a, z in bounds]
    channels = files[0].read_text().splitlines()[0].split(",")
    triples = [
        first
        for first, name in enumerate(channels)
        if channels[first : first + 3] == [name[:-1] + axis for axis in "xyz"]
    ]
    return Windows(
        samples=np.concatenate(tables),
        length=data.window,
        classes=len(classes),
        triples=triples,
        names=[file.name for file in files],
        kinds=np.array([classes.index(file.name.split(".")[0]) for file in files]),
        bounds=bounds,
        recording=np.repeat(np.arange(len(files)), [len(each) for each in starts]),
        start=np.concatenate(starts),
    )
