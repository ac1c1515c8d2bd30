"""A 1-D convolutional network: its shape, what it costs, and its gradient.

It is plain NumPy, because a step on so small a network takes less time than a
framework's overhead. Activations are channels × time × windows.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from signal_rivals.windows import Array

# Each output has a 32-bit bias and a 16-bit multiplier, each layer a shift, and each
# input a 16-bit offset and a 16-bit multiplier.
OUTPUT_BYTES, LAYER_BYTES, INPUT_BYTES = 6, 1, 4
# Time is no longer halved, nor a dilation doubled, with fewer steps than this.
SHORTEST = 8
VARIANCE_FLOOR = 1e-5


@dataclass(frozen=True)
class Convolution:
    """Zero padding, convolution, batch normalisation, ReLU, and perhaps pooling."""

    inputs: int
    outputs: int
    length: int
    taps: int
    stride: int
    dilation: int
    pooled: bool

    @property
    def steps(self) -> int:
        return -(-self.length // self.stride)

    @property
    def margin(self) -> int:
        return self.dilation * (self.taps // 2)

    def spans(self) -> list[slice]:
        """The padded times that each tap reads."""
        firsts = range(0, self.taps * self.dilation, self.dilation)
        return [slice(first, first + self.length, self.stride) for first in firsts]

    def patches(self, x: Array) -> Array:
        """A column for each output step, so that convolution is a matrix product."""
        padded = np.zeros((len(x), self.length + 2 * self.margin, x.shape[2]), x.dtype)
        padded[:, self.margin : self.margin + self.length] = x
        columns = np.concatenate([padded[:, span] for span in self.spans()])
        return columns.reshape(len(columns), -1)

    def spread(self, patches: Array) -> Array:
        """The transpose of `patches`."""
        taps = patches.reshape(self.taps, self.inputs, self.steps, -1)
        shape = self.inputs, self.length + 2 * self.margin, taps.shape[3]
        padded = np.zeros(shape, taps.dtype)
        for span, tap in zip(self.spans(), taps):
            padded[:, span] += tap
        return padded[:, self.margin : self.margin + self.length]

    def pool(self, y: Array) -> Array:
        y = y.reshape(self.outputs, self.steps, -1)
        return np.maximum(y[:, :-1:2], y[:, 1::2]) if self.pooled else y

    def unpool(self, y: Array, slope: Array) -> Array:
        if not self.pooled:
            return slope.reshape(y.shape)
        y = y.reshape(self.outputs, self.steps, -1)
        first = slope * (y[:, :-1:2] >= y[:, 1::2])
        wide = np.zeros_like(y)
        wide[:, :-1:2], wide[:, 1::2] = first, slope - first
        return wide.reshape(self.outputs, -1)


@dataclass(frozen=True)
class Shape:
    """Convolutions, then means (and perhaps maxima) over time, then a dense layer."""

    layers: list[Convolution]
    # One segment forgets the order of events, and more of them keep it.
    segments: int
    maxima: bool
    classes: int

    @property
    def features(self) -> int:
        return self.layers[-1].outputs * (self.segments + self.maxima)

    def bytes(self) -> int:
        matrices = [(c.outputs, c.taps * c.inputs) for c in self.layers]
        matrices.append((self.classes, self.features))
        stored = (rows * (row + OUTPUT_BYTES) + LAYER_BYTES for rows, row in matrices)
        return sum(stored) + INPUT_BYTES * self.layers[0].inputs

    def multiply_adds(self) -> int:
        each = (c.outputs * c.taps * c.inputs * c.steps for c in self.layers)
        return sum(each) + self.classes * self.features

    def averaging(self) -> Array:
        """The matrix that takes the last layer's steps to its segments' means."""
        steps = self.layers[-1].steps
        matrix = np.zeros((self.segments, steps), np.float32)
        edges = np.arange(self.segments + 1) * steps / self.segments
        for row, (start, end) in zip(matrix, pairwise(edges)):
            inside = row[int(start) : max(int(end), int(start) + 1)]
            inside[:] = 1 / len(inside)
        return matrix

    def summarise(self, averaging: Array, x: Array) -> Array:
        """The dense layer's inputs."""
        means = (averaging @ x).reshape(-1, x.shape[2])
        return np.concatenate([means, x.max(axis=1)]) if self.maxima else means


class Network:
    """Float weights. `values` and `slopes` are flat, for the optimiser."""

    def __init__(self, shape: Shape, random: np.random.Generator) -> None:
        self.shape, self.averaging = shape, shape.averaging()
        sizes = [(c.outputs, c.taps * c.inputs) for c in shape.layers]
        sizes.append((shape.classes, shape.features))
        ends = np.cumsum([rows * (row + 2) for rows, row in sizes])
        self.values, self.slopes = np.zeros((2, ends[-1]), np.float32)

        def views(flat: Array) -> list[tuple[Array, Array, Array]]:
            parts = zip(np.split(flat, ends[:-1]), sizes)
            blocks = (part.reshape(-1, rows).T for part, (rows, _) in parts)
            return [(b[:, :-2], b[:, -2:-1], b[:, -1:]) for b in blocks]

        # Each layer's weights, gains and biases. The dense layer uses no gains.
        self.layers, self.layer_slopes = views(self.values), views(self.slopes)
        for weights, gains, _ in self.layers:
            weights[:] = random.uniform(-1, 1, weights.shape) / weights.shape[1] ** 0.5
            gains[:] = 1

    def differentiate(self, x: Array, targets: Array, kept: Array) -> float:
        """Sets `slopes`, and returns the cross-entropy. `kept` is dropout's mask."""
        shape, trace = self.shape, []
        for layer, (weights, gains, biases) in zip(shape.layers, self.layers):
            patches = layer.patches(x)
            z = weights @ patches
            z -= row_sums(z) / z.shape[1]
            deviation = np.sqrt(row_dots(z, z) / z.shape[1] + VARIANCE_FLOOR)
            y = z * (gains / deviation)
            y += biases
            active = y > 0
            y *= active
            x = layer.pool(y)
            trace.append((patches, z, deviation, active, y))
        features = shape.summarise(self.averaging, x)
        weights, _, biases = self.layers[-1]
        chances = softmax(weights @ (features * kept) + biases)

        slope = (chances - targets) / targets.shape[1]
        to_weights, _, to_biases = self.layer_slopes[-1]
        to_weights[:], to_biases[:] = slope @ (features * kept).T, row_sums(slope)
        to_features = weights.T @ slope * kept
        means = len(x) * shape.segments
        slope = self.averaging.T @ to_features[:means].reshape(
            len(x), shape.segments, -1
        )
        if shape.maxima:
            peaks = x == features[means:, None]
            slope += peaks * (to_features[means:] / peaks.sum(1, "f4"))[:, None]
        for index, layer in reversed(list(enumerate(shape.layers))):
            patches, z, deviation, active, y = trace[index]
            weights, gains, _ = self.layers[index]
            to_weights, to_gains, to_biases = self.layer_slopes[index]
            slope = layer.unpool(y, slope) * active
            to_gains[:], to_biases[:] = row_dots(slope, z) / deviation, row_sums(slope)
            z *= to_gains / (deviation * z.shape[1])
            slope -= z
            slope -= to_biases / z.shape[1]
            to_weights[:] = slope @ patches.T * (gains / deviation)
            if index:
                slope = layer.spread((weights * (gains / deviation)).T @ slope)
        return float(-(targets * np.log(chances + 1e-30)).sum() / targets.shape[1])


def row_sums(a: Array) -> Array:
    return a @ np.ones((a.shape[1], 1), a.dtype)


def row_dots(a: Array, b: Array) -> Array:
    return np.vecdot(a, b)[:, None]


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=0))
    return powers / powers.sum(axis=0)
