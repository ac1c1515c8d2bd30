"""aeon's MiniRocket at its defaults, with no limit on its size."""

from __future__ import annotations

from pathlib import Path

import harness
from aeon.classification.convolution_based import MiniRocketClassifier
from recordings import Recordings

from signal_rivals import windows

SOURCES = [
    Path(__file__).with_name(name)
    for name in ("minirocket.py", "windows.py", "requirements.txt")
]


def measure(data: Recordings, seed: int) -> dict[str, float]:
    def score() -> dict[str, float]:
        train, test = windows.load(data, "train"), windows.load(data, "test")
        model = MiniRocketClassifier(random_state=seed)
        model.fit(train.values().transpose(0, 2, 1), train.labels)
        answers = model.predict(test.values().transpose(0, 2, 1))
        return {"minirocket": 100 * float((answers == test.labels).mean())}

    return harness.remembered(data.task(seed), data.inputs(*SOURCES), score)
