"""The usual ways to classify sound: MFCCs under a forest, or under an int8 network."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.fft import dct
from scipy.io import wavfile
from scipy.signal.windows import hann
from sklearn.ensemble import RandomForestClassifier

from signal_rivals.cnn import FIRST
from signal_rivals.recipe import Classifier, Recipe
from signal_rivals.windows import Array, Windows

# Frames overlap by half, and are as frequent as tinytwin's.
FRAME, HOP, BANDS, COEFFICIENTS = 512, 256, 40, 13
TREES, COPIES, LONG = 200, 3, 128
# The steps of training grow with the clips, as tinytwin's do. A trial gets an eighth.
LEAST_STEPS, MOST_STEPS, TRIAL_SHARE = 1_800, 12_000, 8
VARIED = frozenset({"all"})


def log_mel(file: Path) -> Array:
    """Frames × bands, in doublings of power."""
    rate, samples = wavfile.read(file)
    mels = np.linspace(np.log1p(60 / 700), np.log1p(0.475 * rate / 700), BANDS + 2)
    edges, hertz = 700 * np.expm1(mels), np.fft.rfftfreq(FRAME, 1 / rate)
    triangles = [np.interp(hertz, edges[b : b + 3], [0, 1, 0]) for b in range(BANDS)]
    frames = np.lib.stride_tricks.sliding_window_view(samples, FRAME)[::HOP]
    power = np.abs(np.fft.rfft(frames * hann(FRAME, sym=False))) ** 2
    return np.log2(power @ np.transpose(triangles) + FRAME).astype("f4")


def load(folder: Path) -> Windows:
    """A window for each clip, which is named CLASS.SOURCE-N.wav. All have one length."""
    files = sorted(folder.glob("*.wav"))
    spectra = np.stack([log_mel(file) for file in files])
    labels = [file.name.split(".")[0] for file in files]
    classes, kinds = np.unique(labels, return_inverse=True)
    starts = np.arange(len(files)) * spectra.shape[1]
    return Windows(
        samples=spectra.reshape(-1, BANDS),
        length=spectra.shape[1],
        classes=len(classes),
        triples=[],
        names=[file.name for file in files],
        kinds=kinds,
        bounds=np.stack([starts, starts + spectra.shape[1] - 1], axis=1),
        recording=np.arange(len(files)),
        start=starts,
    )


def split(data: Windows) -> tuple[Windows, Windows]:
    """Clips to fit and to score, with a quarter of the sources held out."""
    sources = [name.split(".")[1].rsplit("-")[0] for name in data.names]
    held = np.unique(sources, return_inverse=True)[1] % 4 == 0
    return data.take(~held), data.take(held)


def vary(data: Windows, chosen: frozenset[str], random: np.random.Generator) -> Array:
    """Spectra with the changes that tinytwin trains with, at the same strengths."""
    x, count, length = data.values(), len(data), data.length
    if not chosen:
        return x

    def normal(deviation: float) -> Array:
        return random.normal(0, deviation, (count, 1, 1)).astype("f4")

    def uniform(low: float, high: float) -> Array:
        return random.uniform(low, high, (count, 1, 1)).astype("f4")

    times = (np.arange(length)[:, None] - length / 2) * (1 + normal(0.1)) + length / 2
    if length > LONG:
        times = (times + uniform(0, length)) % (length - 1)
    else:
        times = (times + normal(0.06 * length)).clip(0, length - 1)
    x = x[np.arange(count)[:, None], np.rint(times[..., 0]).astype(int)]
    pitch = normal(0.6).clip(-1, 1)
    below, above = x[..., np.r_[0, : BANDS - 1]], x[..., np.r_[1:BANDS, BANDS - 1]]
    x += np.abs(pitch) * (np.where(pitch > 0, below, above) - x)
    place = np.linspace(-1, 1, BANDS, dtype="f4")
    x += normal(1) * place + normal(0.5) * np.sin(uniform(3, 9) * place + uniform(0, 6))
    notch = np.abs(place - uniform(-1, 1)) < uniform(-0.15, 0.15)
    x = np.where(notch, x.mean(axis=2, keepdims=True), x)
    noise = random.random(x.shape, "f4") * 2 + normal(2) * place - uniform(4, 14)
    noise += x.mean(axis=2, keepdims=True).max(axis=1, keepdims=True)
    x = np.maximum(x, noise * (uniform(0, 1) < 0.3))
    return np.maximum(x + normal(3) - 1, np.float32(np.log2(FRAME)))


def mfcc(spectra: Array) -> Array:
    return spectra @ dct(np.eye(BANDS, dtype="f4"), norm="ortho")[:, :COEFFICIENTS]


def forest(train: Windows, test: Windows, seed: int) -> float:
    """The accuracy of a forest of any size, on statistics of parts of the clip."""

    def accuracy(fit: Windows, held: Windows, parts: int, copies: int) -> float:
        def features(spectra: Array) -> Array:
            x = mfcc(spectra)
            pieces = [piece.mean(1) for piece in np.array_split(x, parts, axis=1)]
            return np.hstack([*pieces, x.std(1), x.max(1), np.diff(x, axis=1).std(1)])

        random = np.random.default_rng(seed)
        kinds = [frozenset[str]()] + [VARIED] * copies
        rows = np.vstack([features(vary(fit, kind, random)) for kind in kinds])
        trees = RandomForestClassifier(TREES, random_state=seed)
        trees.fit(rows, np.tile(fit.labels, len(kinds)))
        return 100 * float(trees.score(features(held.values()), held.labels))

    fit, held = split(train)
    parts = max((1, 5, 12), key=lambda parts: accuracy(fit, held, parts, 0))
    copies = max((0, COPIES), key=lambda copies: accuracy(fit, held, parts, copies))
    return accuracy(train, test, parts, copies)


class CepstralNetwork(Classifier):
    vary = staticmethod(vary)

    def signals(self, values: Array) -> Array:
        return np.ascontiguousarray(mfcc(values).T)


def network(train: Windows, test: Windows, budget: int, seed: int) -> float:
    """The accuracy of the convolutional network that does best on held-out sources."""

    def accuracy(recipe: Recipe, fit: Windows, held: Windows) -> float:
        answers = CepstralNetwork(recipe, fit, seed).scores(held).argmax(axis=0)
        return 100 * float((answers == held.labels).mean())

    steps = min(MOST_STEPS, LEAST_STEPS + 2 * len(train))
    first = replace(FIRST, budget=budget, steps=steps // TRIAL_SHARE)
    first = replace(first, first_taps=3, magnitudes=False, augmentations=VARIED)
    recipes = [
        replace(first, depth=depth, first_stride=stride, segments=segments)
        for depth, stride, segments in product((3, 4, 5), (1, 2), (1, 3))
    ]
    fit, held = split(train)
    best = max(recipes, key=lambda recipe: accuracy(recipe, fit, held))
    plain = replace(best, augmentations=frozenset())
    best = max(best, plain, key=lambda recipe: accuracy(recipe, fit, held))
    return accuracy(replace(best, steps=steps), train, test)
