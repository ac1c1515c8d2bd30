"""What classifiers and models of events share: labels of any type."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._base import TinyTwin
from ._data import Data, coded, column, name_of, objects
from ._errors import DataError
from ._settings import LabelledSettings


@dataclass(kw_only=True, eq=False, repr=False)
class ClassSettings(LabelledSettings):
    """Adds ``only``: the labels to keep, when all the others are to be one class."""

    only: Sequence[Any] | None = None


class WithClasses(ClassSettings, TinyTwin):
    """Turns labels into a model's names, and its answers back into labels."""

    classes_: NDArray[Any]
    """The labels, sorted if they can be."""
    # For each of the model's classes, its index in `classes_`.
    _indexes: NDArray[np.intp]

    def _keywords(self) -> dict[str, Any]:
        if self.only is None or isinstance(self.only, str):
            return super()._keywords()
        return super()._keywords() | {"only": ",".join(map(name_of, self.only))}

    def _labels(self, data: Data, y: ArrayLike | None) -> tuple[Data, NDArray[Any]]:
        items = column(y, "y", len(data.values))
        if items.dtype.kind == "f" and (items % 1).any():
            raise DataError(
                "Unknown label type: y is continuous, and not classes; "
                "use TinyTwinRegressor to estimate a number"
            )
        labels, (names, codes) = coded(items, "y")
        # 1.0 is the class 1, as it is to Python.
        known = {label: name_of(label) for label in getattr(self, "classes_", [])}
        names = [known.get(label, name) for label, name in zip(labels, names)]
        return data._replace(classes=(names, codes)), labels

    def _suggestion(self, word: str, labels: NDArray[Any]) -> object:
        return next(
            (label for label in labels.tolist() if name_of(label) == word), word
        )

    def _adopt(
        self,
        model: _native.Model,
        labels: NDArray[Any],
        earlier: "WithClasses | None" = None,
    ) -> None:
        super()._adopt(model, labels)
        sources = [labels] if earlier is None else [labels, earlier.classes_]
        by_name = {name_of(label): label for source in sources for label in source}
        # A background that was made up has a name and no label.
        own = objects(by_name.get(name, name) for name in model.class_names())
        self.classes_, (_, indexes) = coded(own, "y")
        self._indexes = indexes.astype(np.intp)
        kinds = {source.dtype.kind for source in sources}
        if len(kinds) == 1 and all(name in by_name for name in model.class_names()):
            self.classes_ = self.classes_.astype(np.result_type(*sources))
