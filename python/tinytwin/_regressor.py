"""Estimating a number."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_array

from ._base import TinyTwin
from ._data import Data, column
from ._native import Model
from ._settings import LabelledSettings


class TinyTwinRegressor(RegressorMixin, LabelledSettings, TinyTwin):
    """Estimates a number from a row of features, or from a window of raw samples."""

    _task = "regression"

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return each case's estimate, as the device would.

        For samples by channels, each sample gets the answer of the latest window.
        A case that is ``out_of_range`` gets NaN.
        """
        return self._answers(X, Model.values)[:, 0]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: Any = None) -> float:
        """Return R². A case that is ``out_of_range`` counts with the best guess."""
        guesses = self._answers(X, Model.best_guesses)[:, 0]
        return float(r2_score(y, guesses, sample_weight=sample_weight))

    def _labels(self, data: Data, y: ArrayLike | None) -> tuple[Data, NDArray[Any]]:
        items = column(y, "y", len(data.values))
        targets = check_array(items, dtype=np.float32, ensure_2d=False, input_name="y")
        return data._replace(targets=targets), np.empty(0)

    def _suggestion(self, word: str, labels: NDArray[Any]) -> object:
        return float(word)
