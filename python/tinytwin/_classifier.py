"""Naming one of several classes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin

from ._classes import WithClasses
from ._data import column
from ._native import Model


class TinyTwinClassifier(ClassifierMixin, WithClasses):
    """Names the class of a row of features, or of a window of raw samples."""

    _task = "classification"

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return each case's label, as the device would.

        For samples by channels, each sample gets the answer of the latest window.
        A case that is ``out_of_range`` gets the best guess, where a device gives none.
        """
        answers = self._answers(X, Model.classes)[:, 0]
        labels: NDArray[Any] = self.classes_[self._indexes[answers]]
        return labels

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return each case's probabilities, in the order of ``classes_``.

        They are all equal for a case that is ``out_of_range``.
        """
        shares = self._answers(X, Model.probabilities)[:, np.argsort(self._indexes)]
        shares[~shares.any(axis=1)] = 1
        # A device's 16-bit shares add up to 1 only nearly.
        probabilities: NDArray[np.float64] = shares / shares.sum(axis=1, keepdims=True)
        return probabilities

    def predict_unknown(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Return whether each case is unlike the training data."""
        return self._answers(X, Model.unknown)[:, 0]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: Any = None) -> float:
        """Return the share of cases that are named rightly."""
        answers = self.predict(X)
        return float(
            np.average(answers == column(y, "y", len(answers)), weights=sample_weight)
        )
