"""Turns sensor data into a model of a few kilobytes for a microcontroller.

>>> from sklearn.datasets import load_iris
>>> from tinytwin import TinyTwinClassifier
>>> model = TinyTwinClassifier(budget="1KB").fit(*load_iris(return_X_y=True))
>>> len(model.to_bytes()) <= 1024
True

``model.export("iris.h")`` then writes a C header that gives the same answers.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._errors import (
    BudgetError,
    DataError,
    OverwriteError,
    SettingError,
    TinyTwinError,
    TinyTwinWarning,
)
from ._native import VERSION

if TYPE_CHECKING:
    from ._base import Suspect
    from ._classifier import TinyTwinClassifier
    from ._detector import TinyTwinDetector
    from ._events import Event, TinyTwinEvents
    from ._load import load
    from ._regressor import TinyTwinRegressor

__version__ = VERSION
__all__ = [
    "BudgetError",
    "DataError",
    "Event",
    "OverwriteError",
    "SettingError",
    "Suspect",
    "TinyTwinClassifier",
    "TinyTwinDetector",
    "TinyTwinError",
    "TinyTwinEvents",
    "TinyTwinRegressor",
    "TinyTwinWarning",
    "load",
]
_MODULES = {
    "Event": "_events",
    "Suspect": "_base",
    "TinyTwinClassifier": "_classifier",
    "TinyTwinDetector": "_detector",
    "TinyTwinEvents": "_events",
    "TinyTwinRegressor": "_regressor",
    "load": "_load",
}


# The command starts here too, and must not wait a second for scikit-learn.
def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'tinytwin' has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
