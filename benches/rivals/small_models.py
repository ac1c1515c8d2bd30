"""An MLP and a forest that fit a budget, each tuned on a fifth of the training rows.

Only their weights and their scaling count as bytes: no header, names or checksum.
"""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import emlearn
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from rivals.table import Array

# Importing emlearn turns every underflow into an exception.
np.seterr(all="warn", under="ignore")

# Adam's rate, and the batches of 256 rows that are drawn at it.
SCHEDULE = [(1e-2, 3500), (3e-3, 1000), (5e-4, 500)]
# As in tinytwin, a model of fewer bytes than this that is still learning at the end gets
# longer, in proportion. It is still learning if half the steps lose this much accuracy.
SMALL_BYTES, STILL_LEARNING = 4096, 0.005
DECAYS = (1e-3, 2e-2, 0.3)
SCALING_BYTES = 2
# emlearn's loadable forest is a table of nodes, which number their features with an int8.
NODE_BYTES = 8
LOADABLE_FEATURES = 127

# tinytwin's rules for dropping features: only from this many, down to what the budget
# can weigh, and then by this factor at a time.
MANY_FEATURES = 20
BYTES_PER_FEATURE = 10
NARROWING, NARROWINGS = 0.6, 5
RANKING_ROWS = 5000

Features = tuple[int, ...]


@dataclass(frozen=True)
class Fitted:
    """A peer's model, and the scaling that goes before it."""

    scale: Callable[[Array], Array]
    model: Any


def widths(features: int, classes: int, budget: int, layers: int) -> tuple[int, ...]:
    """The widest hidden layers that fit, with 8-bit weights and 16-bit biases."""

    def size(width: int) -> int:
        sizes = [features, *[width] * layers, 1 if classes == 2 else classes]
        weights = sum((a + 2) * b + 4 for a, b in pairwise(sizes))
        return weights + SCALING_BYTES * features

    return (max([w for w in range(1, 2000) if size(w) <= budget], default=1),) * layers


def in_8_bits(network: MLPClassifier) -> MLPClassifier:
    rounded = copy.deepcopy(network)
    for weights in rounded.coefs_:
        step = np.abs(weights).max() / 127
        weights[:] = np.round(weights / step) * step
    return rounded


def fit_mlp(
    rows: Array, labels: Array, hidden: tuple[int, ...], alpha: float, length: float
) -> MLPClassifier:
    batch = min(256, len(rows))
    network = MLPClassifier(hidden, alpha=alpha, batch_size=batch, random_state=0)
    network.set_params(warm_start=True, n_iter_no_change=10**6)
    for rate, steps in SCHEDULE:
        epochs = max(1, int(length * steps) * batch // len(rows))
        network.set_params(learning_rate_init=rate, max_iter=epochs)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(rows, labels)
    return in_8_bits(network)


def by_importance(rows: Array, labels: Array) -> Array:
    """The features, ordered by how much a large forest relies on them."""
    judge = RandomForestClassifier(random_state=0).fit(rows, labels)
    return np.argsort(-judge.feature_importances_)


def by_gain(rows: Array, labels: Array) -> Array:
    """The features, each the one that adds most to a linear fit on those before it.

    Unlike importance, this passes over a feature that repeats another.
    """
    table = np.c_[rows, np.eye(labels.max() + 1)[labels]]
    left, count = np.cov(table.T), rows.shape[1]
    order: list[int] = []
    for _ in range(count):
        spreads = left.diagonal()[:count].clip(1e-9)
        gains = (left[:count, count:] ** 2).sum(axis=1) / spreads
        gains[order] = -1
        best = int(gains.argmax())
        left = left - np.outer(left[best], left[best]) / spreads[best]
        order.append(best)
    return np.array(order)


def select(
    rows: Array, labels: Array, budget: int, score: Callable[[Features], float]
) -> Features:
    """The features that `score` likes best: fewer and fewer, for as long as that helps."""
    best = tuple(range(rows.shape[1]))
    if len(best) < MANY_FEATURES:
        return best
    orders = [
        by_importance(rows[:RANKING_ROWS], labels[:RANKING_ROWS]),
        by_gain(rows, labels),
    ]
    count = min(int(len(best) * NARROWING), budget // BYTES_PER_FEATURE)
    for _ in range(NARROWINGS):
        fewer = max((tuple(sorted(order[:count])) for order in orders), key=score)
        if score(fewer) <= score(best):
            break
        best, count = fewer, int(count * NARROWING)
    return best


def mlp(rows: Array, labels: Array, budget: int) -> Fitted:
    """The features and then the decay are chosen with one hidden layer, then the depth and the steps."""
    scaler = StandardScaler().fit(rows)

    def scale(rows: Array) -> Array:
        return np.asarray(scaler.transform(rows).clip(-8, 8), np.float32)

    rows, classes = scale(rows), len(set(labels))
    train, held, known, truth = train_test_split(
        rows, labels, test_size=0.2, random_state=0
    )

    def fit(rows: Array, labels: Array, kept: Features, *plan: float) -> MLPClassifier:
        layers, alpha, length = plan
        hidden = widths(len(kept), classes, budget, int(layers))
        return fit_mlp(rows.take(kept, axis=1), labels, hidden, alpha, length)

    @cache
    def trial(kept: Features, *plan: float) -> tuple[float, ...]:
        """The held-out accuracy, and then the plan: layers, decay and length."""
        network = fit(train, known, kept, *plan)
        return network.score(held.take(kept, axis=1), truth), *plan

    kept = select(train, known, budget, lambda kept: trial(kept, 1, DECAYS[1], 1)[0])
    shallow = max(trial(kept, 1, alpha, 1) for alpha in DECAYS)
    best = max(shallow, trial(kept, 2, shallow[2], 1))
    if budget < SMALL_BYTES:
        score, layers, alpha, _ = best
        if score > trial(kept, layers, alpha, 0.5)[0] + STILL_LEARNING:
            best = max(best, trial(kept, layers, alpha / 8, SMALL_BYTES / budget))
    network = fit(rows, labels, kept, *best[1:])
    return Fitted(lambda rows: scale(rows).take(kept, axis=1), network)


def forest(rows: Array, labels: Array, budget: int, form: str = "loadable") -> Fitted:
    """A forest on 16-bit features that fits the budget in emlearn's loadable form.

    `form` is how the same trees are written out: "loadable", or "inline" as code.
    """
    scaler = MinMaxScaler((-16_000, 16_000), clip=True).fit(rows)
    kept = np.arange(rows.shape[1])
    if len(kept) > LOADABLE_FEATURES:
        kept = by_importance(rows, labels)[:LOADABLE_FEATURES]

    def scale(rows: Array) -> Array:
        return np.asarray(scaler.transform(rows)[:, kept].round(), np.int16)

    def fit(
        rows: Array, labels: Array, trees: int, share: float | str, leaf: int
    ) -> RandomForestClassifier:
        nodes = (budget - SCALING_BYTES * rows.shape[1]) // trees // NODE_BYTES
        model = RandomForestClassifier(trees, criterion="entropy", random_state=0)
        model.set_params(max_leaf_nodes=max(2, nodes), bootstrap=trees > 1)
        return model.set_params(max_features=share, min_samples_leaf=leaf).fit(
            rows, labels
        )

    rows = scale(rows)
    train, held, known, truth = train_test_split(
        rows, labels, test_size=0.2, random_state=0
    )

    def score(settings: tuple[int, float | str, int]) -> float:
        # emlearn counts votes, where scikit-learn averages probabilities.
        model = fit(train, known, *settings)
        classes = np.eye(model.n_classes_)
        votes = sum(classes[tree.predict(held).astype(int)] for tree in model)
        return float(np.mean(model.classes_[np.argmax(votes, axis=1)] == truth))

    shapes: list[tuple[int, float | str]] = [
        (1, 1.0),
        (3, 0.5),
        (5, 0.5),
        (9, "sqrt"),
        (21, "sqrt"),
    ]
    best = max([(*shape, leaf) for shape in shapes for leaf in (1, 6)], key=score)
    return Fitted(scale, emlearn.convert(fit(rows, labels, *best), method=form))
