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
        labels = column(y, "y", len(answers))
        are_right = answers == labels
        if others := self.inspect().get("others"):
            named = set(self.classes_.tolist())
            are_others = [label not in named for label in labels.tolist()]
            are_right |= (answers == others) & are_others
        return float(np.average(are_right, weights=sample_weight))
