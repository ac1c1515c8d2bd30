"""Windows as another wearer or another mounting might have given them."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from signal_rivals.windows import Array, Windows

# Standard deviations. The warp and the shift are shares of the window.
STRETCH, WARP, SHIFT, GAIN, DEGREES = 0.06, 0.02, 0.03, 0.1, 10.0
# The share of windows that stay as they were recorded.
UNCHANGED = 0.25


def kinds(data: Windows) -> list[str]:
    return ["shift", "stretch", "gain"] + ["rotation"] * bool(data.triples)


def vary(data: Windows, chosen: frozenset[str], random: np.random.Generator) -> Array:
    """Windows × samples × channels, each changed afresh in the `chosen` ways."""
    changed = random.random((len(data), 1)) >= UNCHANGED

    def normal(deviation: float, count: int = 1) -> Array:
        return changed * random.normal(0, deviation, (len(data), count))

    def at(times: Array) -> Array:
        bounds = data.bounds[data.recording]
        return data.samples.take(times.clip(bounds[:, :1], bounds[:, 1:]), axis=0)

    times = data.start[:, None] + np.arange(data.length)
    if "shift" in chosen:
        # Whole samples, because interpolation would dull the high frequencies.
        times += np.rint(normal(SHIFT * data.length)).astype(int)
    if "stretch" in chosen:
        place = np.linspace(0, 1, data.length)
        moved = normal(STRETCH) * (place - 0.5) + normal(WARP) * np.sin(np.pi * place)
        moved *= data.length
        whole = np.floor(moved)
        times += whole.astype(int)
        values = at(times)
        values += (at(times + 1) - values) * (moved - whole).astype("f4")[..., None]
    else:
        values = at(times)

    if chosen & {"gain", "rotation"}:
        channels = values.shape[2]
        gains = 1 + normal(GAIN * ("gain" in chosen), channels)
        mixing = gains[:, None, :] * np.eye(channels, dtype="f4")
        # The sensors share a housing, so one turn moves every group.
        angles = normal(DEGREES * ("rotation" in chosen), 3)
        turn = Rotation.from_rotvec(angles, degrees=True).as_matrix()
        for first in data.triples:
            axes = slice(first, first + 3)
            mixing[:, axes, axes] = turn * gains[:, first, None, None]
        values = values @ mixing.astype("f4")
    return values
