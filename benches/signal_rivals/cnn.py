"""The int8 CNN of 4 KB that does best on held-out training recordings."""

from __future__ import annotations

import random
import sys
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import harness
import numpy as np
from recordings import Recordings

from signal_rivals import augment, windows
from signal_rivals.network import softmax
from signal_rivals.recipe import Classifier, Recipe
from signal_rivals.windows import Array, Windows

SOURCES = [
    Path(__file__).with_name(f"{name}.py")
    for name in ("cnn", "recipe", "network", "quantised", "augment", "windows")
] + [Path(__file__).with_name("requirements.txt")]

ARCHITECTURES: dict[str, list[Any]] = {
    "depth": [2, 3, 4, 5],
    "first_taps": [5, 9, 15],
    "taps": [3, 5],
    "first_stride": [1, 2],
    "reach": ["stride", "pool", "dilation"],
    "segments": [1, 1, 2, 4, 8],
    "maxima": [False, True],
    "share": [0.4, 1.0, 1.0],
    "tapered": [False, True],
    "magnitudes": [False, True],
}
STEPS = [250, 750, 2000]
FIRST = Recipe(
    depth=3,
    first_taps=5,
    taps=3,
    first_stride=2,
    reach="pool",
    segments=4,
    maxima=True,
    share=1.0,
    tapered=False,
    magnitudes=True,
    steps=STEPS[0],
)
FOLDS, DRAWN, FINALISTS, DROPOUT, LIMIT = 3, 20, 5, 0.3, 2.0
# The first round scores as many folds as hold this many windows.
ENOUGH = 30


def search(data: Windows) -> dict[str, Any]:
    """The best recipe's fields, and its accuracy on the folds that chose it."""
    folds = data.folds(FOLDS)

    @cache
    def trial(recipe: Recipe, fold: int) -> Array:
        """For each held-out window, whether it is wrong, and its Brier score."""
        fitted, held = folds[fold]
        scores = Classifier(recipe, fitted, fold).scores(held)
        misses = softmax(scores) - np.eye(data.classes)[:, held.labels]
        return np.stack([scores.argmax(axis=0) != held.labels, (misses**2).sum(axis=0)])

    def losses(recipe: Recipe, count: int = FOLDS) -> Array:
        return np.hstack([trial(recipe, fold) for fold in range(count)]).mean(axis=1)

    def loss(recipe: Recipe, count: int = FOLDS) -> float:
        # Errors alone would tie on a small set.
        return float(losses(recipe, count).sum())

    kinds = augment.kinds(data)
    best = min(FIRST, replace(FIRST, augmentations=frozenset(kinds)), key=loss)
    generator, drawn = random.Random(0), [best]
    for _ in range(DRAWN):
        choices = {key: generator.choice(each) for key, each in ARCHITECTURES.items()}
        drawn.append(replace(best, **choices))
    held = np.cumsum([len(held) for _, held in folds])
    count = min(FOLDS, 1 + int((held < ENOUGH).sum()))
    drawn.sort(key=lambda recipe: loss(recipe, count))
    best = min(best, *drawn[:FINALISTS], key=loss)

    # Augmentation and dropout need time to pay, so they are judged on longer training.
    short, best = best, replace(best, steps=STEPS[1])
    for kind in kinds:
        best = min(
            best, replace(best, augmentations=best.augmentations ^ {kind}), key=loss
        )
    best = min(best, replace(best, dropout=DROPOUT), key=loss)
    best = min(best, short, replace(best, steps=STEPS[2]), key=loss)
    best = min(best, replace(best, limit=LIMIT), key=loss)
    fields = asdict(best) | {"augmentations": sorted(best.augmentations)}
    return {"recipe": fields, "validation": 100 * (1 - losses(best)[0])}


def measure(data: Recordings, seed: int) -> dict[str, float]:
    """One search serves every seed, and each seed trains its result afresh."""
    inputs = data.inputs(*SOURCES)
    train = windows.load(data, "train")
    found = harness.remembered(data.task("search"), inputs, lambda: search(train))
    recipe = Recipe(**found["recipe"])
    recipe = replace(recipe, augmentations=frozenset(recipe.augmentations))
    if seed == 0:
        print(f"{data.folder.name}: {found}", file=sys.stderr)

    def score() -> dict[str, float]:
        test, classifier = windows.load(data, "test"), Classifier(recipe, train, seed)
        answers, shape = (
            classifier.scores(test).argmax(axis=0),
            classifier.network.shape,
        )
        return {
            "cnn": 100 * float((answers == test.labels).mean()),
            "cnn_bytes": shape.bytes(),
            "multiply_adds": shape.multiply_adds(),
        }

    return harness.remembered(data.task(seed), inputs, score)
