"""scikit-learn's anomaly detectors, on the features that tinytwin watches.

With no faults to tune on, each keeps its defaults. Sizes count a byte for each
coordinate, and three for a tree's node, though all are scored in floating point.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import OneClassSVM

Array = np.ndarray[Any, Any]

COLUMNS = {
    title: form
    for peer in ("IsolationForest", "OneClassSVM", "Nearest neighbours")
    for title, form in ((f"{peer}, AUC", ".1f"), (f"{peer}, KB", ",.0f"))
}
NEIGHBOURS = 5
MOST_FEATURES = 96


def features(windows: Array) -> Array:
    """Statistics and bands of the spectrum, for windows x samples x channels."""
    _, length, channels = windows.shape
    floor = np.abs(windows).max() * 1e-7
    centred = windows - windows.mean(1, keepdims=True)
    bins = max(32, 1 << (length - 1).bit_length()) // 2
    power = np.abs(np.fft.rfft(centred, 2 * bins, axis=1))[:, 1:] ** 2 + floor**2
    heights = np.arange(1, bins + 1)[:, None]
    columns = [
        windows.mean(1),
        np.log(windows.std(1) + floor),
        windows.min(1),
        windows.max(1),
        np.diff(centred > 0, axis=1).sum(1),
        np.log((power * heights).sum(1) / power.sum(1)),
    ]
    most = min(MOST_FEATURES // channels - len(columns), length // 4)
    bands = max(count for count in (32, 16, 8, 6, 4, 1) if count <= most)
    edges = [band + (bins - bands) * band**2 // bands**2 for band in range(bands)]
    return np.hstack(columns + list(np.log(np.add.reduceat(power, edges, 1)).swapaxes(0, 1)))


def read(folder: Path, part: str) -> tuple[Array, Array]:
    """The features of the training or test rows, and whether each is an anomaly."""
    meta = json.loads((folder / "meta.json").read_text())
    length, hop, channels = meta["window"], meta["hop"], len(meta["channels"])
    if length == 1:
        cells = np.loadtxt(folder / f"{part}.csv", str, delimiter=",", skiprows=1)
        return cells[:, :channels].astype(float), cells[:, -1] != "normal"
    windows, faults = [], []
    for file in sorted((folder / part).iterdir()):
        samples = np.loadtxt(file, delimiter=",", skiprows=1, ndmin=2)
        for start in range(0, len(samples) - length + 1, hop):
            windows.append(samples[start : start + length])
            faults.append(not file.name.startswith("normal"))
    return features(np.array(windows)), np.array(faults)


def measure(folder: Path, seeds: int) -> list[float]:
    """The figures, in the order of the columns."""
    (train, _), (test, faults) = read(folder, "train"), read(folder, "test")
    centre, spread = train.mean(0), np.where(train.std(0) > 0, train.std(0), 1)
    train, test = (train - centre) / spread, (test - centre) / spread
    forests = [IsolationForest(random_state=seed).fit(train) for seed in range(seeds)]
    machine = OneClassSVM().fit(train)
    near = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(train).kneighbors(test)[0]
    peers = [
        (
            [-forest.score_samples(test) for forest in forests],
            3 * sum(tree.tree_.node_count for tree in forests[0].estimators_),
        ),
        ([-machine.score_samples(test)], len(machine.support_) * (train.shape[1] + 1)),
        ([near.mean(1)], train.size),
    ]
    figures = []
    for runs, size in peers:
        figures += [100 * np.mean([roc_auc_score(faults, run) for run in runs]), size / 1024]
    return figures
