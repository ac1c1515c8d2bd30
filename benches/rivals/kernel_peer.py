"""The scikit-learn programs that training is timed against. Each times itself, from after
its imports, and saves those seconds with its model.

python -m rivals.kernel_peer nystroem|svc THREADS TRAIN MODEL [RANK GAMMA]
"""

from __future__ import annotations

import pickle
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from rivals.table import load


def nystroem(rank: int, gamma: float) -> Pipeline:
    features = Nystroem(gamma=gamma, n_components=rank, random_state=0)
    # Of 0.001, 0.03 and 1, this penalty does best on the last fifth of ijcnn1's training rows.
    ridge = RidgeClassifier(1, copy_X=False)
    return make_pipeline(MinMaxScaler((-1, 1)), features, ridge)


def searched_svc(features: int, threads: int) -> Pipeline:
    grid = {"C": [1, 10, 100], "gamma": [g / features for g in (0.25, 1, 4)]}
    search = GridSearchCV(SVC(cache_size=1000), grid, cv=5, n_jobs=threads)
    return make_pipeline(StandardScaler(), search)


def main() -> None:
    kind, threads, train, destination, *settings = sys.argv[1:]
    start = time.perf_counter()
    if kind == "nystroem":
        # tinytwin's large products are in f32, so the peer's are too.
        rows, labels = load(Path(train), np.float32)
        model = nystroem(int(settings[0]), float(settings[1]))
    else:
        rows, labels = load(Path(train))
        model = searched_svc(rows.shape[1], int(threads))
    model.fit(rows, labels)
    Path(destination).write_bytes(pickle.dumps((model, time.perf_counter() - start)))


if __name__ == "__main__":
    main()
