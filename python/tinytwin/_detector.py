"""Finding anomalies, after seeing only normal data."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin

from ._base import TinyTwin
from ._data import Data, column
from ._errors import DataError
from ._native import Model


class TinyTwinDetector(OutlierMixin, TinyTwin):
    """Learns what is normal, and scores how far new input is from it.

    As in scikit-learn, 1 is normal and -1 an anomaly, in answers and in the ``y`` of
    ``evaluate``. ``fit`` takes all its data as normal, and ignores ``y``.
    """

    _task = "anomaly"
    offset_: float
    """The ``score_samples`` below which a case is an anomaly."""

    def score_samples(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return the device's score with its sign turned, so that lower is stranger."""
        return -self._answers(X, Model.values)[:, 0]

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return ``score_samples`` less ``offset_``, which is negative for an anomaly."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> NDArray[np.int_]:
        """Return 1 for each normal case, and -1 for each anomaly."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def predict_cause(self, X: ArrayLike) -> NDArray[np.str_]:
        """Return what is most out of line in each anomaly, and "" for a normal case."""
        return self._answers(X, Model.causes)[:, 0]

    def _labels(self, data: Data, y: ArrayLike | None) -> tuple[Data, NDArray[Any]]:
        if y is not None:
            verdicts = column(y, "y", len(data.values))
            if not np.isin(verdicts, [1, -1]).all():
                raise DataError("y must be 1 for a normal case and -1 for an anomaly")
            codes = (verdicts == -1).astype(np.uint32)
            data = data._replace(classes=(["normal", "anomaly"], codes))
        return data, np.empty(0)

    def _adopt(
        self,
        model: Model,
        labels: NDArray[Any],
        earlier: "TinyTwinDetector | None" = None,
    ) -> None:
        super()._adopt(model, labels)
        # A device's score is in units of its threshold.
        self.offset_ = -1.0
