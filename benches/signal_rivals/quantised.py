"""A trained network in 8-bit weights and activations, as a device would run it."""

from __future__ import annotations

import numpy as np

from signal_rivals.network import VARIANCE_FLOOR, Network
from signal_rivals.windows import Array

# Activations after a ReLU use all 256 values, as int8 does with a zero point of -128.
SIGNED, UNSIGNED, MULTIPLIER = 127, 255, 65535


class Layer:
    """Integer weights and biases, and multipliers that share one shift."""

    def __init__(
        self, weights: Array, biases: Array, before: float, after: float
    ) -> None:
        """`before` and `after` are the values of one step of input and of output."""
        # The second term keeps the bias of a row with no weight within 32 bits.
        step = np.abs(weights).max(axis=1, keepdims=True) / SIGNED
        step = np.maximum(step, np.abs(biases) / before / 2**30)
        self.weights = np.rint(weights / step).astype(np.int8)
        self.biases = np.rint(biases / (step * before)).astype(np.int32)
        ratio = step * before / after
        self.shift = int(np.floor(np.log2(MULTIPLIER / ratio.max())))
        self.multipliers = np.rint(ratio * 2.0**self.shift).astype(np.uint16)

    def __call__(self, x: Array) -> Array:
        # Sums of under 518 products are whole numbers that f32 holds exactly.
        sums = (self.weights.astype(np.float32) @ x).astype(np.float64) + self.biases
        return np.rint(sums * (self.multipliers / 2.0**self.shift)).astype(np.float32)


class Quantised:
    """Takes its normalisation and its ranges from `x`, a sample of training windows."""

    SCORE_STEP = 2.0**-8

    def __init__(self, network: Network, x: Array) -> None:
        self.shape, self.layers = network.shape, []
        self.input_step = before = float(np.abs(x).max()) / SIGNED
        for layer, (weights, gains, biases) in zip(self.shape.layers, network.layers):
            z = weights @ layer.patches(x)
            gains = gains / np.sqrt(z.var(axis=1, keepdims=True) + VARIANCE_FLOOR)
            biases = biases - gains * z.mean(axis=1, keepdims=True)
            x = layer.pool(np.maximum(gains * z + biases, 0))
            after = float(x.max()) / UNSIGNED
            self.layers.append(Layer(gains * weights, biases, before, after))
            before = after
        # Means are much smaller than peaks, so they get a finer step where they can.
        features = self.shape.summarise(network.averaging, x)
        after = float(features.max()) / UNSIGNED
        self.finer = 2 ** int(np.log2(before / after))
        weights, _, biases = network.layers[-1]
        self.dense = Layer(weights, biases, before / self.finer, self.SCORE_STEP)

    def scores(self, x: Array) -> Array:
        """Classes × windows."""
        x = np.rint(x / self.input_step).clip(-SIGNED, SIGNED)
        for layer, integers in zip(self.shape.layers, self.layers):
            x = layer.pool(integers(layer.patches(x)).clip(0, UNSIGNED))
        features = self.shape.summarise(self.shape.averaging(), x) * self.finer
        return self.dense(np.rint(features).clip(0, UNSIGNED)) * self.SCORE_STEP
