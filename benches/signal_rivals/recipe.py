"""The choices that make one CNN, and its training."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from signal_rivals import augment
from signal_rivals.network import SHORTEST, Convolution, Network, Shape
from signal_rivals.quantised import Quantised
from signal_rivals.windows import Array, Windows

BATCH, CALIBRATION_BATCHES = 32, 16
# AdamW, under a short rise and then a cosine fall, towards smoothed labels.
RATE, WARM_UP, DECAY, MOMENTUM, MEMORY, SMOOTHING = 0.02, 0.1, 0.05, 0.9, 0.99, 0.05
# On a longer window the first layer strides further, and gains as many taps.
LONGEST = 192


@dataclass(frozen=True)
class Recipe:
    depth: int
    first_taps: int
    taps: int
    first_stride: int
    # How each layer sees further than the last: "stride", "pool" or "dilation".
    reach: str
    segments: int
    maxima: bool
    # The layers are as wide as this share of the budget allows.
    share: float
    # Whether the first layer has half the width of the others.
    tapered: bool
    # Whether the length of each three-axis group is an input too.
    magnitudes: bool
    dropout: float = 0.0
    augmentations: frozenset[str] = frozenset()
    steps: int = 0
    # Inputs saturate at this many deviations, so that spikes do not use up their 8 bits.
    limit: float = np.inf
    budget: int = 4096

    def shape(self, data: Windows, inputs: int) -> Shape:
        shape = self.at_width(data, inputs, 2)
        for width in range(3, 65):
            wider = self.at_width(data, inputs, width)
            if wider.bytes() <= self.share * self.budget:
                shape = wider
        assert shape.bytes() <= self.budget
        return shape

    def at_width(self, data: Windows, inputs: int, width: int) -> Shape:
        length, dilation, layers = data.length, 1, []
        for index in range(self.depth):
            roomy = length >= SHORTEST * dilation
            outputs, taps, stride = width, self.taps, 1
            if index == 0:
                coarser = 1 << ((length - 1) // LONGEST).bit_length()
                outputs = width // (1 + self.tapered)
                taps = self.first_taps + coarser // 2 * 2
                stride = self.first_stride * coarser
            elif roomy and self.reach == "stride":
                stride = 2
            elif roomy and self.reach == "dilation":
                dilation *= 2
            pooled = roomy and self.reach == "pool" and index < self.depth - 1
            layer = Convolution(inputs, outputs, length, taps, stride, dilation, pooled)
            layers.append(layer)
            inputs, length = outputs, layer.steps // (1 + pooled)
        return Shape(layers, self.segments, self.maxima, data.classes)


class Classifier:
    """A recipe, fitted to `data` and quantised."""

    vary = staticmethod(augment.vary)

    def __init__(self, recipe: Recipe, data: Windows, seed: int) -> None:
        self.triples = data.triples if recipe.magnitudes else []
        self.limit = recipe.limit
        signals = self.signals(data.values())
        self.mean = signals.mean(axis=(1, 2), keepdims=True)
        self.deviation = signals.std(axis=(1, 2), keepdims=True)
        random = np.random.default_rng(seed)

        def draw(batches: int) -> tuple[Array, Array]:
            epochs = range(-(-batches * BATCH // len(data)))
            order = np.concatenate([random.permutation(len(data)) for _ in epochs])
            rows = data.take(order[: batches * BATCH])
            values = self.vary(rows, recipe.augmentations, random)
            return self.inputs(values), rows.labels

        shape = recipe.shape(data, len(signals))
        self.network = network = Network(shape, random)
        smooth = np.eye(data.classes, dtype="f4") * (1 - SMOOTHING)
        smooth += SMOOTHING / data.classes
        mean, square = np.zeros((2, len(network.values)), np.float32)
        for step in range(recipe.steps):
            # Drawing several batches at once costs less than drawing each.
            first = step % CALIBRATION_BATCHES * BATCH
            if first == 0:
                x, labels = draw(CALIBRATION_BATCHES)
            batch = slice(first, first + BATCH)
            kept = random.random((shape.features, BATCH), "f4") >= recipe.dropout
            mask = kept / np.float32(1 - recipe.dropout)
            network.differentiate(x[..., batch], smooth[:, labels[batch]], mask)

            mean += (1 - MOMENTUM) * (network.slopes - mean)
            square += (1 - MEMORY) * (network.slopes**2 - square)
            done = (step + 1) / recipe.steps
            rate = RATE * min(done / WARM_UP, float(1 + np.cos(np.pi * done)) / 2)
            unbias = (1 - MEMORY ** (step + 1)) ** 0.5 / (1 - MOMENTUM ** (step + 1))
            network.values *= 1 - rate * DECAY
            network.values -= rate * unbias * mean / (np.sqrt(square) + 1e-8)
        self.quantised = Quantised(network, draw(CALIBRATION_BATCHES)[0])

    def signals(self, values: Array) -> Array:
        x = np.ascontiguousarray(values.T)
        lengths = [
            np.linalg.norm(x[first : first + 3], axis=0) for first in self.triples
        ]
        return np.concatenate([x, lengths]) if lengths else x

    def inputs(self, values: Array) -> Array:
        x = (self.signals(values) - self.mean) / self.deviation
        return x.clip(-self.limit, self.limit)

    def scores(self, data: Windows) -> Array:
        """Classes × windows, from the integer network."""
        return self.quantised.scores(self.inputs(data.values()))
