"""A CSV file as the peers take it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]


def load(path: Path, kind: type[np.floating] = np.float64) -> tuple[Array, Array]:
    """The features, and the labels as text."""
    frame = pd.read_csv(path)
    return frame.iloc[:, :-1].to_numpy(kind), frame.iloc[:, -1].to_numpy(str)
