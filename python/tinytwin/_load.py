"""Opening a model file."""

import json

from ._classifier import TinyTwinClassifier
from ._data import Path, parsed
from ._detector import TinyTwinDetector
from ._events import TinyTwinEvents
from ._native import Model
from ._regressor import TinyTwinRegressor

Estimator = TinyTwinClassifier | TinyTwinRegressor | TinyTwinDetector | TinyTwinEvents
KINDS: tuple[type[Estimator], ...] = (
    TinyTwinClassifier,
    TinyTwinRegressor,
    TinyTwinDetector,
    TinyTwinEvents,
)


def load(path: Path) -> Estimator:
    """Open a model that ``save`` or the command line wrote, as a fitted estimator.

    A file keeps labels as text, so they come back as numbers or truth values if all of
    them are spelled as such, and otherwise as strings. It keeps no settings.
    """
    model = Model.open(path)
    about = json.loads(model.describe())
    estimator = next(kind for kind in KINDS if kind._task == about["task"])()
    estimator._adopt(model, parsed(about["classes"]))
    estimator.n_features_in_ = (
        about["window"]["channels"] if "window" in about else about["features"]
    )
    if isinstance(estimator, TinyTwinEvents):
        estimator.background = about["background"]
    return estimator
